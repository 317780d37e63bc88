"""Student's t-tests over blocks. Loading scipy.stats for these two would take longer than running all of them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from analysis.inference import ROUNDING, Alternative, Test, Untestable, t_test

TOO_FEW_BLOCKS = "fewer than two blocks have data on both sides"


def paired_t(*, first: ArrayLike, second: ArrayLike, alternative: Alternative = "two-sided") -> Test:
    """Test the mean of `first - second`. "less" asks whether `first` is the lower.

    >>> round(paired_t(first=[1, 2, 4], second=[2, 4, 7], alternative="less").p, 4)
    0.0371
    """
    differences = np.subtract(first, second, dtype=float)
    if differences.size < 2:
        raise Untestable(TOO_FEW_BLOCKS)
    error = differences.std(ddof=1) / math.sqrt(differences.size)
    return _test(differences.mean(), error, differences.size - 1, alternative)


def unpaired_t(*, first: ArrayLike, second: ArrayLike, alternative: Alternative = "two-sided") -> Test:
    """Test the difference of two means, assuming equal variances.

    >>> round(unpaired_t(first=[1, 2, 4], second=[2, 4, 7]).p, 4)
    0.3046
    """
    a = np.asarray(first, dtype=float)
    b = np.asarray(second, dtype=float)
    if min(a.size, b.size) < 2:
        raise Untestable(TOO_FEW_BLOCKS)
    df = a.size + b.size - 2
    variance = (a.size * a.var() + b.size * b.var()) / df
    return _test(a.mean() - b.mean(), math.sqrt(variance * (1 / a.size + 1 / b.size)), df, alternative)


def _test(difference: float, error: float, df: int, alternative: Alternative) -> Test:
    if error < ROUNDING:
        raise Untestable("there is no variation between blocks")
    return t_test(difference, error=error, df=df, alternative=alternative)
