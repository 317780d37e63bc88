"""Means of answers and their differences, where both the people and the cases are samples.

There is one method, whether the sides of a difference share their people, their cases, both or neither. Two answers are
taken to be related if they share a person or a case (Cameron, Gelbach and Miller, 2011), so the covariance of two means
is the sum of the products of related answers' weighted residuals. Residuals from an estimated mean make that sum too
small by the share of all pairs that are related, so it is divided by one less that share. With everyone judging every
case, this is the variance of a crossed analysis of variance. The degrees of freedom are Satterthwaite's.

A difference between shares grows with p(1 - p), where p is their level. A sample that lacks the few cases on which a
rare outcome falls understates the level, the difference and its variance together. So the end of the interval that lies
away from 0 uses the variance that a difference so large would have, which includes the doubt about the level.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.inference import ROUNDING, Alternative, Estimate, Test, Untestable, mean_interval, t_test, wilson

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]

FEWEST_DF = 4  # Satterthwaite's fall towards 0 as the total does, which would make a precise study look useless


class Variance(NamedTuple):
    value: float
    df: float


class Components(NamedTuple):
    """The variance if answers were related only within people, only within cases, and within both."""

    by_person: Variance
    by_case: Variance
    total: float

    def variance(self) -> Variance:
        by_person, by_case, total = self
        if math.isnan(by_person.value) or math.isnan(by_case.value):
            return by_person
        floor = min(by_person.value, by_case.value)  # chance can take the total below either, or even below 0
        if not total > floor:
            total = floor
        twice_counted = by_person.value + by_case.value - total
        spread = (
            by_person.value**2 / by_person.df
            + by_case.value**2 / by_case.df
            + twice_counted**2 / (by_person.df * by_case.df)
        )
        df = total**2 / spread if spread else 0
        return Variance(total, max(df, min(by_person.df, by_case.df, FEWEST_DF), 1))


class Totals(NamedTuple):
    """Sums within one kind of unit: people, cases or trials.

    `weights` is shaped (sides, units). `pairs` is shaped (2, sides, sides): over the pairs of answers that share a
    unit, the sum of the products of their weighted residuals, and that of their weights.
    """

    weights: Floats
    pairs: Floats


@dataclass(frozen=True, kw_only=True)
class Side:
    """The answers behind one mean, which is added or subtracted as `sign` says. Their `weights` sum to 1."""

    person: pd.Series
    case: pd.Series
    weights: Floats
    residuals: Floats
    share: float  # the mean if every answer is 0 or 1, and otherwise NaN
    sign: int = 1


@dataclass(frozen=True, kw_only=True)
class Mean:
    """A mean, or a difference of means. Subtract one from another to compare them."""

    value: float
    sides: Sequence[Side]

    def __sub__(self, other: "Mean") -> "Mean":
        subtracted = [replace(side, sign=-side.sign) for side in other.sides]
        return Mean(value=self.value - other.value, sides=[*self.sides, *subtracted])

    @property
    def answers(self) -> int:
        return sum(len(side.weights) for side in self.sides)

    @property
    def people(self) -> int:
        return int(self._person.max(initial=-1)) + 1

    @property
    def cases(self) -> int:
        return int(self._case.max(initial=-1)) + 1

    def variance(self) -> Variance:
        """It is NaN if a side has one person. If a side has one case, only the people are a sample."""
        return self._variance

    @cached_property
    def _variance(self) -> Variance:
        return self.components().variance()

    def components(self) -> Components:
        by_trial = self._totals(pd.factorize(self._person * self.cases + self._case)[0])
        total = self._combined(self._by_person.pairs + self._by_case.pairs - by_trial.pairs)
        return Components(self._one_way(self._by_person), self._one_way(self._by_case), total)

    def added_by_people(self) -> float:
        """The part of the variance that would be missed if only the cases were a sample."""
        added = self.variance().value - self._one_way(self._by_case).value
        return added if added > 0 else 0.0

    def estimate(self, *, share: bool = True) -> Estimate:
        """If it is a `share`, the interval stays between 0 and 1, and is Wilson's where nothing varies."""
        variance, df = self.variance()
        if variance >= ROUNDING**2:
            interval = mean_interval(self.value, error=math.sqrt(variance), df=df)
            return Estimate(self.value, max(interval.low, 0), min(interval.high, 1)) if share else interval
        if math.isnan(variance) or not share:
            return Estimate(self.value)
        units = min(self.people, self.cases)
        low, high = wilson(count=np.clip(self.value, 0, 1) * units, total=units)
        return Estimate(self.value, min(float(low), self.value), max(float(high), self.value))

    def test(self, alternative: Alternative = "two-sided") -> Test:
        variance, df = self.variance()
        if math.isnan(variance):
            raise Untestable("there are fewer than two participants on one side")
        test = t_test(self.value, error=math.sqrt(variance), df=df, alternative=alternative)
        critical = (test.high - test.difference) / test.error
        if self.value >= 0:
            return replace(test, high=self.value + critical * self.error_at(test.high))
        return replace(test, low=self.value - critical * self.error_at(test.low))

    def error_at(self, difference: float) -> float:
        """The standard error if the true difference were this one."""
        unseen = max(difference**2 - self.value**2, 0)
        return math.sqrt(self.variance().value + unseen * self._doubt_about_level)

    @cached_property
    def _doubt_about_level(self) -> float:
        """The variance of log p(1 - p), where p is the mean of the sides' shares. It is 0 unless they are shares."""
        level = float(np.mean([side.share for side in self.sides]))
        if not 0 < level < 1:
            return 0.0
        total = Mean(value=level * len(self.sides), sides=[replace(side, sign=1) for side in self.sides])
        slope = (1 - 2 * level) / (level * (1 - level))
        return slope**2 * total.variance().value / len(self.sides) ** 2

    @cached_property
    def _person(self) -> Codes:
        return _numbered([side.person for side in self.sides])

    @cached_property
    def _case(self) -> Codes:
        return _numbered([side.case for side in self.sides])

    @cached_property
    def _by_person(self) -> Totals:
        return self._totals(self._person)

    @cached_property
    def _by_case(self) -> Totals:
        return self._totals(self._case)

    def _totals(self, unit: Codes) -> Totals:
        size = int(unit.max(initial=-1)) + 1
        residuals = np.zeros((len(self.sides), size))
        weights = np.zeros_like(residuals)
        start = 0
        for row, side in enumerate(self.sides):
            codes = unit[start : start + len(side.weights)]
            residuals[row] = np.bincount(codes, side.weights * side.residuals, size)
            weights[row] = np.bincount(codes, side.weights, size)
            start += len(codes)
        return Totals(weights, pairs=np.stack([residuals @ residuals.T, weights @ weights.T]))

    def _one_way(self, totals: Totals) -> Variance:
        """The variance if answers were related only within these units. Units of unequal size count as fewer."""
        variance = self._combined(totals.pairs)
        if math.isnan(variance):
            return Variance(math.nan, math.nan)
        squares = totals.weights**2
        inflated = (squares / np.sqrt(1 - squares.sum(axis=1, keepdims=True))).sum(axis=0)
        return Variance(max(variance, 0), float(squares.sum() ** 2 / (inflated @ inflated)))

    def _combined(self, pairs: Floats) -> float:
        products, related = pairs
        if math.isnan(self.value) or related.max() > 1 - 1e-9:
            return math.nan
        signs = np.array([side.sign for side in self.sides])
        return float(signs @ (products / (1 - related)) @ signs)


