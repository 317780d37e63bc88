"""A file's cells before anything is known of headers or types, and the limits on their number."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError

MAX_BYTES = 500_000_000  # of a file, and of a workbook once unpacked
MAX_CELLS = 100_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_SPARSE_CELLS = 5_000_000  # where the file has under one in a hundred of the cells that it spans

Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Column:
    """Text kept as its spellings and, for each row, the index of one, so that a spelling is parsed only once."""

    spellings: NDArray[np.object_]
    codes: Integers

    @classmethod
    def of(cls, cells: NDArray) -> "Column":
        """Take strings, or UTF-8 bytes whose fixed width is a multiple of 8."""
        if cells.dtype == object:
            codes, spellings = pd.factorize(cells)
        else:
            codes, spellings = _factorize_bytes(cells)
        return cls(np.fromiter(map(str.strip, spellings), dtype=object, count=len(spellings)), codes)

    def __getitem__(self, row: int) -> str:
        return self.spellings[self.codes[row]]

    def cells(self) -> NDArray[np.object_]:
        return self.spellings[self.codes]

    def filled(self) -> Flags:
        filled = self.spellings.astype(bool)
        return np.ones(len(self.codes), dtype=bool) if filled.all() else filled[self.codes]

    def take(self, rows: Integers) -> "Column":
        """Keep these rows, given in order, and only the spellings that they use."""
        unbroken = rows[-1] - rows[0] == len(rows) - 1
        codes = self.codes[rows[0] : rows[-1] + 1] if unbroken else self.codes[rows]
        used = np.zeros(len(self.spellings), dtype=bool)
        used[codes] = True
        return Column(self.spellings[used], (used.cumsum() - 1)[codes])


def _factorize_bytes(cells: NDArray[np.bytes_]) -> tuple[Integers, list[str]]:
    """Compare cells as 64-bit words, which spares making a string of each."""
    first, *others = np.ascontiguousarray(cells).view(np.uint64).reshape(len(cells), -1).T
    codes, distinct = pd.factorize(first, size_hint=1024)
    for word in others:
        more, kinds = pd.factorize(word, size_hint=1024)
        codes, distinct = pd.factorize(codes * len(kinds) + more, size_hint=1024)
    examples = np.empty(len(distinct), dtype=cells.dtype)
    examples[codes] = cells
    return codes, b"\0".join(examples.tolist()).decode().split("\0")


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Every row of a file. `widths` counts the cells that each really has, and `separator` is "" for a workbook."""

    name: str
    columns: list[Column]
    lines: Integers
    widths: Integers
    separator: str = ""
    last_row_quoted: bool = False  # whether it opens with a quote, as R's row names do

    def row(self, row: int) -> list[str]:
        return [column[row] for column in self.columns]


def line_name(line: int, *, workbook: bool) -> str:
    return f"{'row' if workbook else 'line'} {line}"


def place(name: str, line: int, *, workbook: bool) -> str:
    return f"{name}, {line_name(line, workbook=workbook)}"


def quoted(value: str) -> str:
    """Show a cell in a message: short, on one line, and with no terminal codes."""
    shown = "".join(letter if letter.isprintable() else " " for letter in value[:60])
    return f'"{shown}{"..." if len(value) > 60 else ""}"'


def check_bytes(name: str, size: int, state: str = "") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB{state}. Leave out rows or columns that are not used.")


def check_filled(name: str, rows: int, columns: int, cells: int) -> None:
    """One far cell in a small file would have memory set aside for the whole rectangle."""
    if rows * columns > max(MAX_SPARSE_CELLS, 100 * cells):
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns with only {cells:,} cells. "
            "Delete any stray cells far from the table."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Delete any stray cells far from the table, or rows and columns that are not used."
        )
