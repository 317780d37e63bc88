"""Split-half reliability: how far one half of a person's trials agrees with the other."""

import pandas as pd
from scipy.stats import pearsonr

from analysis.battery.features import score
from analysis.battery.tasks import TASKS

FEWEST_PEOPLE = 10


def split_half(task: str, usable: pd.DataFrame) -> pd.DataFrame:
    """`feature, people, r, reliability, low, high`, from one task's `usable_trials`.

    Each person's trials are sorted, like with like, and go to two halves in turn. `r` is Pearson's correlation between
    the halves' scores, `reliability` its Spearman-Brown correction, and the 95% interval Fisher's, corrected likewise.
    """
    ordered = usable.sort_values(["participant", TASKS[task].paired_by, "trial"])
    is_odd = ordered.groupby("participant", observed=True).cumcount() % 2 == 0
    odd = score(task, ordered[is_odd])
    even = score(task, ordered[~is_odd])
    rows = [{"feature": name, **_agreement(odd[name], even[name])} for name in odd]
    return pd.DataFrame(rows, columns=["feature", "people", "r", "reliability", "low", "high"])


def spearman_brown(r: float) -> float:
    """2r / (1 + r). Below 0 it is 2r / (1 - r), which keeps the sign and stays above -1.

    >>> spearman_brown(0.25), spearman_brown(-1)
    (0.4, -1.0)
    """
    return 2 * r / (1 + abs(r))


def _agreement(odd: pd.Series, even: pd.Series) -> dict[str, float]:
    halves = pd.DataFrame({"odd": odd, "even": even}).dropna()
    if len(halves) < FEWEST_PEOPLE or (halves.std() < 1e-9).any():
        return {"people": len(halves)}
    result = pearsonr(halves["odd"], halves["even"])
    low, high = result.confidence_interval()
    return {
        "people": len(halves),
        "r": result.statistic,
        "reliability": spearman_brown(result.statistic),
        "low": spearman_brown(low),
        "high": spearman_brown(high),
    }
