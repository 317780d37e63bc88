"""An overview as plain text."""

from collections.abc import Iterator, Sequence

from webapp.dashboard import wording
from webapp.dashboard.overview import Cell, Overview
from webapp.pay.steering import STATES

CELLS_A_LINE = 5


def as_text(view: Overview) -> str:
    """A title or a block's name is the user's text, and so may hold no escape sequence."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in _lines(view))


def _lines(view: Overview) -> Iterator[str]:
    yield f"{view.name}: {view.title}"
    yield f"{wording.state(view.state, view.seats)}. {view.seats.filled:,} of {view.seats.target:,} seats filled."
    for warning in view.warnings:
        yield f"Warning: {warning} To try again: laybench {STATES[view.state]} {view.name}"
    for condition in view.conditions:
        yield from ("", f"Cells of {condition.name}: {condition.seats.filled:,} of {condition.seats.target:,}")
        cells = [_cell(cell) for cell in condition.cells]
        width = max(map(len, cells))
        for start in range(0, len(cells), CELLS_A_LINE):
            yield "  " + "  ".join(cell.ljust(width) for cell in cells[start : start + CELLS_A_LINE]).rstrip()
    rows: list[list[str]] = []
    for table in wording.tables(view):
        rows += [[], [table.title, *table.columns], *([f"  {row.label}", *row.values] for row in table.rows)]
    rows += [[], ["Money"], *([f"  {label}", value] for label, value in wording.money_rows(view.money))]
    yield from _aligned(rows)
    yield from ("", "Entry links", *(f"  {view.link_labels[name]}: {link}" for name, link in view.links.items()))


def _cell(cell: Cell) -> str:
    return f"{cell.block}: {cell.valid}/{cell.target}" + (f" +{cell.seated}" if cell.seated else "")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    for row in rows:
        yield "  ".join(v.rjust(widths[i]) if i else v.ljust(widths[i]) for i, v in enumerate(row)).rstrip()
