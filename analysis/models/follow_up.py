"""An outcome over a fixed window, for people who were followed for uneven lengths of time."""

import numpy as np
import pandas as pd

from analysis.errors import option
from analysis.report.words import percent

NOTABLE_BIAS = 0.02


def within_window(horizon: float, *, time: pd.Series, event: pd.Series) -> pd.Series:
    """1 for an event by the horizon, 0 for anyone known to have had none by then, and otherwise NaN.

    >>> within_window(3, time=pd.Series([3, 4, 3, 2]), event=pd.Series([1, 1, 0, 0])).tolist()
    [1.0, 0.0, 0.0, nan]
    """
    happened = (event == 1) & (time <= horizon)
    followed_through = event.notna() & (time >= horizon)
    return happened.astype(float).where(happened | followed_through)


def kaplan_meier(horizon: float, *, time: pd.Series, event: pd.Series) -> float:
    """The share who have the event by the horizon.

    >>> kaplan_meier(3, time=pd.Series([1, 2, 3, 4]), event=pd.Series([1, 0, 1, 0]))
    0.625
    """
    by_time = event.groupby(time).agg(["sum", "count"])
    at_risk = by_time["count"][::-1].cumsum()[::-1]
    surviving = 1 - by_time["sum"] / at_risk
    return float(1 - np.prod(surviving[by_time.index <= horizon].dropna()))


def bias_notes(horizon: float, *, time: pd.Series, event: pd.Series) -> list[str]:
    """Say so if leaving out the people who were followed too briefly distorts the outcome."""
    kept = within_window(horizon, time=time, event=event).mean()
    everyone = kaplan_meier(horizon, time=time, event=event)
    if not kept - everyone > NOTABLE_BIAS:
        return []
    return [
        f'Without those followed too briefly, "{event.name}" is yes for {percent(kept)}, against {percent(everyone)} '
        f"of everyone (Kaplan–Meier), so probabilities run high. A shorter {option('horizon')} narrows the gap."
    ]
