"""A frozen study: everything that participants are shown, and what each kind of study must be able to do."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from analysis.export.format import Settings
from analysis.export.writer import DataTable
from webapp.money import show_money, to_cents
from webapp.studyfile.images import Image
from webapp.studyfile.problems import Problems
from webapp.studyfile.spec import StudySpec
from webapp.words import Words

if TYPE_CHECKING:
    from webapp.participants.records import Participant
    from webapp.simulation.bot import Bot

MAY_CHANGE = {"pay", "recruiters", "exclude_workers_of", "target"}


class Cell(NamedTuple):
    condition: str
    block: str
    target: int


@dataclass(frozen=True)
class ExportParts:
    """What a kind of study adds to the export. `materials` maps a file's name to its JSON content."""

    settings: Settings
    tables: list[DataTable]
    materials: dict[str, object]


class Frozen(BaseModel):
    """Part of a stored document. Give every new field a default, so that older documents still open."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class FrozenStudy(Frozen):
    """Subclass this for a new kind of study, and list the subclass in `webapp.kinds`."""

    spec_type: ClassVar[type[StudySpec]]

    spec: StudySpec
    consent_html: str
    debrief_html: str
    words: dict[str, str]
    images: dict[str, Image] = {}  # by digest; see `gather_image`

    @cached_property
    def say(self) -> Words:
        return Words(self.words)

    def money(self, cents: int) -> str:
        """As this study's participants read it."""
        return show_money(cents, self.spec.pay.currency, self.say("money"), self.say("decimal_mark"))

    def number(self, value: Decimal) -> str:
        return f"{value.normalize():f}".replace(".", self.say("decimal_mark"))

    @classmethod
    @abstractmethod
    def freeze(cls, spec: Any, shared: dict[str, Any], folder: Path, problems: Problems) -> Self:
        """Render what `spec` describes, from files in `folder`. `shared` holds the other fields of this class."""

    @abstractmethod
    def cells(self) -> list[Cell]: ...

    @abstractmethod
    def plan(self, condition: str, block: str, random: Random) -> Any:
        """Draw what one person will be shown, as JSON."""

    @abstractmethod
    def instructions_html(self, condition: str) -> str: ...

    @abstractmethod
    def trials_page(self, participant: "Participant") -> str:
        """Render the page of the `trials` step. The kind's own routes call `records.finish` when it is over."""

    def bonus_terms(self, condition: str) -> str | None:
        """The promise made in the consent form and the instructions."""
        return None

    def most_bonus_cents(self, condition: str) -> int:
        """The largest bonus that one person can earn."""
        return 0

    def payment_terms(self) -> list[str]:
        """The consent form's sentences on pay. It is read before a condition is drawn, so it gives every rule."""
        base = to_cents(self.spec.pay.base)
        rules = dict.fromkeys(map(self.bonus_terms, dict.fromkeys(cell.condition for cell in self.cells())))
        if len(rules) > 1:
            rules = dict.fromkeys([self.say("payment_one_of"), *(rule or self.say("no_bonus") for rule in rules)])
        return [line for line in (base and self.say("payment_base", amount=self.money(base)), *rules) if line]

    def result(self, participant: "Participant") -> str | None:
        """A sentence for the debrief on how the participant did."""
        return None

    def preview(self) -> list[str]:
        """Lines that `laybench check` prints, to show the researcher what participants will get."""
        return []

    def promised(self, joined: Self) -> dict[str, object]:
        """What people who consented to `joined` have seen or been promised, by its place in the study file.

        A later launch must give the same values. Targets and pay, which may rise, are checked apart.
        """
        return self.spec.model_dump(mode="json", exclude=MAY_CHANGE) | {
            "images": sorted(self.images),
        }

    @abstractmethod
    def export(self, connection: Connection, study_id: int) -> ExportParts: ...

    @abstractmethod
    def play(self, bot: "Bot") -> Iterator[int]:
        """Take the trials as a simulated person would, yielding the milliseconds that pass before each request."""
