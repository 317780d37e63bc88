"""The go/no-go task's features."""

import pandas as pd

from analysis import metrics
from analysis.battery.scoring import Scores, per_person, times


def _d_prime(trials: pd.DataFrame) -> pd.Series:
    counts = pd.DataFrame(
        {
            "hits": per_person(trials, "correct", "count", trial_type="go", correct=1),
            "misses": per_person(trials, "correct", "count", trial_type="go", correct=0),
            "false_alarms": per_person(trials, "correct", "count", trial_type="no_go", correct=0),
            "rejections": per_person(trials, "correct", "count", trial_type="no_go", correct=1),
        }
    )
    values = metrics.d_prime(predicted=[1, 0, 1, 0], outcome=[1, 1, 0, 0], weights=counts.fillna(0).to_numpy(float))
    return pd.Series(values, index=counts.index)


SCORES = Scores("Go/no-go", speeded=True)
SCORES.add(
    "commission_rate",
    "Commission errors",
    "Share of eggplants that were tapped.",
    lambda trials: 1 - per_person(trials, "correct", trial_type="no_go"),
)
SCORES.add(
    "omission_rate",
    "Omission errors",
    "Share of carrots that were not tapped in time.",
    lambda trials: 1 - per_person(trials, "correct", trial_type="go"),
)
SCORES.add(
    "d_prime",
    "d′",
    "z(share of carrots tapped) minus z(share of eggplants tapped). Of N, none counts as 0.5 and all as N - 0.5.",
    _d_prime,
)
SCORES.add("rt_ms", "Time (ms)", "Mean time of taps on carrots.", times)
SCORES.add(
    "rt_sd_ms",
    "SD of time (ms)",
    "Standard deviation of the time of taps on carrots.",
    lambda trials: times(trials, how="std"),
)
SCORES.add(
    "rt_cv",
    "SD over mean time",
    "Standard deviation of the time of taps on carrots, divided by its mean.",
    lambda trials: times(trials, how="std") / times(trials),
)
