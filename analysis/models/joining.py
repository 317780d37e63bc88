"""Outcomes that arrive later, in a file of their own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, option
from analysis.models.columns import Columns
from analysis.report.words import count
from analysis.tables import Table

SHOWN = 5


class Joined(Table):
    """A table whose `added` columns come from a later one. Each file reads its own cells, and owns their faults."""

    def __init__(self, first: Table, later: Table, added: list[str], matches: NDArray[np.intp]) -> None:
        self.name = first.name
        self.lines = first.lines
        self.columns = [*first.columns, *(name for name in added if name not in first)]
        self._first = first
        self._later = later
        self._added = added
        self._matches = matches

    def __contains__(self, name: str) -> bool:
        return name in self._first or self._is_added(name)

    def find(self, name: str) -> str:
        return (self._later if self._is_added(name) and name not in self._first else self._first).find(name)

    def line_name(self, row: int) -> str:
        return self._first.line_name(row)

    def fault(self, row: int, name: str, problem: str) -> InputError:
        if self._is_added(name) and self._matches[row] >= 0:
            return self._later.fault(self._matches[row], name, problem)
        return self._first.fault(row, name, problem)

    def text(self, name: str) -> pd.Series:
        return self._read("text", name).fillna("")

    def numbers(self, name: str, **options: Any) -> pd.Series:
        return self._read("numbers", name, **options)

    def binary(self, name: str, **options: Any) -> pd.Series:
        return self._read("binary", name, **options)

    def ids(self, name: str) -> pd.Series:
        return self._read("ids", name)

    def groups(self, name: str) -> pd.Series:
        return self._read("groups", name)

    def refuse_codes(self, name: str, numbers: pd.Series, **options: Any) -> None:
        owner = self._later if self._is_added(name) else self._first
        owner.refuse_codes(name, numbers, **options)

    @property
    def notes(self) -> list[str]:
        return [*self._first.notes, *self._later.notes]

    def categories(self, name: str) -> pd.Series:
        return self._read("categories", name)

    def values(self, name: str) -> pd.Series:
        return self._read("values", name)

    def _is_added(self, name: str) -> bool:
        return name in self._later and self._later.find(name) in self._added

    def _read(self, method: str, name: str, **options: Any) -> pd.Series:
        if not self._is_added(name):
            return getattr(self._first, method)(name, **options)
        later = getattr(self._later, method)(name, **options).reindex(self._matches).reset_index(drop=True)
        return later.fillna(getattr(self._first, method)(name, **options)) if name in self._first else later


def join(first: Table, later: Table, columns: Columns) -> tuple[Table, Columns, pd.DataFrame, list[str]]:
    """Take the outcome and its time from `later`, and a group or baseline that `first` lacks, matching rows on the id.

    Also gives the ids that match nothing, and notes on them. No other column of `later` is read, so none can leak.
    """
    if not columns.id:
        raise InputError(
            f"{option('join')} needs {option('id')}. Name the column that identifies a person in both files."
        )
    added = [later.find(name) for name in columns.outcomes]
    if columns.time and columns.time in later:
        added.append(later.find(columns.time))
    added += [later.find(name) for name in (columns.group, columns.baseline) if name and name not in first]
    ours, theirs = _keys(first.ids(columns.id), later.ids(columns.id))
    matches = ours.map(_row_of_each(theirs, later, columns.id, added)).fillna(-1).to_numpy(dtype=np.intp)
    if (matches < 0).all():
        examples = f'"{first.text(columns.id)[0]}" in one and "{later.text(columns.id)[0]}" in the other'
        raise InputError(
            f"{first.name} and {later.name} share no id. They start with {examples}. Check {option('id')}."
        )

    unmatched = []
    notes = []
    for table, other, lone in ((first, later, ours.notna() & (matches < 0)), (later, first, ~theirs.isin(ours))):
        ids = table.text(columns.id)[lone].unique().tolist()
        if ids:
            unmatched += [(each, table.name) for each in ids]
            shown = ", ".join(ids[:SHOWN])
            if len(ids) > SHOWN:
                shown += " and more, listed in unmatched.csv"
            notes.append(f"In {table.name} but not in {other.name}: {count(len(ids), 'id')} ({shown}).")
    both = [name for name in added if name in first]
    if both:
        notes.append(f'"{both[0]}" is in both files. Where {later.name} has a value, that one is used.')
    joined = Joined(first, later, added, matches)
    columns = replace(columns, outcomes=[joined.find(name) for name in columns.outcomes])
    return joined, columns, pd.DataFrame(unmatched, columns=["id", "only_in"]), notes


def _row_of_each(keys: pd.Series, later: Table, id_column: str, added: list[str]) -> pd.Series:
    """Each id's row in the later table. An id may repeat only with the same values."""
    if keys.isna().any():
        raise later.fault(int(keys.isna().argmax()), id_column, "is not an id. Give the row one, or delete it.")
    values = [later.categories(name) for name in added]
    versions = pd.concat([keys, *values], axis="columns", ignore_index=True).drop_duplicates()
    clashes = versions[0].duplicated()
    if clashes.any():
        raise later.fault(clashes.idxmax(), id_column, "is also in an earlier row, which differs. Keep one of them.")
    return pd.Series(versions.index, index=versions[0])


def _keys(*sides: pd.Series) -> list[pd.Series]:
    """Ids in any letter case. A spreadsheet turns 007 into 7 or 7.0, so those match too, unless that merges two ids."""
    folded = [side.str.normalize("NFKC").str.casefold() for side in sides]
    plain = [side.str.replace(r"^0*(\d+?)(?:[.,]0)?$", r"\1", regex=True) for side in folded]
    if any(after.nunique() < before.nunique() for after, before in zip(plain, folded, strict=True)):
        return folded
    return plain
