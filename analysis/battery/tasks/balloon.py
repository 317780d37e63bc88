"""The balloon task's features."""

import pandas as pd

from analysis.battery.disturbances import is_replayed
from analysis.battery.scoring import Scores, out_of_all, per_person


def _with_last_balloon(trials: pd.DataFrame) -> pd.DataFrame:
    burst = trials["burst"].mask(is_replayed(trials))  # nobody knows how its first attempt ended
    return trials.assign(after_burst=burst.groupby(trials["participant"], observed=True).shift())


def _change_after_burst(trials: pd.DataFrame) -> pd.Series:
    after_burst = per_person(trials, "pumps", burst=0, after_burst=1)
    after_banking = per_person(trials, "pumps", burst=0, after_burst=0)
    return after_burst - after_banking


SCORES = Scores(
    "Balloon risk", numbers=("pumps", "burst", "burst_at"), paired_by="burst_at", prepare=_with_last_balloon
)
SCORES.add(
    "adjusted_pumps",
    "Pumps on unburst balloons",
    "Mean pumps on the balloons that did not burst.",
    lambda trials: per_person(trials, "pumps", burst=0),
)
SCORES.add("bursts", "Bursts", "Number of balloons that burst.", lambda trials: out_of_all(trials, "burst"))
SCORES.add(
    "change_after_burst",
    "Change after a burst",
    "Mean pumps on unburst balloons that follow a burst, minus that on unburst balloons that follow a banked one.",
    _change_after_burst,
)
