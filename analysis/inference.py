"""Tests and 95% intervals that every report shares."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, expit, logit, stdtr, stdtrit

from analysis.errors import InputError
from analysis.metrics import auc, confusion

Alternative = Literal["two-sided", "less", "greater"]
ALPHA = 0.05
ROUNDING = 1e-12  # rates that are equal on paper can differ by this much as floats


class Untestable(InputError):
    """The data cannot support this test. The message completes "It was left out because ..."."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. What is not known is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True, kw_only=True)
class Test:
    """A difference with its standard `error` and two-sided 95% interval. `df` is infinite for a z-test."""

    __test__ = False

    difference: float
    low: float
    high: float
    error: float
    statistic: float
    df: float
    p: float
    alternative: str = "two-sided"


def mean_interval(value: float, *, error: float, df: float = math.inf, level: float = 1 - ALPHA) -> Estimate:
    """Student's interval, or the normal one where `df` is infinite.

    >>> round(mean_interval(0, error=1).high, 2), round(mean_interval(0, error=1, df=19).high, 2)
    (1.96, 2.09)
    """
    reach = error * stdtrit(df, (1 + level) / 2)
    return Estimate(float(value), float(value - reach), float(value + reach))


def t_test(difference: float, *, error: float, df: float = math.inf, alternative: Alternative = "two-sided") -> Test:
    """Test a difference against 0, given its standard error. "less" asks whether it is negative."""
    if not error >= ROUNDING:
        raise Untestable("there is no variation to test against")
    t = difference / error
    interval = mean_interval(difference, error=error, df=df)
    p = {"less": stdtr(df, t), "greater": stdtr(df, -t), "two-sided": 2 * stdtr(df, -abs(t))}[alternative]
    return Test(
        difference=float(difference),
        low=interval.low,
        high=interval.high,
        error=float(error),
        statistic=float(t),
        df=df,
        p=float(p),
        alternative=alternative,
    )


def equivalence(difference: float, *, error: float, df: float = math.inf, margin: float) -> Test:
    """Two one-sided tests that the true difference lies within ±`margin`. `p` and `statistic` are the weaker one's.

    >>> round(equivalence(0.01, error=0.01, margin=0.03).p, 4)
    0.0228
    """
    plain = t_test(difference, error=error, df=df)
    t = (margin - abs(difference)) / error
    return replace(plain, statistic=float(t), p=float(stdtr(df, -t)), alternative="equivalent")


def smallest_margin(difference: float, *, error: float, df: float = math.inf) -> float:
    """The margin at which `equivalence` gives p = 0.05: the far end of the 90% interval.

    >>> round(smallest_margin(-0.01, error=0.01), 4)
    0.0264
    """
    return mean_interval(abs(difference), error=error, df=df, level=1 - 2 * ALPHA).high


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """Holm's adjustment for one family of p-values. NaN stays NaN, and does not count as a test.

    >>> holm([0.04, math.nan, 0.01, 0.03]).round(2).tolist()
    [0.06, nan, 0.03, 0.06]
    """
    adjusted = np.array(p, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(order.size, 0, -1)).clip(max=1)
    return adjusted


def mcnemar(*, first: ArrayLike, second: ArrayLike) -> Test:
    """McNemar's exact test of two judges' accuracy. Give, for each case, whether each was right.

    `statistic` is the number of cases that only `first` got right. The interval is Agresti and Min's.

    >>> mcnemar(first=[1, 1, 1, 1, 0], second=[0, 0, 0, 1, 0]).p
    0.25
    """
    both, only_second, only_first, neither = map(float, confusion(predicted=first, outcome=second))
    cases = both + only_first + only_second + neither
    split = only_first + only_second
    lead = only_first - only_second
    if not split:
        raise Untestable("the two never disagree")
    interval = mean_interval(lead / (cases + 2), error=math.sqrt(split + 1 - lead**2 / (cases + 2)) / (cases + 2))
    return Test(
        difference=lead / cases,
        low=max(interval.low, -1),
        high=min(interval.high, 1),
        error=math.sqrt(split - lead**2 / cases) / cases,
        statistic=only_first,
        df=math.nan,
        p=min(1.0, 2 * float(bdtr(min(only_first, only_second), int(split), 0.5))),
    )


