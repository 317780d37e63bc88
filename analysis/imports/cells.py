"""Columns that an import cannot do without. Each check names the first cell that fails it."""

from collections.abc import Mapping

import pandas as pd

from analysis.tables import Table


def require(table: Table, name: str, good: pd.Series, problem: str) -> None:
    if not good.all():
        raise table.fault(int(good.argmin()), name, problem)


def keys(table: Table, name: str) -> pd.Series:
    """Text that identifies each row."""
    values = table.text(name)
    require(table, name, values != "", "is empty. Give the row its id, or delete it.")
    require(table, name, ~values.duplicated(), "is also in an earlier row. Keep one of the two.")
    return values


def whole_numbers(table: Table, name: str, low: int, high: int) -> pd.Series:
    values = table.numbers(name)
    good = values.between(low, high) & (values % 1 == 0)
    require(table, name, good, f"is out of range. Use a whole number from {low} to {high}.")
    return values.astype(int)


def decoded(table: Table, name: str, words: Mapping[int, str]) -> pd.Series:
    """The words that a column's codes, which run without a gap, stand for."""
    return whole_numbers(table, name, min(words), max(words)).map(words)
