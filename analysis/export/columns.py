"""Read the columns of an export's tables, also after a spreadsheet or R has saved them again."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from analysis.export.format import GUARD, YES_OR_NO, as_text
from analysis.tables import Table, category_key

Reader = Callable[[Table, str], pd.Series]


def text(table: Table, name: str) -> pd.Series:
    values = table.text(name)
    if values.str.startswith(GUARD).any():
        return values.str.removeprefix(GUARD)
    return values


def label(table: Table, name: str) -> pd.Series:
    """Text in which NA, as R saves an empty cell, is empty."""
    return text(table, name).replace("NA", "")


def read_frame(table: Table, readers: Mapping[str, Reader]) -> pd.DataFrame:
    """The columns that have a reader, and then every other column as text."""
    columns = {name: read(table, as_text(name)) for name, read in readers.items()}
    known = {table.find(as_text(name)) for name in readers}
    others = {header.removeprefix(GUARD): text(table, header) for header in table.columns if header not in known}
    return pd.DataFrame(columns | others)


def answer_reader(types: Collection[str], options: list[str], is_choice: pd.Series | bool = True) -> Reader:
    """The reader of a column that holds answers, outcomes or advice of these types.

    In the rows that `is_choice` marks, an option is read as its place in `options`, which gains any new ones.
    """
    if "choice" in types:
        return partial(_numbers_and_options, options=options, is_choice=is_choice)
    if set(types) <= set(YES_OR_NO):
        return Table.binary
    return Table.numbers


def _numbers_and_options(table: Table, name: str, *, options: list[str], is_choice: pd.Series | bool) -> pd.Series:
    cells = text(table, name)
    chosen = (cells != "") & is_choice
    if "NA" not in options:
        chosen &= cells != "NA"
    known = set(options)
    options.extend(value for value in cells[chosen].unique() if value not in known)
    others = cells.mask(chosen | cells.isin(["", "NA"]))
    numbers = pd.to_numeric(others.str.replace(",", "."), errors="coerce").astype(float)
    refuse(table, others.notna() & ~np.isfinite(numbers), name, "is not a number, and this trial is not a choice.")
    return numbers.mask(chosen, pd.Index(options).get_indexer(cells))


def respelt(values: pd.Series, known: Collection[str]) -> pd.Series:
    """Spell each value as it is known, where it differs only in case, in spaces, or as 1.0 does from 1."""

    def key(name: str) -> str:
        return category_key(" ".join(name.split())).removesuffix(".0")

    spellings = {key(name): name for name in known}
    strays = [value for value in values.unique() if value not in known and key(value) in spellings]
    if not strays:
        return values
    return values.replace({value: spellings[key(value)] for value in strays})


def refuse(table: Table, wrong: pd.Series, column: str, problem: str) -> None:
    """Name the first row that is `wrong`, if any is."""
    if wrong.any():
        raise table.fault(int(wrong.argmax()), column, problem)
