"""How a majority's accuracy grows with the number of voters."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln

from analysis.crowds.evidence import Evidence
from analysis.metrics import Values

COLUMNS = ["judge", "size", "value", "low", "high", "cases"]
MOST_SIZES = 50


def chance_majority_is_right(*, right: ArrayLike, votes: ArrayLike, size: int) -> Values:
    """The exact chance for `size` votes drawn without replacement, of which `right` were right. Ties count half.

    >>> chance_majority_is_right(right=[2], votes=[3], size=2).round(3).tolist()
    [0.667]
    """
    drawn = np.arange(size + 1)
    good = np.asarray(right)[:, None]
    total = np.asarray(votes)[:, None]
    chances = np.exp(log_ways(good, drawn) + log_ways(total - good, size - drawn) - log_ways(total, size))
    credit = (1 + np.sign(2 * drawn - size)) / 2
    return chances @ credit


def log_ways(among: np.ndarray, chosen: np.ndarray | int) -> Values:
    """The log of a binomial coefficient. Over arrays, scipy.stats.hypergeom is far slower."""
    return gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1.0)


def by_crowd_size(evidence: Evidence) -> pd.DataFrame:
    """Up to the number of votes that 95% of cases have. Beyond it, a change of cases would pass for one of size."""
    rows = []
    for crowd in evidence.of_people:
        votes = crowd.cases["votes"]
        right = ((1 - (crowd.cases["score"] - crowd.cases["outcome"]).abs()) * votes).round()
        largest = int(votes.quantile(0.05, interpolation="lower"))
        sizes = (
            np.unique(np.geomspace(1, largest, MOST_SIZES).round()) if largest > MOST_SIZES else range(1, largest + 1)
        )
        for size in map(int, sizes):
            enough = votes >= size
            chances = chance_majority_is_right(right=right[enough], votes=votes[enough], size=size)
            estimate = evidence.resampler.mean(pd.Series(chances, votes.index[enough])).estimate()
            rows.append({"judge": crowd.name, "size": size, **vars(estimate), "cases": len(chances)})
    return pd.DataFrame(rows, columns=COLUMNS)
