"""Student's t-tests over blocks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from analysis.errors import InputError

Alternative = Literal["two-sided", "less", "greater"]
ROUNDING = 1e-12  # rates that are equal on paper can differ by this much as floats


class Untestable(InputError):
    """The data cannot support this test. The message completes "It was left out because ..."."""


@dataclass(frozen=True)
class TTest:
    difference: float
    statistic: float
    df: int
    p: float
    alternative: Alternative


def paired_t(*, first: ArrayLike, second: ArrayLike, alternative: Alternative = "two-sided") -> TTest:
    """Test the mean of `first - second`. "less" asks whether `first` is the lower.

    >>> round(paired_t(first=[1, 2, 4], second=[2, 4, 7], alternative="less").p, 4)
    0.0371
    """
    differences = np.subtract(first, second, dtype=float)
    if differences.size < 2:
        raise Untestable("fewer than two blocks have data on both sides")
    error = differences.std(ddof=1) / math.sqrt(differences.size)
    return _test(differences.mean(), error, differences.size - 1, alternative)


def unpaired_t(*, first: ArrayLike, second: ArrayLike, alternative: Alternative = "two-sided") -> TTest:
    """Test the difference of two means, assuming equal variances.

    >>> round(unpaired_t(first=[1, 2, 4], second=[2, 4, 7]).p, 4)
    0.3046
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if min(a.size, b.size) < 2:
        raise Untestable("fewer than two blocks have data on both sides")
    df = a.size + b.size - 2
    variance = (a.size * a.var() + b.size * b.var()) / df
    return _test(a.mean() - b.mean(), math.sqrt(variance * (1 / a.size + 1 / b.size)), df, alternative)


def _test(difference: float, error: float, df: int, alternative: Alternative) -> TTest:
    if error < ROUNDING:
        raise Untestable("there is no variation between blocks")
    t = difference / error
    p = {"less": stdtr(df, t), "greater": stdtr(df, -t), "two-sided": 2 * stdtr(df, -abs(t))}[alternative]
    return TTest(float(difference), float(t), df, float(p), alternative)
