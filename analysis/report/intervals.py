"""The figure of values with their intervals, with which most reports open."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.report.figures import COLUMN, INK, RULE, legend, line_styles, new_figure, wrap

LABEL_LETTERS = 24
LINE = 0.16  # inches for a line of text
MARK = 0.1  # inches for each of the marks in a row
AXIS = 0.55  # inches for a panel's scale and its name
STRIPE = "#f1f4f7"
ABOVE: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "va": "bottom",
    "bbox": {"facecolor": "white", "linewidth": 0, "pad": 0},
    "in_layout": False,
}


class Mark(NamedTuple):
    """Marks with the same `label` share a row, and those of one `series` look alike."""

    label: str
    value: float
    low: float = math.nan
    high: float = math.nan
    series: str = ""

    @classmethod
    def of(cls, label: str, estimate: Any, series: str = "") -> "Mark":
        """From anything with a `value`, `low` and `high`."""
        return cls(label, estimate.value, estimate.low, estimate.high, series)


@dataclass(frozen=True, kw_only=True)
class Panel:
    """Marks on one scale. `write` words a value, which is then shown above any mark that has a row to itself."""

    axis: str
    marks: Sequence[Mark]
    write: Callable[[float], str]
    factor: float = 1  # 100 turns a share into percent or points
    line: float | None = None  # a value to compare with
    band: float | None = None  # a margin on each side of zero

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(mark.label for mark in self.marks))

    @property
    def shares_rows(self) -> bool:
        return len(self.labels) < len(self.marks)

    def describe(self) -> str:
        """The values in words, for someone who cannot see them."""
        names = (f"{mark.label}, {mark.series}" if self.shares_rows else mark.label for mark in self.marks)
        return "; ".join(f"{name} {self.write(mark.value)}" for name, mark in zip(names, self.marks, strict=True))

    @property
    def height(self) -> float:
        lines = max(wrap(label, LABEL_LETTERS).count("\n") + 1 for label in self.labels)
        marks = math.ceil(len(self.marks) / len(self.labels))
        return len(self.labels) * max(0.33, LINE * lines + 0.05, MARK * (marks + 1))


def interval_figure(*panels: Panel) -> Figure:
    """The panels one above another, in a figure that is narrow enough for a phone."""
    names = list(dict.fromkeys(mark.series for panel in panels for mark in panel.marks))
    styles = dict(zip(names, line_styles(len(names)), strict=True))
    heights = [panel.height for panel in panels]
    with new_figure(width=COLUMN, height=sum(heights) + AXIS * len(panels)) as figure:
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, panel in zip(grid.flat, panels, strict=True):
            _draw(axes, panel, styles)
        shared = {mark.series for panel in panels if panel.shares_rows for mark in panel.marks}
        if len(shared) > 1:
            figure.set_figheight(figure.get_figheight() + 0.1 * len(shared))
            legend(figure, {name: style for name, style in styles.items() if name in shared})
    return figure


def _draw(axes: Axes, panel: Panel, styles: Mapping[str, dict[str, Any]]) -> None:
    if panel.band:
        reach = panel.factor * panel.band
        axes.axvspan(-reach, reach, color=RULE, alpha=0.6, linewidth=0)
    if panel.line is not None:
        axes.axvline(panel.factor * panel.line, color=INK, linewidth=0.7, linestyle=":")

    places = _places(panel)
    value, low, high = panel.factor * np.array([[mark.value, mark.low, mark.high] for mark in panel.marks]).T
    axes.hlines(places, low, high, colors=[styles[mark.series]["color"] for mark in panel.marks], linewidth=1.4)
    for name, style in styles.items():
        these = np.array([mark.series == name for mark in panel.marks])
        size = 3.5 if panel.shares_rows else 5
        axes.plot(value[these], places[these], style["marker"], color=style["color"], markersize=size)
    if panel.shares_rows:
        for row in range(0, len(panel.labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=STRIPE, linewidth=0, zorder=0)
    else:
        for mark, x, y in zip(panel.marks, value, places, strict=True):
            axes.annotate(panel.write(mark.value), (x, y), (0, 4), **ABOVE)

    axes.set_yticks(range(len(panel.labels)), [wrap(label, LABEL_LETTERS) for label in panel.labels])
    axes.set(xlabel=wrap(panel.axis, 40), ylim=(len(panel.labels) - 0.5, -0.75))
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _places(panel: Panel) -> np.ndarray:
    """How far down each mark is. Those of one row are spread about its middle."""
    rows = np.array([panel.labels.index(mark.label) for mark in panel.marks])
    sizes = np.bincount(rows)
    places = rows.astype(float)
    for row, size in enumerate(sizes):
        places[rows == row] += (np.arange(size) - (size - 1) / 2) / (sizes.max() + 1)
    return places
