"""The flanker task's features."""

from analysis.battery.scoring import Scores, per_person, time_cost, times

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
    lambda t: per_person(t, "correct", trial_type="congruent") - per_person(t, "correct", trial_type="incongruent"),
)
