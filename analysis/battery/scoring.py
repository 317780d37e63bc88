"""What a task's scores are built from. Every Series here is indexed by participant."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
from pandas.api.typing import SeriesGroupBy

from analysis.battery import FEWEST_TIMES

FASTEST_MS = 150
OUTLIER_SDS = 3

Score = Callable[[pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class Feature:
    label: str
    meaning: str
    score: Score


@dataclass
class Scores:
    """One task's features. `prepare` adds columns that depend on the order of trials, before any are left out."""

    title: str
    speeded: bool = False  # if so, a disturbed trial says nothing, and is left out whole
    numbers: tuple[str, ...] = ()  # the task's own columns that its features use
    paired_by: str = "trial_type"  # trials that are alike in this go to opposite halves, for reliability
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda trials: trials
    features: dict[str, Feature] = field(default_factory=dict)

    def add(self, name: str, label: str, meaning: str, score: Score) -> None:
        self.features[name] = Feature(label, meaning, score)


def _grouped(trials: pd.DataFrame, column: str, where: dict[str, object]) -> SeriesGroupBy:
    chosen = trials[[*dict.fromkeys(["participant", column, *where])]]
    for name, wanted in where.items():
        chosen = chosen[chosen[name] == wanted]
    return chosen.groupby("participant", observed=True)[column]


def per_person(trials: pd.DataFrame, column: str, how: str = "mean", **where: object) -> pd.Series:
    """Sum up a column over the trials that have the values in `where`."""
    return _grouped(trials, column, where).agg(how)


def out_of_all(trials: pd.DataFrame, column: str) -> pd.Series:
    """The sum of a column, scaled up to the task's full length, so that a trial that is left out does not lower it."""
    scheduled = per_person(trials, "scheduled", "first")
    return per_person(trials, column, "sum") * scheduled / per_person(trials, column, "count")


def times(trials: pd.DataFrame, column: str = "clean_ms", how: str = "mean", **where: object) -> pd.Series:
    """As `per_person`, but empty for someone who has too few times."""
    by_person = _grouped(trials, column, where)
    return by_person.agg(how).where(by_person.count() >= FEWEST_TIMES)


def time_cost(kind: str, baseline: str) -> Score:
    return lambda trials: times(trials, trial_type=kind) - times(trials, trial_type=baseline)


def with_clean_times(trials: pd.DataFrame) -> pd.DataFrame:
    """Add `clean_ms`: the time of a right response, unless it is too fast or an outlier for its person and type."""
    kept = trials["rt_ms"].where((trials["correct"] == 1) & (trials["rt_ms"] >= FASTEST_MS))
    alike = kept.groupby([trials["participant"], trials["trial_type"]], observed=True)
    is_outlier = (kept - alike.transform("mean")).abs() > OUTLIER_SDS * alike.transform("std")
    return trials.assign(clean_ms=kept.mask(is_outlier))
