"""Means of answers, where both the people and the cases are samples.

From five blocks up, the error is that of a t-test over blocks. With fewer, it is the case variance plus the participant
variance less the residual, which both of them contain, with Satterthwaite's degrees of freedom.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.inference import ROUNDING, Alternative, Estimate, Test, Untestable, mean_interval, t_test, wilson

ENOUGH_BLOCKS = 5
UNITS = ["block", "case", "participant"]

Variance = tuple[float, float]  # and its degrees of freedom


@dataclass(frozen=True, kw_only=True)
class Mean:
    """A mean, with how far each block and case pulls it. Subtract the mean of other people to compare the two."""

    value: float
    by_block: pd.Series
    by_case: pd.Series
    people: Sequence[Variance]
    residuals: Sequence[Variance]
    over_blocks: bool

    @property
    def cases(self) -> int:
        return len(self.by_case)

    def __sub__(self, other: "Mean") -> "Mean":
        return Mean(
            value=self.value - other.value,
            by_block=self.by_block.sub(other.by_block, fill_value=0),
            by_case=self.by_case.sub(other.by_case, fill_value=0),
            people=[*self.people, *other.people],
            residuals=[*self.residuals, *other.residuals],
            over_blocks=self.over_blocks and other.over_blocks,
        )

    def variance(self) -> Variance:
        if self.over_blocks:
            return _between(self.by_block)
        cases = _between(self.by_case)
        people, residual = (sum(variance for variance, _ in parts) for parts in (self.people, self.residuals))
        if math.isnan(cases[0] + people):
            return math.nan, math.nan
        total, parts = max(  # neither component can be negative
            (cases[0] + people - residual, [cases, *self.people, *self.residuals]),
            (cases[0], [cases]),
            (people, list(self.people)),
        )
        spread = sum(variance**2 / df for variance, df in parts)
        return total, max(1.0, total**2 / spread) if spread else 1.0

    def estimate(self, *, share: bool = True) -> Estimate:
        """If it is a `share`, the interval stays between 0 and 1, and is Wilson's where nothing varies."""
        variance, df = self.variance()
        if not variance >= ROUNDING**2:
            if math.isnan(variance) or not share:
                return Estimate(self.value)
            units = 1 + min(len(self.by_case) - 1, *(df for _, df in self.people))
            low, high = wilson(count=np.clip(self.value, 0, 1) * units, total=units)
            return Estimate(self.value, min(float(low), self.value), max(float(high), self.value))
        interval = mean_interval(self.value, error=math.sqrt(variance), df=df)
        return Estimate(self.value, max(interval.low, 0), min(interval.high, 1)) if share else interval

    def test(self, alternative: Alternative = "two-sided") -> Test:
        variance, df = self.variance()
        if math.isnan(variance):
            raise Untestable("there are fewer than two participants or cases on one side")
        return t_test(self.value, error=math.sqrt(variance), df=df, alternative=alternative)


def crossed_mean(values: ArrayLike, answers: pd.DataFrame, *, equal: str = "participant") -> Mean:
    """The mean of one value for each row of `answers`, which has the columns `block`, `case` and `participant`.

    `equal` says what counts equally: each "answer", each "participant", or each "block" and its participants.

    >>> answers = pd.DataFrame({"block": 1, "case": [1, 2, 3, 1], "participant": ["a", "a", "a", "b"]})
    >>> [crossed_mean([0, 0, 0, 1], answers, equal=equal).value for equal in ("participant", "answer")]
    [0.5, 0.25]
    """
    scores = np.asarray(values, dtype=float)
    (block, blocks), (case, cases), (person, people) = (pd.factorize(answers[unit]) for unit in UNITS)
    sitting = pd.factorize(person * len(blocks) + block)[0]
    sittings = np.bincount(sitting)
    weights = np.ones(scores.size) if equal == "answer" else 1 / np.bincount(person)[person]
    if equal == "block":
        weights = 1 / sittings[sitting] / np.bincount(block, 1 / sittings[sitting])[block]
    value = float((weights * scores).sum() / weights.sum()) if scores.size else math.nan
    pulls = weights / weights.sum() * (scores - value)

    def level(unit: np.ndarray) -> np.ndarray:
        return (np.bincount(unit, pulls) / np.bincount(unit))[unit]

    df = scores.size - len(cases) - sittings.size + len(blocks)
    residuals = pulls - level(case) - level(sitting) + level(block)
    return Mean(
        value=value,
        by_block=pd.Series(np.bincount(block, pulls), np.asarray(blocks)),
        by_case=pd.Series(np.bincount(case, pulls), np.asarray(cases)),
        people=[_between(np.bincount(person, pulls))],
        residuals=[(float(residuals @ residuals) * scores.size / df, df)] if df > 0 else [],
        over_blocks=len(blocks) >= ENOUGH_BLOCKS and sittings.size == len(people),  # or blocks are not independent
    )


def _between(totals: ArrayLike) -> Variance:
    pulls = np.asarray(totals)
    df = pulls.size - 1
    return (float(pulls @ pulls) * pulls.size / df if df > 0 else math.nan), df
