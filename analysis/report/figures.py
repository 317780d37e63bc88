"""One look for every figure. Nothing here touches pyplot or a notebook's own settings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from textwrap import fill
from typing import Any

from cycler import cycler
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
HATCHES = ["", "", "///", "...", "\\\\\\", "xxx", "|||"]  # the first two colours differ in grey as well
MARKERS = ["o", "s", "^", "D", "v", "P", "X"]
INK = "#1c2430"
RULE = "#d9dee5"
WARNING = "#8a3b00"
COLUMN = 4.2  # inches. A phone shows a figure of this width with text of 10 pixels or more.
KEY_INCHES = 0.6  # for a legend's sample and the gap after its name
LETTER_INCHES = 0.07

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # "$5 or $10" is a name, not a formula
    "text.color": INK,
    "font.size": 9,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": 10,
    "axes.titley": 1,  # or each drawing would measure every tick label to place the title
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": INK,
    "ytick.color": INK,
    "legend.frameon": False,
    "hatch.linewidth": 0.6,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text, so a browser can draw any script
    "svg.hashsalt": "laybench",  # the same figure gives the same file
}


@contextmanager
def new_figure(*, width: float = 7.5, height: float = 3.5) -> Iterator[Figure]:
    """Yield a figure, sized in inches. Draw on it inside the block, where the style holds."""
    with styled():
        yield Figure(figsize=(width, height), layout="constrained")


def bar_styles(count: int) -> list[dict[str, Any]]:
    """Keyword arguments for `count` series of bars, which can be told apart in a grey print too."""
    pairs = islice(zip(cycle(COLOURS), cycle(HATCHES)), count)
    return [{"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0} for colour, hatch in pairs]


def line_styles(count: int) -> list[dict[str, Any]]:
    """Keyword arguments for `count` lines or sets of points, which differ in marker as well as in colour."""
    pairs = islice(zip(cycle(COLOURS), cycle(MARKERS)), count)
    return [{"color": colour, "marker": marker, "markersize": 3.5, "linewidth": 1.2} for colour, marker in pairs]


def legend(figure: Figure, styles: Mapping[str, Mapping[str, Any]]) -> None:
    """Name the `line_styles` in a legend above the figure."""
    handles = [Line2D([], [], **style) for style in styles.values()]
    add_legend(figure, handles, list(map(wrap, styles)))


def add_legend(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Put a legend above the figure, in as many columns as fit."""
    longest = max(len(line) for label in labels for line in label.split("\n"))
    fitting = int(figure.get_figwidth() / (KEY_INCHES + LETTER_INCHES * longest))
    figure.legend(handles, labels, loc="outside upper right", ncols=max(1, min(len(labels), fitting)))


def panel_grid(figure: Figure, count: int, *, row_height: float = 2.5) -> list[Axes]:
    """Fill the figure with `count` panels that share a y-axis, up to three to a row, and set its size to suit."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure.set_figheight(0.4 + row_height * rows)
    if count == 1:
        figure.set_figwidth(COLUMN)
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def wrap(label: str, width: int = 22, *, lines: int = 3) -> str:
    return fill(label, width, max_lines=lines, placeholder="…")


def stamp(figure: Figure, text: str) -> None:
    """Put a warning under the figure, so that it travels with the file."""
    with styled():
        figure.supxlabel(text, color=WARNING, fontsize=9)


def styled() -> Any:
    return style.context(STYLE, after_reset=True)
