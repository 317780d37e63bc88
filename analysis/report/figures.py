"""One look for every figure. Nothing here touches pyplot or a notebook's own settings."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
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

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # "$5 or $10" is a name, not a formula
    "text.color": INK,
    "font.size": 9,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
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
    with _styled():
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
    columns = min(len(styles), 6 if max(map(len, styles)) <= 9 else 4)
    figure.legend(handles, list(map(wrap, styles)), loc="outside upper right", ncols=columns)


def panel_grid(figure: Figure, count: int, *, row_height: float = 2.5) -> list[Axes]:
    """Fill the figure with `count` panels that share a y-axis, up to three to a row, and set its height to suit."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure.set_figheight(0.4 + row_height * rows)
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def wrap(label: str, width: int = 22) -> str:
    return fill(label, width, max_lines=3, placeholder="…")


def stamp(figure: Figure, text: str) -> None:
    """Put a warning under the figure, so that it travels with the file."""
    with _styled():
        figure.supxlabel(text, color=WARNING, fontweight="bold", fontsize=9)


def save_figure(figure: Figure, folder: Path, name: str) -> Path:
    """Write NAME.png, NAME.pdf and NAME.svg, and return the path of the SVG."""
    folder.mkdir(exist_ok=True)
    with _styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # or each file would work out the layout again
        figure.savefig(folder / f"{name}.png")
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
    return folder / f"{name}.svg"


def _styled() -> Any:
    return style.context(STYLE, after_reset=True)
