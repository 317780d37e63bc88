"""The features of reading the eyes."""

from analysis.battery.scoring import Scores, per_person, times

SCORES = Scores("Reading the eyes", paired_by="stimulus")
SCORES.add(
    "errors",
    "Errors",
    "Number of wrong answers.",
    lambda trials: per_person(trials, "correct", "count") - per_person(trials, "correct", "sum"),
)
SCORES.add("rt_ms", "Time (ms)", "Median time of all answers.", lambda trials: times(trials, "rt_ms", "median"))
