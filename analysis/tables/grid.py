"""A file's cells before anything is known of headers or types, and the limits on their number."""

from dataclasses import dataclass
from datetime import datetime, time

import numpy as np
from numpy.typing import NDArray

from analysis.errors import InputError

MAX_BYTES = 500_000_000  # of a file, and of a workbook once unpacked
MAX_CELLS = 100_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_SPARSE_CELLS = 5_000_000  # where the file has under one in a hundred of the cells that it spans


@dataclass(frozen=True)
class Grid:
    """The rows of a file that are not empty, as text. `separator` is "" for a workbook."""

    name: str
    cells: NDArray[np.object_]
    lines: NDArray[np.intp]
    widths: NDArray[np.intp]  # how many cells each row really has
    separator: str = ""
    last_row_quoted: bool = False  # whether it opens with a quote, as R's row names do

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.line_name(row)}: {problem}")

    def line_name(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"


def check_bytes(name: str, size: int, state: str = "") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB{state}. Leave out rows or columns that are not used.")


def check_span(name: str, rows: int, columns: int, cells: int) -> None:
    """Memory is set aside for the whole rectangle, however few of its cells are filled."""
    span = f"{name} spans {rows:,} rows and {columns:,} columns"
    remedy = "Delete any stray cells far from the table, or rows and columns that are not used."
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"{span}, and the limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. {remedy}")
    if rows * columns > max(MAX_SPARSE_CELLS, 100 * cells):
        raise InputError(f"{span} with only {cells:,} cells. {remedy}")


def as_text(cell: object) -> str:
    """Write a cell of a workbook or a DataFrame as a CSV file would hold it."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)


def quoted(value: str) -> str:
    """Show a cell in a message: short, on one line, and with no terminal codes."""
    shown = "".join(letter if letter.isprintable() else " " for letter in value[:60])
    return f'"{shown}{"..." if len(value) > 60 else ""}"'
