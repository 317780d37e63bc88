"""Who answered what, in which order, and which rows stand."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.errors import InputError, option
from analysis.imports.sources import Columns as Columns
from analysis.imports.sources import Sources
from analysis.tables import Table, quoted

ONE_CONDITION = "people"
ONE_BLOCK = "1"
MAX_LEVELS = 100  # of conditions, of phases, and of groups
PERSON = ["participant", "condition"]
TRIAL = [*PERSON, "phase", "case"]
STANDS = -1  # in place of the number of a reason for setting a row aside
REPEAT = "a repeat of the person's earlier answer to the case"


def refuse_shared_columns(sources: Sources, columns: Columns) -> None:
    roles: dict[str, str] = {}
    for role in ("participant", "case", "answer", "first_answer", "outcome"):
        name = getattr(columns, role)
        if not name or name not in sources:
            continue
        header = sources.field(name).header
        if header in roles:
            both = f"{option(roles[header])} and {option(role)}"
            raise InputError(f"{both} both name {quoted(header)}. Give each its own column.")
        roles[header] = role


def read_rows(sources: Sources, columns: Columns) -> pd.DataFrame:
    """Where each answer belongs, with NaN where a cell is missing."""
    rows = pd.DataFrame(
        {
            "participant": sources.participant,
            "case": sources.case,
            "condition": _levels(sources, columns.condition, "condition") if columns.condition else ONE_CONDITION,
            "phase": _levels(sources, columns.phase, "phase") if columns.phase else "",
            "block": sources.field(columns.block).read(Table.categories) if columns.block else ONE_BLOCK,
            "group": _levels(sources, columns.group, "group") if columns.group else None,
            "position": sources.field(columns.position).read(Table.numbers) if columns.position else np.nan,
            "line": np.asarray(sources.table.lines)[sources.rows],
            **_qualtrics_states(sources),
        }
    )
    rows = rows.astype(dict.fromkeys([*TRIAL, "block", "group"], "category"))
    if rows["condition"].hasnans:
        own = rows.groupby("participant", observed=True)["condition"]
        only = own.transform("first").where(own.transform("nunique") == 1)
        rows["condition"] = rows["condition"].fillna(only)
    return rows


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort by position, where there is one, and number each person's trials.

    Positions may restart in each phase or block, and then those keep the order of the file. The rows gain a number
    for each `person`, who is a participant in one condition, and for each `trial`.
    """
    positioned = rows["position"].notna()
    rows = rows.assign(person=_numbered(rows, PERSON), trial=_numbered(rows, TRIAL))
    if positioned.any():
        placed = rows.loc[positioned & rows["block"].notna(), ["person", "phase", "block", "position"]]
        shared = placed[placed.duplicated(["person", "position"], keep=False)]
        restarts = shared.drop_duplicates().duplicated(["person", "position"]).any()
        sitting = _numbered(rows, ["person", "phase", "block"]) if restarts else rows["person"]
        rows = rows.take(np.lexsort([rows["position"], sitting]))
    number = (~rows["trial"].duplicated()).groupby(rows["person"]).cumsum()
    position = number.groupby(rows["trial"]).transform("first")
    if positioned.any():
        position = position.where(rows["position"].notna())
    return rows.assign(position=position)


def _numbered(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Number each combination of `keys`, in order of appearance."""
    return rows.groupby(keys, sort=False, observed=True, dropna=False).ngroup()


def set_aside(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split ordered rows into those that stand and the others, each with its `reason` and any `kept_line`."""
    gaps = {
        "a preview or test in Qualtrics": rows["preview"],
        "no participant": rows["participant"].isna(),
        "no case": rows["case"].isna(),
        "no answer": rows["answer"].isna() & rows["first_answer"].isna(),
        "no condition": rows["condition"].isna(),
        "no phase": rows["phase"].isna(),
        "no outcome in any row of the case": rows["outcome"].isna(),
    }
    reasons = [*gaps, REPEAT]
    reason = pd.Series(np.select(list(gaps.values()), range(len(gaps)), STANDS), index=rows.index)
    whole = rows.loc[reason == STANDS, ["trial", "line"]]
    kept_lines = whole.groupby("trial")["line"].transform("first")[whole["trial"].duplicated()]
    reason[kept_lines.index] = reasons.index(REPEAT)
    others = rows.loc[reason != STANDS, ["line"]]
    others["reason"] = reason[others.index].map(dict(enumerate(reasons)))
    others["kept_line"] = kept_lines.astype("Int64").reindex(others.index)
    return rows[reason == STANDS], others.sort_values("line")


def lookalikes(rows: pd.DataFrame) -> Iterator[str]:
    """Ids stay as they are written, so say where two may be one."""
    for column in ("participant", "case"):
        ids = pd.Series(rows[column].cat.categories, dtype="str")
        keys = ids.str.casefold().str.replace(r"[.,]0$", "", regex=True)
        again = keys[keys.duplicated()]
        if len(again):
            pair = " and ".join(map(quoted, ids[keys == again.iloc[0]][:2]))
            yield f"Some {column} ids look alike, such as {pair}, and were kept apart. If they are one, respell them."


def _levels(sources: Sources, name: str, role: str) -> pd.Series:
    field = sources.field(name)
    values = field.read(Table.groups)
    if values.nunique() > MAX_LEVELS:
        raise InputError(
            f"{field.table.name}: {quoted(name)} has {values.nunique():,} different values, and {option(role)} takes "
            f"up to {MAX_LEVELS}. Check that it is the right column."
        )
    return values


def _qualtrics_states(sources: Sources) -> dict[str, pd.Series | bool]:
    """A raw Qualtrics export also holds the researcher's own previews, and people who did not finish."""
    states: dict[str, pd.Series | bool] = {"preview": False, "unfinished": False}
    if "ResponseId" not in sources.table:
        return states
    if "DistributionChannel" in sources.table:
        states["preview"] = sources.field("DistributionChannel").read(Table.text).str.lower().isin(["preview", "test"])
    if "Finished" in sources.table:
        states["unfinished"] = sources.field("Finished").read(Table.binary) == 0
    return states
