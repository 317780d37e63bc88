"""A frozen study: everything that participants are shown or promised, as data."""

from abc import abstractmethod
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from webapp.money import show_money, to_cents
from webapp.studyfile.images import Image
from webapp.studyfile.spec import StudySpec
from webapp.words import Words


class Cell(NamedTuple):
    condition: str
    block: str
    target: int


class Frozen(BaseModel):
    """Part of a stored document. Give every new field a default, so that older documents still open."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class FrozenStudy(Frozen):
    """Each kind of study has a subclass, which its `Kind` names."""

    spec: StudySpec
    consent_html: str
    debrief_html: str
    words: dict[str, str]
    images: dict[str, Image] = {}  # by digest; see `gather_image`
    has_figures: bool = False  # whether its texts need figures.css

    @cached_property
    def say(self) -> Words:
        return Words(self.words)

    def worded(self, condition: str, phase: str = "") -> Self:
        """The study with the words that a condition, or a phase of it, sets for itself."""
        return self

    def money(self, cents: int) -> str:
        """As this study's participants read it."""
        return show_money(cents, self.spec.pay.currency, self.say("money"), self.say("decimal_mark"))

    def number(self, value: Decimal) -> str:
        return f"{value.normalize():f}".replace(".", self.say("decimal_mark"))

    @property
    def is_drawn_evenly(self) -> bool:
        """Whether a newcomer's timeline depends on those of the people before them."""
        return False

    @abstractmethod
    def cells(self) -> list[Cell]: ...

    @abstractmethod
    def instructions_html(self, condition: str) -> str: ...

    def bonus_terms(self, condition: str) -> str | None:
        """The promise made in the consent form and the instructions."""
        return None

    def most_bonus_cents(self, condition: str) -> int:
        """The largest bonus that one person can earn."""
        return 0

    def payment_terms(self) -> list[str]:
        """The consent form's sentences on pay. It is read before a condition is drawn, so it gives every rule."""
        conditions = dict.fromkeys(cell.condition for cell in self.cells())
        rules = list(dict.fromkeys(map(self.bonus_terms, conditions)))
        if len(rules) > 1:
            rules = [self.say("payment_one_of"), *(rule or self.say("no_bonus") for rule in rules)]
        base = to_cents(self.spec.pay.base)
        if base:
            rules.insert(0, self.say("payment_base", amount=self.money(base)))
        return [line for line in rules if line]

    def disclosure(self) -> str | None:
        """What the study kept from participants, which someone who withdraws is told too."""
        return None

    def result(self, *, correct: int, scored: int) -> str | None:
        """A sentence for the debrief on how the participant did."""
        return None
