"""Which trials were not played as they were meant to be. Older exports lack `attempt` and `interrupted`."""

import pandas as pd

from analysis.battery import MOST_MISSES

UNDISTURBED = {"attempt": 1, "interrupted": 0}


def with_marks(trials: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that an older export lacks, and mark each absence as `interrupted`."""
    trials = trials.assign(**{name: value for name, value in UNDISTURBED.items() if name not in trials})
    return trials.assign(interrupted=trials["interrupted"].mask(is_absent(trials), 1))


def is_absent(trials: pd.DataFrame) -> pd.Series:
    """Whether each trial lies in a stretch without any press, in which the player missed enough to stop the game."""
    part = ["participant", "task", "practice"]
    ordered = trials[[*part, "trial", "rt_ms", "correct"]].reset_index(drop=True).sort_values([*part, "trial"])
    is_silent = ordered["rt_ms"].isna()
    begins_part = ordered[part].ne(ordered[part].shift()).any(axis=1)
    stretch = (begins_part | ~is_silent).cumsum()
    misses = (is_silent & (ordered["correct"] == 0)).groupby(stretch).transform("sum")
    return (is_silent & (misses >= MOST_MISSES)).sort_index().set_axis(trials.index)


def is_replayed(trials: pd.DataFrame) -> pd.Series:
    return (trials["attempt"] > 1) | (trials["resumed"] == 1)


def is_disturbed(trials: pd.DataFrame) -> pd.Series:
    return is_replayed(trials) | (trials["hidden"] == 1) | (trials["interrupted"] == 1)
