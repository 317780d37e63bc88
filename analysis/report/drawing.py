"""A figure as files, and again for a phone."""

import warnings
from copy import deepcopy
from io import BytesIO
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from analysis.report.figures import COLUMN, add_legend, styled, wrap

FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}
LONGEST_LABEL = 26  # letters beside a narrow panel


class Drawing(NamedTuple):
    files: dict[str, bytes]  # by their ending
    inches: float
    narrow: bytes | None  # an SVG for a phone, if the figure is too wide for one


def draw(figure: Figure) -> Drawing:
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        _lay_out(figure)
        files = {ending: _saved(figure, ending) for ending in FORMATS}
        narrow = None
        if figure.get_figwidth() > COLUMN:
            narrow = _saved(_in_one_column(figure), "svg")
    return Drawing(files, figure.get_figwidth(), narrow)


def _lay_out(figure: Figure) -> None:
    """Place the panels once, or else each file would work out the layout again."""
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
        figure.set_layout_engine(None)


def _saved(figure: Figure, ending: str) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=ending, **FORMATS[ending])
    return file.getvalue()


def _in_one_column(wide: Figure) -> Figure:
    """A copy with its panels one above another, so that its text need not shrink."""
    figure = deepcopy(wide)
    figure.set_layout_engine("constrained")
    places = {axes: place for axes in figure.axes if (place := axes.get_subplotspec())}
    rows, columns, *_ = next(iter(places.values())).get_geometry() if places else (1, 1)
    if columns > 1:
        figure.set_figheight(figure.get_figheight() * len(places) / rows)
        grid = figure.add_gridspec(len(places))
        first = figure.axes[0]
        for row, axes in enumerate(places):
            axes.set_subplotspec(grid[row])
            axes.tick_params(labelleft=True, labelbottom=True)
            axes.set_ylabel(axes.get_ylabel() or first.get_ylabel())
    figure.set_figwidth(COLUMN)
    for axes in places:
        labels = [label.get_text() for label in axes.get_yticklabels()]
        if any(len(line) > LONGEST_LABEL for label in labels for line in label.splitlines()):
            axes.set_yticks(axes.get_yticks(), [wrap(label, LONGEST_LABEL, lines=2) for label in labels], fontsize=8)
    figure.legends.clear()
    for old in wide.legends:
        add_legend(figure, old.legend_handles, [text.get_text() for text in old.get_texts()])
    _lay_out(figure)
    return figure
