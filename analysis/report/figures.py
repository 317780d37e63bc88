"""One look for every figure. Nothing here touches pyplot or a notebook's own settings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from cycler import cycler
from matplotlib import style
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
HATCHES = ["", "", "///", "...", "\\\\\\", "xxx", "|||"]  # the first two colours differ in grey as well
INK, RULE, WARNING = "#1c2430", "#d9dee5", "#8a3b00"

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


def stamp(figure: Figure, text: str) -> None:
    """Put a warning under the figure, so that it travels with the file."""
    with _styled():
        figure.supxlabel(text, color=WARNING, fontweight="bold", fontsize=9)


def save_figure(figure: Figure, folder: Path, name: str) -> Path:
    """Write NAME.png and NAME.svg, and return the path of the SVG."""
    folder.mkdir(exist_ok=True)
    with _styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # or each file would work out the layout again
        figure.savefig(folder / f"{name}.png")
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
    return folder / f"{name}.svg"


def _styled() -> Any:
    return style.context(STYLE, after_reset=True)
