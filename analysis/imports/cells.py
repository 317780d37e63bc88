"""Columns that an import cannot do without. Each check names the first cell that fails it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.export.format import as_text
from analysis.export.writer import DataTable
from analysis.tables import MISSING, Table

ROUNDED_ID = re.compile(r"\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)")  # as Excel shows and saves it, merging different ids


def require(table: Table, name: str, good: pd.Series, problem: str) -> None:
    if not good.all():
        raise table.fault(int(good.argmin()), name, problem)


def keys(table: Table, name: str) -> pd.Series:
    """Text that identifies each row."""
    values = table.text(name)
    require(table, name, values != "", "is empty. Give the row its id, or delete it.")
    require(table, name, ~values.duplicated(), "is also in an earlier row. Keep one of the two.")
    return values


def ids(table: Table, name: str) -> pd.Series:
    """Ids as they are written, and NaN where there is none."""
    values = table.text(name)
    rounded = [value for value in values.unique().tolist() if ROUNDED_ID.fullmatch(value)]
    if rounded:
        problem = "is a long id that a spreadsheet has rounded. Save the original again, with this column as text."
        require(table, name, values != rounded[0], problem)
    return values.mask(values.isin(MISSING))


def whole_numbers(table: Table, name: str, low: int, high: int) -> pd.Series:
    values = table.numbers(name)
    good = values.between(low, high) & (values % 1 == 0)
    require(table, name, good, f"is out of range. Use a whole number from {low} to {high}.")
    return values.astype(int)


def decoded(table: Table, name: str, words: Mapping[int, str]) -> pd.Series:
    """The words that a column's codes, which run without a gap, stand for."""
    return whole_numbers(table, name, min(words), max(words)).map(words)


def data_table(name: str, columns: Mapping[str, str], frame: pd.DataFrame) -> DataTable:
    """Lay a frame out for the export. Columns that it lacks are empty, and whole numbers have no decimal point."""
    cells = [_cells(column) for _, column in frame.reindex(columns=list(columns)).items()]
    return DataTable(name, columns, zip(*cells, strict=True), guarded=True)


def _cells(column: pd.Series) -> list[object]:
    """Each distinct value is spelt once. A missing one has the code -1, and so takes the last spelling."""
    if column.dtype == np.int64:
        return column.tolist()
    codes, values = pd.factorize(column)
    spellings = [as_text(each) if isinstance(each, str) else repr(each).removesuffix(".0") for each in values.tolist()]
    return np.array([*spellings, ""], dtype=object)[codes].tolist()
