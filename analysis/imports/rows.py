"""Read a table with one row per answer, and decide which rows stand."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.imports.cells import require
from analysis.tables import Table
from analysis.tables.grid import quoted
from analysis.tables.numbers import MISSING

ONE_CONDITION, ONE_BLOCK = "people", "1"
MAX_LEVELS = 100  # of conditions, and of groups
ROUNDED_ID = re.compile(r"\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)")  # as Excel shows and saves it, merging different ids
REPEAT = "a repeat of the person's earlier answer to the case"
GAPS = {
    "participant": "no participant",
    "case": "no case",
    "answer": "no answer",
    "condition": "no condition",
    "outcome": "no outcome in any row of the case",
}


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which of the file's columns holds what."""

    participant: str
    case: str
    answer: str
    outcome: str
    condition: str | None = None
    block: str | None = None
    group: str | None = None
    position: str | None = None
    scores: Sequence[str] = ()


def read_rows(table: Table, columns: Columns) -> pd.DataFrame:
    """Everything but answers and scores, with NaN where a cell is missing. The index is the table's row."""
    roles: dict[str, str] = {}
    for role in ("participant", "case", "answer", "outcome"):
        header = table.find(getattr(columns, role))
        if roles.setdefault(header, role) != role:
            raise InputError(f"--{roles[header]} and --{role} both name {quoted(header)}. Give each its own column.")
    rows = pd.DataFrame(
        {
            "participant": _ids(table, columns.participant),
            "case": _ids(table, columns.case),
            "condition": _levels(table, columns.condition, "condition") if columns.condition else ONE_CONDITION,
            "block": table.categories(columns.block) if columns.block else ONE_BLOCK,
            "group": _levels(table, columns.group, "group") if columns.group else None,
            "outcome": table.binary(columns.outcome),
            "position": table.numbers(columns.position) if columns.position else np.nan,
            "line": table.lines,
        }
    )
    rows = rows.astype(dict.fromkeys(["participant", "case", "condition", "block", "group"], "category"))
    if rows["condition"].hasnans:
        own = rows.groupby("participant", observed=True)["condition"]
        rows["condition"] = rows["condition"].fillna(own.transform("first").where(own.transform("nunique") == 1))
    return rows


def read_score(table: Table, name: str) -> pd.Series:
    """Numbers, or a tool's own yes and no as 1 and 0."""
    with suppress(InputError):
        return table.binary(name)
    return table.numbers(name, unit="%")


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort by position, where there is one, and number each person's trials. Positions may restart in each block."""
    person = ["participant", "condition"]
    if rows["position"].notna().any():
        trials = rows.dropna(subset=["position", "block"]).drop_duplicates([*person, "position", "block"])
        restarts = trials.duplicated([*person, "position"]).any()
        sitting = rows.groupby([*person, "block"], sort=False, observed=True, dropna=False).ngroup() if restarts else 0
        rows = rows.assign(sitting=sitting).sort_values(["sitting", "position", "line"])
    trial = (~rows.duplicated([*person, "case"])).groupby([rows[key] for key in person], observed=True).cumsum()
    trial = trial.groupby([rows[key] for key in [*person, "case"]], observed=True).transform("first")
    return rows.assign(position=trial.where(rows["position"].notna() | rows["position"].isna().all()))


def set_aside(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split ordered rows into those that stand and the others, each with its `reason` and any `kept_line`."""
    reason = pd.Series(np.select([rows[column].isna() for column in GAPS], list(GAPS.values()), ""), index=rows.index)
    whole = rows[reason == ""]
    first = whole.groupby(["participant", "condition", "case"], observed=True)["line"].transform("first")
    repeats = first[first != whole["line"]]
    reason[repeats.index] = REPEAT
    others = pd.DataFrame({"line": rows["line"], "reason": reason, "kept_line": repeats.astype("Int64")})
    return rows[reason == ""], others[others["reason"] != ""].sort_values("line")


def lookalikes(rows: pd.DataFrame) -> Iterator[str]:
    """Ids stay as they are written, so say where two may be one."""
    for column in ("participant", "case"):
        ids = pd.Series(rows[column].cat.categories, dtype="str")
        keys = ids.str.casefold().str.replace(r"[.,]0$", "", regex=True)
        if (again := keys.duplicated()).any():
            pair = " and ".join(map(quoted, ids[keys == keys[again].iloc[0]][:2]))
            yield f"Some {column} ids look alike, such as {pair}, and were kept apart. If they are one, respell them."


def _ids(table: Table, name: str) -> pd.Series:
    ids = table.text(name)
    if rounded := [value for value in ids.unique() if ROUNDED_ID.fullmatch(value)]:
        problem = "is a long id that a spreadsheet has rounded. Save the original again, with this column as text."
        require(table, name, ids != rounded[0], problem)
    return ids.mask(ids.isin(MISSING))


def _levels(table: Table, name: str, role: str) -> pd.Series:
    values = table.categories(name)
    if (count := values.nunique()) > MAX_LEVELS:
        raise InputError(
            f"{table.name}: {quoted(name)} has {count:,} different values, and --{role} takes up to {MAX_LEVELS}. "
            "Check that it is the right column."
        )
    return values
