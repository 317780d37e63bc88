"""Which column plays which part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Names as the user gave them. An entry of a list may hold several names with commas between, or a * pattern."""

    outcomes: Sequence[str]
    yes: Sequence[str] = ()  # the outcome's values that mean yes, if they are not the usual ones
    no: Sequence[str] = ()
    predictors: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: str | None = None
    group: str | None = None
    baseline: str | None = None
    higher_means: Literal["yes", "no"] | None = None  # the outcome that a higher baseline points to
    time: str | None = None  # to the event or, without one, to the end of follow-up
    horizon: float | None = None  # in the unit of `time`
    expect_near_perfect: bool = False  # whether the predictors may all but settle the outcome
