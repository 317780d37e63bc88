"""The features of reading the eyes."""

from analysis.battery.scoring import Scores, out_of_all, times

SCORES = Scores("Reading the eyes", paired_by="stimulus")
SCORES.add(
    "errors",
    "Errors",
    "Number of wrong answers.",
    lambda trials: out_of_all(trials.assign(wrong=1 - trials["correct"]), "wrong"),
)
SCORES.add("rt_ms", "Time (ms)", "Median time of all answers.", lambda trials: times(trials, "rt_ms", "median"))