def fisher(*, first: tuple[int, int], second: tuple[int, int]) -> Test:
    """Fisher's exact test of two shares, each given as (count, total), with Newcombe's interval of their difference.

    >>> round(fisher(first=(8, 10), second=(1, 6)).p, 4)
    0.035
    """
    from scipy.stats import fisher_exact  # slow to load, and few commands need it

    counts, totals = np.transpose([first, second])
    shares = counts / totals
    low, high = wilson(count=counts, total=totals)
    difference = float(shares[0] - shares[1])
    return Test(
        difference=difference,
        low=difference - math.hypot(shares[0] - low[0], high[1] - shares[1]),
        high=difference + math.hypot(high[0] - shares[0], shares[1] - low[1]),
        error=math.sqrt((shares * (1 - shares) / totals).sum()),
        statistic=first[0],
        df=math.nan,
        p=float(fisher_exact([counts, totals - counts]).pvalue),
    )


def wilson(*, count: ArrayLike, total: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The ends of Wilson's 95% interval for `count` out of `total` independent trials.

    >>> [round(float(end), 3) for end in wilson(count=0, total=10)]
    [0.0, 0.278]
    """
    k = np.asarray(count, dtype=float)
    n = np.asarray(total, dtype=float)
    z = mean_interval(0, error=1).high
    with np.errstate(invalid="ignore"):
        reach = z * np.sqrt(k * (n - k) / n + z**2 / 4)
    low = (k + z**2 / 2 - reach) / (n + z**2)
    high = (k + z**2 / 2 + reach) / (n + z**2)
    return low.clip(0, 1), high.clip(0, 1)


def delong(*, first: ArrayLike, second: ArrayLike, outcome: ArrayLike, person: ArrayLike | None = None) -> Test:
    """DeLong's test of the AUC of the scores `first` less that of `second`, on the same cases.

    Cases that share a `person` count as one cluster, by Obuchowski's method.

    >>> delong(first=[1, 2, 3, 4], second=[1, 3, 2, 4], outcome=[0, 0, 1, 1]).difference
    0.25
    """
    difference = float(auc(score=first, outcome=outcome) - auc(score=second, outcome=outcome))
    shares = placements(first, outcome) - placements(second, outcome)
    return t_test(difference, error=_delong_error(shares, outcome, person))


def auc_interval(*, score: ArrayLike, outcome: ArrayLike, person: ArrayLike | None = None) -> Estimate:
    """One AUC with DeLong's interval, formed on the logit scale so that it stays between 0 and 1.

    It has no interval with fewer than two cases of an outcome, or where every case is ranked equally well.
    """
    value = float(auc(score=score, outcome=outcome))
    if not 0 < value < 1:
        return Estimate(value)
    try:
        error = _delong_error(placements(score, outcome), outcome, person)
    except Untestable:
        return Estimate(value)
    if error < ROUNDING:
        return Estimate(value)
    ends = mean_interval(logit(value), error=error / (value * (1 - value)))
    return Estimate(value, float(expit(ends.low)), float(expit(ends.high)))


def placements(score: ArrayLike, outcome: ArrayLike) -> NDArray[np.float64]:
    """For each case, the share of cases with the other outcome against which it is ranked rightly. Ties count half.

    >>> placements([1, 2, 2, 3], [0, 0, 1, 1]).tolist()
    [1.0, 0.75, 0.75, 1.0]
    """
    scores = np.asarray(score, dtype=float)
    yes = np.asarray(outcome, dtype=bool)

    def above(these: NDArray[np.bool_]) -> NDArray[np.float64]:
        others = np.sort(scores[~these])
        with np.errstate(invalid="ignore"):
            return (others.searchsorted(scores[these]) + others.searchsorted(scores[these], "right")) / 2 / others.size

    shares = np.empty(scores.size)
    shares[yes] = above(yes)
    shares[~yes] = 1 - above(~yes)
    return shares


def _delong_error(shares: NDArray[np.float64], outcome: ArrayLike, person: ArrayLike | None = None) -> float:
    yes = np.asarray(outcome, dtype=bool)
    codes = np.arange(yes.size) if person is None else np.unique(person, return_inverse=True)[1]
    with_yes = np.count_nonzero(np.bincount(codes, yes))
    with_no = np.count_nonzero(np.bincount(codes, ~yes))
    if min(with_yes, with_no) < 2:
        raise Untestable("fewer than two cases have each outcome")
    people = codes.max() + 1

    def deviations(side: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.bincount(codes, side * (shares - shares[side].mean())) / side.sum()

    of_yes = deviations(yes)
    of_no = deviations(~yes)
    variance = (
        of_yes @ of_yes * with_yes / (with_yes - 1)
        + of_no @ of_no * with_no / (with_no - 1)
        + 2 * of_yes @ of_no * people / (people - 1)
    )
    return math.sqrt(max(0, variance))
