"""Whether leaving out the people who were followed too briefly distorts an outcome."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.report.words import percent

NOTABLE_BIAS = 0.02


def share_by(horizon: float, *, time: pd.Series, event: pd.Series) -> float:
    """Kaplan and Meier's estimate of the share who have the event by the horizon.

    >>> share_by(3, time=pd.Series([1, 2, 3, 4]), event=pd.Series([1, 0, 1, 0]))
    0.625
    """
    by_time = event.groupby(time).agg(["sum", "count"])
    at_risk = by_time["count"][::-1].cumsum()[::-1]
    return float(1 - np.prod((1 - by_time["sum"] / at_risk)[by_time.index <= horizon].dropna()))


def bias_notes(horizon: float, *, time: pd.Series, event: pd.Series, within: pd.Series) -> Iterator[str]:
    """`within` is the outcome over the window, and is missing for those who are left out."""
    kept = within[time.notna()].mean()
    fair = share_by(horizon, time=time, event=event)
    if kept - fair > NOTABLE_BIAS:
        yield (
            f'Without those followed too briefly, "{event.name}" is yes for {percent(kept)}, against {percent(fair)} '
            "of everyone (Kaplan–Meier), so probabilities run high. A shorter --horizon narrows the gap."
        )
