"""Whether a score or a stated probability means what it says."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.inference import wilson


def score_bins(score: ArrayLike, bins: int = 10) -> NDArray[np.intp]:
    """Number each score's bin: one per value if there are `bins` or fewer, otherwise bins of about equal size.

    Equal scores share a bin.

    >>> score_bins([5, 1, 5, 9]).tolist(), score_bins([1, 2, 3, 4], bins=2).tolist()
    ([1, 0, 1, 2], [0, 0, 1, 1])
    """
    scores = np.asarray(score, dtype=float)
    values, index = np.unique(scores, return_inverse=True)
    if values.size <= bins:
        return index
    return np.unique(np.quantile(scores, np.arange(1, bins) / bins)).searchsorted(scores)


def calibration(*, score: ArrayLike, outcome: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """A row per bin: its `cases`, their mean `score`, and the share of yes outcomes, `observed`, from `low` to `high`.

    The interval is Wilson's, which assumes independent rows, so give one row per case.

    >>> calibration(score=[0.2, 0.2, 0.8, 0.8], outcome=[0, 1, 1, 1])["observed"].tolist()
    [0.5, 1.0]
    """
    rows = pd.DataFrame({"score": np.asarray(score, dtype=float), "outcome": np.asarray(outcome, dtype=float)})
    binned = rows.groupby(score_bins(score, bins))
    table = binned.agg(cases=("score", "size"), score=("score", "mean"), observed=("outcome", "mean"))
    low, high = wilson(count=binned["outcome"].sum(), total=table["cases"])
    return table.assign(low=low, high=high).reset_index(drop=True)
