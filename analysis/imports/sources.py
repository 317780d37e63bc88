"""The user's tables, seen as one with a row for each answer.

The table of answers may be long or wide, and tables of cases and of people may be joined to it. A column is read in
the table that holds it, so that an error names its own file and line, and is then spread over the answers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import TypeVar

import numpy as np
import pandas as pd

from analysis.errors import InputError, option, suggest
from analysis.imports.cells import ids, require
from analysis.tables import Table, quoted

Values = TypeVar("Values", pd.Series, pd.DataFrame)
NAMES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which column holds what. An empty name is one that was not given."""

    participant: str = ""
    case: str = ""
    answer: str = ""
    outcome: str = ""
    first_answer: str | None = None
    advice: str | None = None
    condition: str | None = None
    phase: str | None = None
    block: str | None = None
    group: str | None = None
    position: str | None = None
    scores: Sequence[str] = ()

    def names(self) -> list[str]:
        """Every name that was given."""
        single = [getattr(self, field.name) for field in fields(self) if field.name != "scores"]
        return [name for name in (*single, *self.scores) if name]


@dataclass(frozen=True, eq=False)
class Field:
    """A column, and for each answer the row of `table` that speaks for it, or -1 if none does."""

    table: Table
    header: str
    rows: np.ndarray

    def spread(self, values: Values) -> Values:
        """From a value for each row of the table to a value for each answer."""
        return values.reindex(self.rows).reset_index(drop=True)

    def read(self, reader: Callable[[Table, str], pd.Series]) -> pd.Series:
        return self.spread(reader(self.table, self.header))


class Sources:
    """`participant` and `case` hold each answer's ids, and `rows` its row in the table of answers."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = np.arange(len(table))
        self.participant = pd.Series(dtype="str")
        self.case = pd.Series(dtype="str")
        self.joined: dict[str, Field] = {}  # the id column of the table of cases or people, under its role
        self.stacks: dict[str, Field] = {}  # in a wide table, the columns that a pattern names, end to end
        self.stacked_headers: list[str] = []
        self.readings: list[str] = []
        self.notes: list[str] = []

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tables(self) -> list[Table]:
        return [self.table, *(key.table for key in self.joined.values())]

    def __contains__(self, name: str) -> bool:
        return name in self.stacks or any(name in table for table in self.tables)

    def field(self, name: str) -> Field:
        """Find a column in the table of answers, or else in that of cases, or else in that of people."""
        if name in self.stacks:
            return self.stacks[name]
        if name in self.table or not self.joined:
            return Field(self.table, self.table.find(name), self.rows)
        for key in self.joined.values():
            if name in key.table:
                return Field(key.table, key.table.find(name), key.rows)
        names = " or ".join(table.name for table in self.tables)
        known = [header for table in self.tables for header in table.columns]
        raise InputError(f"There is no column {quoted(name)} in {names}. {suggest(name, known)}")

    def missing_notes(self) -> list[str]:
        """What was read as missing, in the columns that have been read."""
        return [note for table in self.tables for note in table.notes]

    def join(self, role: str, table: Table, name: str) -> None:
        """Join a table with a row for each "case" or "participant"."""
        own = getattr(self, role)
        header = id_column(table, name, own.dropna().unique())
        keys = plain_ids(ids(table, header))
        repeats = keys.notna() & keys.duplicated()
        require(table, header, ~repeats, f"is also in an earlier row. Keep one for each {role}.")
        known = keys.dropna()
        rows = plain_ids(own).map(pd.Series(known.index, index=known)).fillna(-1).astype(int).to_numpy()
        unmatched = list(own[rows < 0].dropna().unique())
        if (rows < 0).all():
            raise InputError(
                f"No {role} is in the column {quoted(header)} of {table.name}. The answers have {some(unmatched)}, "
                f"and that column has {some(list(known))}. Give the ids the same heading and spelling in both."
            )
        self.joined[role] = Field(table, header, rows)
        self.readings.append(f"Each {role} is looked up in {quoted(header)} of {file_name(table)}.")
        if unmatched:
            example = f", such as {some(unmatched)}" if role == "case" else ""  # the others may be worker ids
            self.notes.append(f"Each {role} needs a row in {file_name(table)}. {len(unmatched):,} have none{example}.")


def id_column(table: Table, name: str, wanted: Sequence[str]) -> str:
    """The column `name` of a second table or, if it has none, the one that holds the most of the `wanted` ids."""
    if name and name in table:
        return table.find(name)
    found = {header: listed_count(table, header, wanted) for header in table.columns}
    most = max(found.values())
    best = [header for header in found if found[header] == most]
    if most and len(best) > 1:
        raise InputError(
            f"{table.name}: the ids could be in any of {some(best)}. Give the right column the heading that "
            f"{option('case')} or {option('participant')} names."
        )
    return best[0]


def listed_count(table: Table, header: str, wanted: Sequence[str]) -> int:
    """How many of the `wanted` ids a column holds."""
    return int(plain_ids(pd.Series(wanted, dtype="str")).isin(plain_ids(table.text(header))).sum())


def plain_ids(values: pd.Series) -> pd.Series:
    """Two programs may have saved the same id as 12 and as 12.0."""
    return values.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)


def long_sources(table: Table, *, participant: str, case: str) -> Sources:
    sources = Sources(table)
    sources.participant = ids(table, participant)
    sources.case = ids(table, case)
    return sources


def matching(headers: Sequence[str], pattern: str) -> list[str]:
    """The headers that are the pattern, or fit it, in any letter case.

    >>> matching(["R1", "r2", "race"], "r[0-9]*")
    ['R1', 'r2']
    """
    pattern = pattern.strip().casefold()
    return [header for header in headers if header.casefold() == pattern or fnmatchcase(header.casefold(), pattern)]


def some(names: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, names[:NAMES_SHOWN]))
    return f"{shown}, ..." if len(names) > NAMES_SHOWN else shown


def file_name(table: Table) -> str:
    """Notes go into the export, which must not carry the user's folder names."""
    return PurePath(table.name).name
