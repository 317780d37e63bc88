"""Which column plays which part."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Names as the user gave them. An entry of a list may hold several names with commas between, or a * pattern.

    `time` is the time to the event or, without one, to the end of follow-up, in the unit of `horizon`.
    """

    outcomes: Sequence[str]
    predictors: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: str | None = None
    group: str | None = None
    baseline: str | None = None
    time: str | None = None
    horizon: float | None = None
