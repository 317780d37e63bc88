"""The keys of a study in which people judge cases."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from analysis.hypotheses.schema import MOST_HYPOTHESES, Hypothesis
from webapp.judgments import layers
from webapp.judgments.design_keys import Attributes, Condition, Design, Rules, chose_advice
from webapp.judgments.trial_keys import Catch, Score
from webapp.studyfile.problems import Problems
from webapp.studyfile.section import Line, Name, Section
from webapp.studyfile.spec import StudySpec


class Lookup(Section):
    table: Line = Field(description="A second table, whose columns are joined to the cases.")
    on: Line = Field(description="The column that both tables have.")


class Cases(Section):
    table: Line = Field(description="The file of cases, such as a CSV file or a workbook, relative to the study file.")
    encoding: Line = Field(default="utf-8", description="The table's encoding, such as cp1252.")
    missing: list[str | int | float] = Field(
        default=[], description="Codes for a missing value, such as -99 or rating=9, which are read as empty cells."
    )
    id: Line | None = Field(
        default=None, description="The column that names each case. Without one, the row's number does."
    )
    group: Line | None = Field(default=None, description="The column that fairness is judged by.")
    groups: list[Line] = Field(
        default=[], description="The groups to compare. Without a list, all are compared if there are at most 10."
    )
    leave_out: dict[Line, list[str | int | float]] = Field(
        default={}, description="The values, by column, whose rows are dropped."
    )
    lookup: Lookup | None = Field(default=None, description="A second table to join.")


class Analysis(Section):
    margin: Annotated[float, Field(gt=0, lt=0.5)] | None = Field(
        default=None, description="The gap in accuracy that counts as equivalent, such as 0.05."
    )


class PartName(NamedTuple):
    """One phase of one condition. In a study without phases, the phase is empty."""

    condition: str
    phase: str = ""

    @property
    def key(self) -> str:
        return f"{self.condition}.{self.phase}" if self.phase else self.condition

    @property
    def place(self) -> str:
        """For a problem with one of its keys. `written_at` finds the heading under which the file sets that key."""
        return f"conditions.{self.condition}.phases.{self.phase}" if self.phase else f"conditions.{self.condition}"


class JudgmentSpec(StudySpec):
    defaults_under = {"conditions": "trial"}

    cases: Cases = Field(description="The table of cases.")
    scores: Annotated[dict[Line, Score], Field(max_length=20)] = Field(
        default={}, description="Scores that advise people, or that they are compared with."
    )
    design: Design = Field(default=Design(), description="Who gets which cases, and in what order.")
    analysis: Analysis = Field(default=Analysis(), description="Settings of the report.")
    catch: Annotated[list[Catch], Field(max_length=20)] = Field(
        default=[], description="Trials that check that people are reading."
    )
    conditions: Annotated[dict[Name, Condition], Field(min_length=1, max_length=layers.MAX_CONDITIONS)] = Field(
        description="The arms of the study. Each overrides keys of [trial]. Without any there is one, main."
    )
    # These two are kept as written. Their keys are checked in the conditions, each of which has them applied.
    factors: dict[Name, dict[Name, dict[str, Any]]] = Field(
        default={}, description="Factors that are crossed between people. Each level sets keys as a condition does."
    )
    phases: dict[Name, dict[str, Any]] = Field(
        default={}, description="The parts that each person goes through, in order. Each sets keys of its trials."
    )
    attributes: Attributes = Field(
        default={}, description="The levels of each attribute. One is drawn for each trial, and templates can use it."
    )
    hypotheses: Annotated[dict[Name, Hypothesis], Field(max_length=MOST_HYPOTHESES)] = Field(
        default={}, description="What the study sets out to test. They are frozen at the first consent."
    )

    @classmethod
    def with_defaults(cls, content: dict[str, Any], problems: Problems) -> dict[str, Any]:
        return layers.completed(content, problems)

    @classmethod
    def written_at(cls, content: dict[str, Any], place: str) -> str:
        return layers.written_at(content, place)

    def parts(self, condition: str | None = None) -> dict[PartName, Rules]:
        """The rules of each phase that is not skipped, in one condition or in all."""
        parts: dict[PartName, Rules] = {}
        for name in [condition] if condition else self.conditions:
            arm = self.conditions[name]
            if not arm.phases:
                parts[PartName(name)] = arm
            parts |= {PartName(name, phase): rules for phase, rules in arm.phases.items() if not rules.skip}
        return parts

    def names_of(self, condition: str) -> set[str]:
        levels = list(self.conditions[condition].factors.values())
        uncrossed = condition.removesuffix("-" + "-".join(levels)) if levels else condition
        return {condition, uncrossed, *levels}

    def phases_by_condition(self) -> dict[str, list[str]]:
        return {
            condition: [name.phase for name in self.parts(condition) if name.phase] for condition in self.conditions
        }

    def declared(self) -> dict[str, dict[str, Any]]:
        return {name: hypothesis.model_dump(exclude_defaults=True) for name, hypothesis in self.hypotheses.items()}

    def paid_choices(self, condition: str) -> list[str]:
        """The names of the replies in which people choose whose answers are paid."""
        phases = self.conditions[condition].phases
        return [chose_advice(name) for name, phase in phases.items() if phase.choose_paid and not phase.skip]

    def reply_meanings(self) -> dict[str, str]:
        meaning = "1 if the participant chose to be paid for the advice in the phase {}, and 0 for their own answers."
        choices = {
            chose_advice(name): meaning.format(name)
            for arm in self.conditions.values()
            for name, phase in arm.phases.items()
            if phase.choose_paid
        }
        return super().reply_meanings() | choices
