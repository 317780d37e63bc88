"""An overview as plain text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from webapp.dashboard import wording
from webapp.dashboard.overview import Cell, Overview
from webapp.pay.steering import STATES

CELLS_A_LINE = 5
COLUMNS_A_TABLE = 4


def as_text(view: Overview) -> str:
    """A title or a block's name is the user's text, and so may hold no escape sequence."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in _lines(view))


def _lines(view: Overview) -> Iterator[str]:
    yield f"{view.name}: {view.title}"
    yield f"{wording.state(view.state, view.seats)}. {view.seats.filled:,} of {view.seats.target:,} seats filled."
    for warning in view.warnings:
        yield f"Warning: {warning} To try again: laybench {STATES[view.state]} {view.name}"
    for condition in view.conditions:
        yield ""
        yield f"Cells of {condition.name}: {condition.seats.filled:,} of {condition.seats.target:,}"
        cells = [_cell(cell) for cell in condition.cells]
        width = max(map(len, cells))
        for start in range(0, len(cells), CELLS_A_LINE):
            yield "  " + "  ".join(cell.ljust(width) for cell in cells[start : start + CELLS_A_LINE]).rstrip()
    yield from _aligned(list(_rows(view)))
    yield ""
    yield "Entry links"
    for name, link in view.links.items():
        yield f"  {view.link_labels[name]}: {link}"


def _rows(view: Overview) -> Iterator[list[str]]:
    for table in wording.tables(view):
        for start in range(0, len(table.columns), COLUMNS_A_TABLE):  # crossed factors make more than a line holds
            shown = slice(start, start + COLUMNS_A_TABLE)
            yield []
            yield [table.title, *table.columns[shown]]
            for row in table.rows:
                yield [f"  {row.label}", *row.values[shown]]
    yield []
    yield ["Money"]
    for label, value in wording.money_rows(view.money):
        yield [f"  {label}", value]


def _cell(cell: Cell) -> str:
    text = f"{cell.block}: {cell.valid}/{cell.target}"
    return f"{text} +{cell.seated}" if cell.seated else text


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Labels to the left, and figures to the right. An empty row is an empty line."""
    label_width, *widths = (max(map(len, column)) for column in zip_longest(*rows, fillvalue=""))
    for row in rows:
        label, *values = row or [""]
        figures = [value.rjust(width) for value, width in zip(values, widths, strict=False)]
        yield "  ".join([label.ljust(label_width), *figures]).rstrip()
