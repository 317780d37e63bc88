"""Turn raw trials into one row of features for each person."""

from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.battery.disturbances import UNDISTURBED, is_disturbed, is_replayed, with_marks
from analysis.battery.scoring import with_clean_times
from analysis.battery.tasks import TASKS

NUMBERS = ("trial", "scheduled", "practice", "hidden", "resumed", "correct", "rt_ms")
LABELS = ("participant", "trial_type", "stimulus", "response")


def feature_meanings(tasks: Iterable[str]) -> dict[str, str]:
    """Each feature's column, and what it means."""
    return {
        f"{task}_{name}": f"{TASKS[task].title}: {feature.meaning[0].lower()}{feature.meaning[1:]}"
        for task in tasks
        for name, feature in TASKS[task].features.items()
    }


def tasks_in(trials: pd.DataFrame) -> list[str]:
    return list(trials["task"].unique())


def features(trials: pd.DataFrame, *, tasks: Sequence[str] | None = None) -> pd.DataFrame:
    """`participant`, and a column for each feature, from the export's table of trials. NaN is a missing score."""
    people = pd.Index(trials["participant"].unique(), name="participant")
    scored = [score(task, usable_trials(trials, task)).reindex(people) for task in tasks or tasks_in(trials)]
    return pd.concat([pd.DataFrame(index=people), *scored], axis=1).reset_index()


def usable_trials(trials: pd.DataFrame, task: str) -> pd.DataFrame:
    """One task's scored trials, for those who played them all and had at least half of them undisturbed.

    A replayed trial is left out whole, as is any disturbed trial of a speeded task. Any other loses only its time.
    """
    scores = TASKS[task]
    numbers = [*NUMBERS, *UNDISTURBED, *scores.numbers]
    rows = with_marks(trials[(trials["task"] == task) & (trials["practice"] == 0)])[[*LABELS, *numbers]]
    rows = rows.fillna({"trial_type": ""})
    rows = rows.astype(dict.fromkeys(numbers, float) | dict.fromkeys(LABELS, "category"))
    rows = scores.prepare(rows.sort_values(["participant", "trial"], ignore_index=True))
    undisturbed = ~is_disturbed(rows)
    by_person = undisturbed.groupby(rows["participant"], observed=True)
    played_all = by_person.transform("count") == rows["scheduled"]
    usable = played_all & (by_person.transform("mean") >= 0.5)
    if scores.speeded:
        return with_clean_times(rows[usable & undisturbed])
    return rows.assign(rt_ms=rows["rt_ms"].where(undisturbed))[usable & ~is_replayed(rows)]


def score(task: str, usable: pd.DataFrame) -> pd.DataFrame:
    """One task's features from any of its usable trials, indexed by participant."""
    columns = {f"{task}_{name}": feature.score(usable) for name, feature in TASKS[task].features.items()}
    return pd.DataFrame(columns, dtype=float)
