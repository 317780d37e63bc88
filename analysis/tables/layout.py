"""Find the table in a grid: its header, its rows and its columns."""

import re

import numpy as np

from analysis.errors import InputError
from analysis.tables.delimited import SEPARATORS
from analysis.tables.grid import Column, Flags, Grid, Integers, place, quoted
from analysis.tables.table import Table

MAX_TITLE_ROWS = 30
NUMBER = re.compile(r"[-+]?[\d.,]+")
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}


def find_table(grid: Grid, *, allow_empty: bool = False) -> Table:
    filled = np.array([column.filled() for column in grid.columns])
    rows = np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise InputError(f"{grid.name} is empty. It needs a row of column names, then the data.")
    top = _count_titles(grid, filled, rows)
    header, body = rows[top], rows[top + 1 :]
    names = [" ".join(cell.split()) for cell in grid.row(header)]
    if all(NUMBER.fullmatch(name) for name in names if name):
        raise _fault(grid, header, "this row holds numbers where column names are expected. Add a row of names on top.")
    body = _without_repeated_headers(grid, header, body)
    if not len(body) and allow_empty:
        nothing = Column.of(np.array([], dtype=object))
        return Table(grid.name, dict.fromkeys(filter(None, names), nothing), body, separator=grid.separator)
    if not len(body):
        raise _fault(grid, header, "there are no rows below these column names. Check that the whole table was saved.")
    if _header_omits_row_names(grid, filled, header, body):
        names = ["", *names[:-1]]
    _refuse_footnote(grid, filled, body)
    _check_widths(grid, names, header, body)

    columns: dict[str, Column] = {}
    row_names = None
    for index, name in enumerate(names):
        if not name and not filled[index, body].any():
            continue
        column = grid.columns[index].take(body)
        if name:
            first = columns.setdefault(name, column)
            if first is not column and not np.array_equal(first.cells(), column.cells()):
                both = f"columns {names.index(name) + 1} and {index + 1}"
                raise _fault(grid, header, f"{both} are both named {quoted(name)}, and differ. Rename or delete one.")
        elif not columns and row_names is None and _is_key(column):
            row_names = column
        else:
            raise _unnamed(grid, index, header, body[filled[index, body].argmax()])
    _refuse_totals(grid, row_names or next(iter(columns.values())), body)
    return Table(grid.name, columns, grid.lines[body], separator=grid.separator, row_names=row_names)


def _fault(grid: Grid, row: int, problem: str) -> InputError:
    return InputError(f"{place(grid.name, grid.lines[row], workbook=not grid.separator)}: {problem}")


def _count_titles(grid: Grid, filled: Flags, rows: Integers) -> int:
    """A title is a row on top with far fewer cells than the table, or a short one that an empty row sets apart."""
    sample = filled[:, rows[:200]]
    counts = sample.sum(axis=0)
    full, fullest = int(counts.max()), rows[counts.argmax()]
    for index, count in enumerate(counts[:MAX_TITLE_ROWS]):
        if count == full or index == len(rows) - 1:
            break
        row, below = rows[index], rows[index + 1]
        apart = below > row + 1 or grid.widths[row] < grid.widths[fullest] or grid.row(row)[0].startswith("#")
        # Over row names, a header is one name short.
        one_short = count == full - 1 and not _looks_like_header(grid.row(fullest), full)
        usual = count > 1 and count >= np.median(counts[index + 1 :]) and grid.widths[row] >= grid.widths[rows[-1]]
        indented = count == 1 and full == 2 and not sample[sample[:, index + 1].argmax(), index]
        if one_short or usual or (not apart and (indented or count > 2 or (count == 2 and full < 4))):
            break
    else:
        return 0
    if index and counts[:index].max() > 1 and any(map(NUMBER.fullmatch, grid.row(rows[index]))):
        return int(counts[:index].argmax())  # that is data, under a header with names missing
    return index


def _looks_like_header(cells: list[str], full: int) -> bool:
    return sum(bool(cell) and not NUMBER.fullmatch(cell) for cell in cells) == full


def _without_repeated_headers(grid: Grid, header: int, body: Integers) -> Integers:
    """Files that were joined end to end have the header again between them."""
    repeats = body if len(grid.columns) > 1 else body[:0]
    for column in grid.columns:
        repeats = repeats[column.codes[repeats] == column.codes[header]]
    return np.setdiff1d(body, repeats, assume_unique=True) if len(repeats) else body


def _header_omits_row_names(grid: Grid, filled: Flags, header: int, body: Integers) -> bool:
    """R's write.table gives the row names no header cell. Stray commas look the same, unless the names are quoted."""
    width = grid.widths[header]
    return bool(
        (grid.separator != "," or grid.last_row_quoted)
        and (grid.widths[body] == width + 1).all()
        and filled[0, header]
        and filled[width, body].any()
        and _is_key(grid.columns[0].take(body))
    )


def _is_key(column: Column) -> bool:
    return len(set(column.spellings) - {""}) == len(column.codes)


def _check_widths(grid: Grid, names: list[str], header: int, body: Integers) -> None:
    """A row with a cell too few or too many may have had its values shifted into the wrong columns."""
    needed = max(index for index, name in enumerate(names) if name) + 1
    widths = grid.widths[body]
    if (short := widths < needed).any():
        row = body[short.argmax()]
        raise _fault(
            grid,
            row,
            f"the row that starts {quoted(grid.columns[0][row])} has {grid.widths[row]} of the {needed} cells that "
            f"line {grid.lines[header]} names. Add the {SEPARATORS[grid.separator]} of its empty cells, "
            "or delete it if it is a note.",
        )


def _unnamed(grid: Grid, index: int, header: int, row: int) -> InputError:
    problem = f"{quoted(grid.columns[index][row])} is in column {index + 1}, which has no name."
    remedy = f"Name the column in {'line' if grid.separator else 'row'} {grid.lines[header]}, or delete it."
    if index >= grid.widths[header]:
        remedy += f" If a value holds {SEPARATORS[grid.separator]}, put it in double quotes."
        if index == grid.widths[header] and grid.columns[0][row] == "1":
            remedy += " If R wrote the file, use write.csv, or row.names = FALSE."
    return _fault(grid, row, f"{problem} {remedy}")


def _refuse_totals(grid: Grid, first: Column, body: Integers) -> None:
    label = first[-1]
    if label.casefold().rstrip(":") in TOTALS and len(body) > 2 and (first.codes == first.codes[-1]).sum() == 1:
        raise _fault(grid, body[-1], f"the last row, {quoted(label)}, looks like a summary. Delete or rename it.")


def _refuse_footnote(grid: Grid, filled: Flags, body: Integers) -> None:
    """A lone cell under an empty row would otherwise be one more case, with nearly everything missing."""
    tail = body[-MAX_TITLE_ROWS:]
    counts = filled[:, tail].sum(axis=0)
    if counts.max() > 1:
        last = np.flatnonzero(counts > 1)[-1]
        if last + 1 < len(tail) and tail[last + 1] > tail[last] + 1:
            note = quoted("".join(grid.row(tail[last + 1])))
            raise _fault(grid, tail[last + 1], f"{note} stands alone below the table. Delete it if it is a note.")
