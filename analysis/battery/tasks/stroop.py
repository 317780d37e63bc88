"""The emotional Stroop task's features."""

from analysis.battery.scoring import Scores, per_person, time_cost, times

SCORES = Scores("Emotional Stroop", speeded=True)
SCORES.add(
    "accuracy",
    "Accuracy",
    "Share of colours named rightly. No answer in time is wrong.",
    lambda trials: per_person(trials, "correct"),
)
SCORES.add(
    "rt_ms", "Neutral time (ms)", "Mean time on neutral words.", lambda trials: times(trials, trial_type="neutral")
)
SCORES.add(
    "colour_interference_ms",
    "Colour interference (ms)",
    "Mean time on colour words in another colour's ink, minus that on colour words in their own.",
    time_cost("incongruent", "congruent"),
)
for _kind, _words in [
    ("incongruent", "colour words in another colour's ink"),
    ("positive", "positive words"),
    ("drug", "drug-related words"),
]:
    SCORES.add(
        f"{_kind}_interference_ms",
        f"{_kind.capitalize()} over neutral (ms)",
        f"Mean time on {_words}, minus that on neutral words.",
        time_cost(_kind, "neutral"),
    )