def crossed_mean(values: ArrayLike, answers: pd.DataFrame, *, equal: str = "participant") -> Mean:
    """The mean of one value for each row of `answers`, which has the columns `case` and `participant`.

    `equal` says what counts equally: each "answer", "participant" or "case", or each "block" and its participants.

    >>> answers = pd.DataFrame({"case": [1, 2, 3, 1], "participant": ["a", "a", "a", "b"]})
    >>> [crossed_mean([0, 0, 0, 1], answers, equal=equal).value for equal in ("participant", "answer")]
    [0.5, 0.25]
    """
    scores = np.asarray(values, dtype=float)
    weights = _weights(answers, equal)
    value = float(np.average(scores, weights=weights)) if scores.size else math.nan
    side = Side(
        person=answers["participant"],
        case=answers["case"],
        weights=weights / weights.sum(),
        residuals=scores - value,
        share=value if np.isin(scores, (0, 1)).all() else math.nan,
    )
    return Mean(value=value, sides=[side])


def _numbered(labels: Sequence[pd.Series]) -> Codes:
    """One number for each distinct label, across all the sides."""
    return pd.factorize(labels[0] if len(labels) == 1 else pd.concat(labels))[0]


def _weights(answers: pd.DataFrame, equal: str) -> Floats:
    if equal == "answer":
        return np.ones(len(answers))
    unit = pd.factorize(answers[equal])[0]
    if equal != "block":
        return 1 / np.bincount(unit)[unit]
    sitting = answers.groupby(["block", "participant"]).ngroup().to_numpy()
    within = 1 / np.bincount(sitting)[sitting]
    return within / np.bincount(unit, within)[unit]
