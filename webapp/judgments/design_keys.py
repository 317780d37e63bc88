"""The keys that arrange trials: the conditions, their phases, and the draw of cases."""

from typing import Annotated, Literal

from pydantic import Field

from webapp.judgments.trial_keys import Trial
from webapp.studyfile.section import Line, Name, Section

MAX_CASES = 20_000
MAX_BLOCK_SIZE = 1000

Written = bool | int | float | Line  # a cell or a level, as a study file writes it
Levels = Annotated[list[Written], Field(min_length=2, max_length=100)]
Attributes = Annotated[dict[Name, Levels], Field(max_length=20)]
Columns = Annotated[list[Line], Field(max_length=10)]
Count = Annotated[int, Field(ge=1, le=MAX_BLOCK_SIZE)]


class Design(Section):
    sample: Annotated[int, Field(ge=1, le=MAX_CASES)] | None = Field(
        default=None, description="How many cases of the table the study uses, if not all."
    )
    block_size: Count | None = Field(
        default=None, description="How many cases each person gets, if not the whole sample."
    )
    block_column: Line | None = Field(
        default=None, description="A column that gives each case's block, in place of a draw."
    )
    stratify: Columns = Field(default=[], description="Columns whose mix in the table the sample and each block keep.")
    base_rate: Annotated[float, Field(gt=0, lt=1)] | None = Field(
        default=None, description="The share of the sample whose outcome is yes."
    )
    seed: int = Field(default=1, description="The seed of the sample and its blocks.")
    draw: Literal["blocks", "per_person"] = Field(
        default="blocks",
        description="Whether people share fixed blocks, or each gets cases of their own, least seen first.",
    )
    balance: Columns = Field(
        default=[], description="Columns whose combinations get equal numbers, in each block or person."
    )
    order: Line | None = Field(default=None, description="A column that fixes the order of trials, lowest first.")
    counterbalance: list[Name] = Field(default=[], description="Phases whose order rotates over people.")


class Rules(Trial):
    """All that applies to the trials of one condition in one phase."""

    words: dict[str, Annotated[str, Field(max_length=2000)]] = Field(
        default={}, description="Built-in words to replace here, over those of [words]."
    )

    @property
    def is_watched(self) -> bool:
        return False

    @property
    def is_analysed(self) -> bool:
        return True


class Phase(Rules):
    cases: Count | Name | None = Field(
        default=None, description="How many of the person's cases it takes, or the phase whose cases it repeats."
    )
    where: dict[Line, Written | list[Written]] = Field(
        default={}, description="The values, by column, of the cases that are kept for this phase."
    )
    analysed: bool = Field(default=True, description="Whether its answers count in results. They are always exported.")
    skip: bool = Field(default=False, description="Whether this condition does without the phase.")
    watch: bool = Field(
        default=False, description="Whether people only watch each case, with its advice and its outcome."
    )
    choose_paid: bool = Field(
        default=False, description="Whether people first choose if their own answers or the advice earn its bonus."
    )

    @property
    def needs_score(self) -> bool:
        return super().needs_score or self.choose_paid

    @property
    def is_watched(self) -> bool:
        return self.watch

    @property
    def is_analysed(self) -> bool:
        return self.analysed and not self.watch


class Condition(Rules):
    """One arm. With phases, only its instructions, variables, words and target are its own: use `spec.parts()`."""

    phases: dict[Name, Phase] = Field(default={}, description="What this condition changes in each phase.")
    factors: dict[Name, Name] = Field(default={}, description="Its level of each factor, which [factors] fills in.")


def chose_advice(phase: str) -> str:
    """The name of the reply, and of the note, that says whose answers are paid in a phase."""
    return f"chose_advice_{phase}"
