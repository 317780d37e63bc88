"""Find the table in a grid: its header, its rows and its columns."""

import re

import numpy as np
from numpy.typing import NDArray

from analysis.errors import InputError
from analysis.tables.delimited import SEPARATORS
from analysis.tables.grid import Grid, quoted
from analysis.tables.numbers import MISSING, marks_of
from analysis.tables.table import ROW_NAMES, Column

SAMPLE = 200  # rows on top, by which the table's shape is judged
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
DIGITS = re.compile(r"[-+]?[.,]?\d[\d.,]*")

Rows = NDArray[np.intp]


def find_columns(grid: Grid, *, allow_empty: bool) -> tuple[dict[str, Column], Rows]:
    """Give the columns by name, and the line of each of their rows."""
    if not len(grid.cells):
        raise InputError(f"{grid.name} is empty. It needs a row of column names, then the data.")
    header = _find_header(grid)
    names = [" ".join(cell.split()) for cell in grid.cells[header]]
    body = _rows_below(grid, header)
    if _is_data(names, grid.cells[body[:SAMPLE]]):
        problem = "the row of column names is missing, since this row holds values like those below it."
        raise grid.fault(header, f"{problem} Add a row above it that names every column.")
    if not len(body) and not allow_empty:
        raise grid.fault(header, "there are no rows below these column names. Check that the whole table was saved.")
    cells = grid.cells[header + 1 :] if len(body) == len(grid.cells) - header - 1 else grid.cells[body]
    if len(body) and _omits_row_names(grid, header, body):
        names = ["", *names[:-1]]
    _check_rows(grid, names, header, body)

    columns: dict[str, Column] = {}
    for index, name in enumerate(names):
        column = Column(cells[:, index])
        if name:
            first = columns.setdefault(name, column)
            if first is not column and not np.array_equal(first.cells, column.cells):
                both = f"columns {names.index(name) + 1} and {index + 1}"
                raise grid.fault(header, f"{both} are both named {quoted(name)}, and differ. Rename or delete one.")
        elif any(map(str.strip, column.cells)):
            if columns or not _is_key(column.cells):
                raise _unnamed(grid, index, header, body[column.first_row(column.spellings != "")])
            columns[ROW_NAMES] = column
    return columns, grid.lines[body]


def _find_header(grid: Grid) -> int:
    """The header follows the last title above the first full row. A title has one value, or stands apart."""
    filled = grid.cells[:SAMPLE] != ""
    counts = filled.sum(axis=1)
    counts[~filled[:, 0] & filled[:, 1:2].any(axis=1) & filled[-1, 0]] += 1  # row names have no name above them
    first_full = int(np.argmax(counts >= max(2, np.median(counts))))
    for row in reversed(range(first_full)):
        stands_apart = grid.widths[row] < grid.widths[first_full] - 1 or _ends_block(grid, row)
        is_over_names = not any(map(marks_of, grid.cells[row + 1]))
        if counts[row] == 1 or (stands_apart and is_over_names):
            return row + 1
    return 0


def _ends_block(grid: Grid, row: int) -> bool:
    """Whether an empty row follows this one."""
    return grid.lines[row + 1] > grid.lines[row] + 1 + "".join(grid.cells[row]).count("\n")


def _rows_below(grid: Grid, header: int) -> Rows:
    """Leave out the labels that Qualtrics puts under its header, and the header again where files were joined."""
    start = header + 1
    if any(str(cell).startswith('{"ImportId"') for cell in grid.cells[start + 1 : start + 2].flat):
        start += 2
    elif "ResponseId" in grid.cells[header] and "Response ID" in grid.cells[start : start + 1]:
        start += 1
    body = np.arange(start, len(grid.cells))
    if grid.cells.shape[1] == 1:
        return body
    suspects = body[grid.cells[start:, 0] == grid.cells[header, 0]]
    repeats = suspects[(grid.cells[suspects] == grid.cells[header]).all(axis=1)]
    return np.delete(body, repeats - start)


def _is_data(names: list[str], below: NDArray[np.object_]) -> bool:
    """Whether each name is a number, or is like a value of its column but for the digits, as B1 is like B27."""
    for name, cells in zip(names, below.T, strict=True):
        is_like = name in MISSING or marks_of(name) or DIGITS.sub("0", name) in (DIGITS.sub("0", c) for c in cells)
        if not is_like:
            return False
    return len(names) > 1 or bool(marks_of(names[0]))


def _omits_row_names(grid: Grid, header: int, body: Rows) -> bool:
    """R's write.table gives the row names no header cell. Decimal commas can look the same, in a file of commas."""
    width = grid.widths[header]
    if not grid.cells[header, 0] or (grid.widths[body] != width + 1).any() or not grid.cells[body, width].any():
        return False
    return (grid.separator != "," or grid.last_row_quoted) and _is_key(grid.cells[body, 0])


def _is_key(cells: NDArray[np.object_]) -> bool:
    return len(set(filter(None, cells))) == len(cells)


def _check_rows(grid: Grid, names: list[str], header: int, body: Rows) -> None:
    """Refuse a note or a total under the table, and a short row, whose values may have shifted."""
    for row in body[:0:-1][:SAMPLE]:
        values = [cell for cell in grid.cells[row] if cell]
        if len(values) > 1 or len(names) == 1:
            break
        if _ends_block(grid, row - 1):
            raise grid.fault(row, f"{quoted(values[0])} stands alone below the table. Delete it if it is a note.")
    labels = grid.cells[body, np.argmax((grid.cells[body[-2:]] != "").any(axis=0))]
    if len(body) > 2 and labels[-1].strip(" :").casefold() in TOTALS and (labels == labels[-1]).sum() == 1:
        raise grid.fault(body[-1], f"the last row, {quoted(labels[-1])}, looks like a summary. Delete or rename it.")
    needed = max(index for index, name in enumerate(names) if name) + 1
    short = body[grid.widths[body] < needed]
    if len(short):
        row = short[0]
        raise grid.fault(
            row,
            f"the row that starts {quoted(grid.cells[row, 0])} has {grid.widths[row]} of the {needed} cells that "
            f"{grid.line_name(header)} names. Add the {SEPARATORS[grid.separator]} of its empty cells, "
            "or delete it if it is a note.",
        )


def _unnamed(grid: Grid, index: int, header: int, row: int) -> InputError:
    problem = f"{quoted(grid.cells[row, index])} is in column {index + 1}, which has no name."
    remedy = f"Name the column in {grid.line_name(header)} or delete it, or delete that row if it is a title."
    if index >= grid.widths[header]:
        remedy += f" If a value holds {SEPARATORS[grid.separator]}, put it in double quotes."
    return grid.fault(row, f"{problem} {remedy}")
