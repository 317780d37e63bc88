"""The Tower of London's features."""

import pandas as pd

from analysis.battery.scoring import Scores, per_person, times


def _with_excess(trials: pd.DataFrame) -> pd.DataFrame:
    excess = trials["moves"] - trials["optimum"]
    return trials.assign(excess=excess, perfect=(excess == 0).astype(float))


SCORES = Scores("Tower of London", numbers=("moves", "optimum"), prepare=_with_excess)
SCORES.add(
    "excess_moves",
    "Moves beyond the optimum",
    "Mean moves beyond the fewest possible. An unsolved problem counts with the limit on moves.",
    lambda trials: per_person(trials, "excess"),
)
SCORES.add(
    "perfect_share",
    "Solved in the fewest moves",
    "Share of problems solved in the fewest moves possible.",
    lambda trials: per_person(trials, "perfect"),
)
SCORES.add(
    "planning_ms",
    "Planning time (ms)",
    "Median time from seeing a problem to first picking up a disc.",
    lambda trials: times(trials, "rt_ms", "median"),
)
