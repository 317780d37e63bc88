"""The flanker task's features."""

import pandas as pd

from analysis.battery.scoring import Scores, per_person, time_cost, times


def _interference_in_errors(trials: pd.DataFrame) -> pd.Series:
    congruent = per_person(trials, "correct", trial_type="congruent")
    incongruent = per_person(trials, "correct", trial_type="incongruent")
    return congruent - incongruent


SCORES = Scores("Flanker", speeded=True)
SCORES.add(
    "accuracy",
    "Accuracy",
    "Share of trials answered rightly. No answer in time is wrong.",
    lambda trials: per_person(trials, "correct"),
)
SCORES.add("rt_ms", "Time (ms)", "Mean time of right answers.", times)
SCORES.add(
    "interference_ms",
    "Interference (ms)",
    "Mean time on incongruent trials, minus that on congruent trials.",
    time_cost("incongruent", "congruent"),
)
SCORES.add(
    "interference_errors",
    "Interference in errors",
    "Error rate on incongruent trials, minus that on congruent trials.",
    _interference_in_errors,
)
