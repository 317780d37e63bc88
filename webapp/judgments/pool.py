"""A study's table of cases, with its lookup table joined and the unwanted rows left out."""

import json
import re
from collections.abc import Callable

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table, read_tables
from analysis.tables.grid import check_bytes
from webapp.judgments.cells import as_shown
from webapp.judgments.spec import Cases
from webapp.studyfile.assets import Assets

Reading = Callable[[Table, str], pd.Series]


class Pool:
    """Every Series here is indexed by row of the table, and holds the rows that were not left out."""

    def __init__(self, spec: Cases, assets: Assets) -> None:
        contents = {}
        for name in [spec.table, spec.lookup.table] if spec.lookup else [spec.table]:
            check_bytes(assets.describe(name), assets.size(name) or 0)
            contents[assets.describe(name)] = assets.read(name)
        # Rows that are left out may hold any code, so `refuse_codes` is the guard here.
        tables = read_tables(contents, encoding=spec.encoding, missing=spec.missing, trusted=True, spelling=_as_key)
        self.table = tables[assets.describe(spec.table)]
        self.rows = pd.RangeIndex(len(self.table)).to_series()
        self._lookup = tables[assets.describe(spec.lookup.table)] if spec.lookup else None
        if spec.lookup and self._lookup is not None:
            keys = _folded(self._lookup.text(spec.lookup.on))
            if keys.duplicated().any():
                raise self._lookup.fault(
                    keys.duplicated().idxmax(), spec.lookup.on, "is repeated. Keep one row for it."
                )
            self._lookup_rows = _folded(self.table.text(spec.lookup.on)).map(pd.Series(keys.index, index=keys))

    @property
    def columns(self) -> list[str]:
        return self.table.columns + (self._lookup.columns if self._lookup is not None else [])

    def __contains__(self, name: str) -> bool:
        name = self._header(name)
        return name in self.table or (self._lookup is not None and name in self._lookup)

    def _header(self, name: str) -> str:
        """The header that a template's spelling stands for, such as "Age (years)" for age_years."""
        matches = [column for column in self.columns if self.variable(column).casefold() == name.casefold()]
        return matches[0] if len(matches) == 1 else name

    def column(self, name: str, reading: Reading = Table.text, *, every_row: bool = False) -> pd.Series:
        name = self._header(name)
        if name not in self.table and self._lookup is not None and name in self._lookup:
            whole = reading(self._lookup, name).reindex(self._lookup_rows).reset_index(drop=True)
        else:
            whole = reading(self.table, name)
        return whole if every_row else whole.loc[self.rows]

    def complete(self, name: str, reading: Reading = Table.text) -> pd.Series:
        """A column that may have no empty cell."""
        values = self.column(name, reading)
        empty = values.isna() | (values == "")
        if empty.any():
            where = self.places(values.index[empty].tolist())
            raise InputError(f'{where}: "{name}" is empty. Fill it in, or add the rows to cases.leave_out.')
        return values

    def refuse_codes(self, name: str, values: pd.Series) -> None:
        header = str(self.column(name).name)
        codes = self.table.codes.suspects(header, values)
        if codes:
            coded = values[values.isin(codes)]
            problem = self.table.codes.problem(header, codes)
            raise InputError(f'{self.places(coded.index.tolist())}: {coded.iloc[0]:g} in "{name}" {problem}')

    def ids(self, name: str | None) -> pd.Series:
        """Without a column of ids, the cases are numbered by row."""
        if name is None:
            return (self.rows + 1).astype(str)
        ids = self.complete(name)
        if ids.duplicated().any():
            raise self.table.fault(ids.duplicated().idxmax(), name, "is repeated. Give each case an id of its own.")
        return ids

    def shown(self, name: str, *, every_row: bool = False) -> pd.Series:
        """A column as a vignette gets it: numbers where it is numeric, else text, and None where it is empty."""
        values = self.column(name, Table.values, every_row=every_row)
        places, distinct = values.factorize(use_na_sentinel=False)
        shown = pd.Series(map(as_shown, distinct), dtype=object)
        return shown.take(places).set_axis(values.index)

    def leave_out(self, name: str, unwanted: list[str | int | float]) -> None:
        kept = self.rows
        as_written = _folded(self.column(name, every_row=True).fillna(""))
        as_read = _folded(self.shown(name, every_row=True).map(lambda value: "" if value is None else str(value)))
        gone = _folded(pd.Series([str(value) for value in unwanted], dtype="str"))
        self.rows = kept[~(as_written.isin(gone) | as_read.isin(gone))[kept]]
        absent = sorted(set(gone) - set(as_written) - set(as_read) - {""})
        if absent:
            raise InputError(f'No row has "{absent[0]}" there. {suggest(absent[0], sorted(set(as_written)))}')
        if self.rows.empty:
            self.rows = kept
            raise InputError("This leaves no case at all. Leave out fewer values.")

    def same_column(self, one: str, other: str) -> bool:
        return one in self and other in self and self.column(one).name == self.column(other).name

    @staticmethod
    def variable(column: str) -> str:
        """A column's name as a template spells it."""
        name = re.sub(r"\W+", "_", column).strip("_")
        return f"_{name}" if name[:1].isdigit() else name

    def places(self, rows: list[int]) -> str:
        lines = sorted(self.table.lines[rows].tolist())
        more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
        unit = self.table.line_name(0).split()[0]
        if len(lines) > 1:
            unit += "s"
        return f"{self.table.name}, {unit} {', '.join(map(str, lines[:5]))}{more}"


def _as_key(name: str, value: object) -> str:
    """Name an option of the reader as the study file has it."""
    return f"cases.{name}" if value is None else f"cases.{name} = {json.dumps(value, ensure_ascii=False)}"


def _folded(values: pd.Series) -> pd.Series:
    return values.map({value: " ".join(value.casefold().split()) for value in values.unique()})
