"""Read a battery's export folder."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.battery.disturbances import UNDISTURBED, with_marks
from analysis.battery.features import LABELS, NUMBERS
from analysis.battery.tasks import TASKS
from analysis.errors import InputError
from analysis.export.format import Settings, table_file
from analysis.export.reader import RESAVED, open_table, read_settings
from analysis.tables import Table

_FLAGS = ("practice", "hidden", "resumed", "interrupted", "correct")
_MAY_BE_EMPTY = ("correct", "rt_ms")


@dataclass(frozen=True, kw_only=True)
class BatteryExport:
    """`participants` has `participant`, `status` and `exclusion`. `trials` has the columns that features need."""

    settings: Settings
    participants: pd.DataFrame
    trials: pd.DataFrame


def read_battery(folder: Path) -> BatteryExport:
    settings = read_settings(folder)
    if settings.kind != "battery":
        raise InputError(f"{folder} holds a study of {settings.kind}. Give the export of a battery.")
    table = open_table(folder, "participants")
    people = pd.DataFrame({name: _labels(table, name) for name in ("participant", "status", "exclusion")})
    return BatteryExport(settings=settings, participants=people, trials=_trials(open_table(folder, "trials"), people))


def _labels(table: Table, name: str) -> pd.Series:
    return table.text(name).str.lower().replace("na", "")  # R saves an empty cell as NA


def _trials(table: Table, people: pd.DataFrame) -> pd.DataFrame:
    trials = pd.DataFrame({name: _labels(table, name).astype("category") for name in ("task", "input", *LABELS)})
    trials["practice_outcome"] = _labels(table, "practice_outcome") if "practice_outcome" in table else ""
    numbers = [*NUMBERS, *(name for name in UNDISTURBED if name in table)]
    for name in numbers:
        trials[name] = table.binary(name) if name in _FLAGS else table.numbers(name)

    def refuse(column: str, wrong: pd.Series, problem: str) -> None:
        if wrong.any():
            raise table.fault(int(wrong.argmax()), column, f"{problem} {RESAVED}")

    refuse("task", ~trials["task"].isin(list(TASKS)), f"is not one of the tasks: {', '.join(TASKS)}.")
    strangers = ~trials["participant"].isin(people["participant"])
    refuse("participant", strangers, f"is not in {table_file('participants')}.")
    for name in numbers:
        if name not in _MAY_BE_EMPTY:
            refuse(name, trials[name].isna(), "is not a value.")
    repeats = trials.duplicated(["participant", "task", "practice", "trial"])
    refuse("trial", repeats, "repeats an earlier row of this participant and task.")
    measures = ["rt_ms", *(name for task in trials["task"].unique() for name in TASKS[task].numbers)]
    for name in measures:
        trials[name] = table.numbers(name)
        # No time or count is negative. A large one, such as 999 ms, is real, since the export writes no codes.
        refuse(name, trials[name] < 0, "looks like a code for a missing value. Leave the cell empty.")
    return with_marks(trials)
