"""Whether leaving out the people who were followed too briefly distorts an outcome."""

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.report.words import percent

MOST_BIAS = 0.05


def share_by(horizon: float, *, time: pd.Series, event: pd.Series) -> float:
    """Kaplan and Meier's estimate of the share who have the event by the horizon.

    >>> share_by(3, time=pd.Series([1, 2, 3, 4]), event=pd.Series([1, 0, 1, 0]))
    0.625
    """
    by_time = event.groupby(time).agg(["sum", "count"])
    at_risk = by_time["count"][::-1].cumsum()[::-1]
    return float(1 - np.prod((1 - by_time["sum"] / at_risk)[by_time.index <= horizon].dropna()))


def refuse_bias(source: str, horizon: float, *, time: pd.Series, event: pd.Series, within: pd.Series) -> None:
    """`within` is the outcome over the window, and is missing for those who are left out."""
    kept, fair = within[time.notna()].mean(), share_by(horizon, time=time, event=event)
    if kept - fair > MOST_BIAS:
        raise InputError(
            f'{source}: so many were followed for less than {horizon:g} that "{event.name}" would be yes for '
            f"{percent(kept)} of the rest, against {percent(fair)} of everyone (Kaplan–Meier). "
            "Use a shorter --horizon, or keep only the people who could have been followed that long."
        )
