"""A frozen study of judgments."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection

from webapp.judgments.bonus import Tally
from webapp.judgments.content import Case, CatchTrial, ConditionContent
from webapp.judgments.export import export_parts
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.trials import Sitting
from webapp.participants.pages import page
from webapp.participants.records import Participant
from webapp.studies.frozen import Cell, ExportParts, FrozenStudy
from webapp.studies.problems import Problems

if TYPE_CHECKING:
    from webapp.simulation.bot import Bot


class JudgmentStudy(FrozenStudy):
    spec_type = JudgmentSpec

    spec: JudgmentSpec
    cases: list[Case]
    catch: list[CatchTrial]
    content: dict[str, ConditionContent]

    @classmethod
    def freeze(cls, spec: JudgmentSpec, shared: dict[str, Any], folder: Path, problems: Problems) -> Self:
        from webapp.judgments.freeze import freeze_content  # needs pandas, which no web worker loads

        return cls(spec=spec, **shared, **freeze_content(spec, folder, problems))

    @cached_property
    def blocks(self) -> dict[str, list[int]]:
        """Each block's cases, as places in `cases`."""
        blocks: dict[str, list[int]] = {}
        for index, case in enumerate(self.cases):
            blocks.setdefault(case.block, []).append(index)
        return blocks

    @cached_property
    def block_size(self) -> int:
        return len(self.cases) // len(self.blocks)

    def cells(self) -> list[Cell]:
        return [Cell(name, block, t.target) for name, t in self.spec.conditions.items() for block in self.blocks]

    def plan(self, condition: str, block: str, random: Random) -> list[int]:
        """Places in `cases`, and -1, -2, ... for the catch trials."""
        trials = self.blocks[block] + [~index for index in range(len(self.catch))]
        random.shuffle(trials)
        return trials

    def instructions_html(self, condition: str) -> str:
        return self.content[condition].instructions_html

    def trials_page(self, participant: Participant) -> str:
        return page("trials.html", self, participant, trial=Sitting(self, participant).due())

    def bonus_terms(self, condition: str) -> str | None:
        return self.spec.conditions[condition].bonus.terms(self, self.block_size)

    def result(self, participant: Participant) -> str | None:
        tally = Tally(participant.scored, participant.correct)
        return self.say("result", correct=tally.correct, scored=tally.scored, percent=tally.percent)

    def export(self, connection: Connection, study_id: int) -> ExportParts:
        return export_parts(self, connection, study_id)

    def play(self, bot: "Bot") -> Iterator[int]:
        from webapp.judgments.bot import play

        return play(self, bot)
