"""The balloon task's features."""

import pandas as pd

from analysis.battery.scoring import Scores, per_person


def _with_last_balloon(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(after_burst=trials.groupby("participant", observed=True)["burst"].shift())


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
SCORES.add("bursts", "Bursts", "Number of balloons that burst.", lambda trials: per_person(trials, "burst", "sum"))
SCORES.add(
    "change_after_burst",
    "Change after a burst",
    "Mean pumps on unburst balloons that follow a burst, minus that on unburst balloons that follow a banked one.",
    _change_after_burst,
)
