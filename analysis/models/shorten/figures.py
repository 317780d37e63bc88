"""The figures of a shortening."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from analysis.models.shorten.items import Choice, Items
from analysis.models.shorten.run import METHODS, Shortening
from analysis.report import line_styles, new_figure
from analysis.report.figures import COLOURS, INK, add_legend

MOST_NAMED = 14  # lines in a legend
MOST_ROWS = 40
GREY = "#b4bcc6"


def path_figure(items: Items, choice: Choice) -> Figure:
    """The coefficients, over the cross-validated deviance, as the penalty relaxes."""
    path = choice.path
    spread = items.matrix.std(axis=0)
    assert path
    with new_figure(height=5) as figure:
        top, bottom = figure.subplots(2, sharex=True, height_ratios=[2, 1])
        lines = top.plot(path.penalties, path.coefficients * spread, color=GREY, linewidth=0.6)
        weightiest = np.argsort(-np.abs(choice.coefficients * spread))
        named = weightiest[: min(np.count_nonzero(choice.coefficients), MOST_NAMED)]
        colours = [colour for colour in COLOURS if colour != "#F0E442"]
        for place, (term, colour) in enumerate(zip(named, cycle(colours))):
            lines[term].set(color=colour, linewidth=1.4, zorder=3, linestyle="-" if place < len(colours) else "--")
        if len(named):
            labels = [_short(items.encoding.names[term]) for term in named]
            figure.set_figheight(figure.get_figheight() + 0.1 * len(named))
            add_legend(figure, [lines[term] for term in named], labels)
        top.axhline(0, color=INK, linewidth=0.6)
        top.set(xscale="log", xlim=path.penalties[[0, -1]], ylabel="Log odds per standard deviation")
        _count_items(top, path.penalties, items.kept(path.coefficients).sum(axis=1))
        low = path.deviances - path.errors
        high = path.deviances + path.errors
        bottom.fill_between(path.penalties, low, high, color=COLOURS[0], alpha=0.18, linewidth=0)
        bottom.plot(path.penalties, path.deviances, color=COLOURS[0], linewidth=1.4)
        bottom.set(xlabel="Penalty λ", ylabel="Cross-validated\ndeviance")
        bottom.xaxis.set_major_formatter("{x:g}")
        for panel in (top, bottom):
            panel.axvline(path.penalties[choice.at], color=INK, linewidth=0.9, linestyle=":")
    return figure


def stability_figure(found: Shortening) -> Figure:
    """How often each item is chosen. Filled marks are the items of the reported models."""
    order = np.argsort(-found.stability.to_numpy().mean(axis=1), kind="stable")[:MOST_ROWS]
    rows = np.arange(len(order))
    handles = []
    with new_figure(height=1.1 + 0.24 * len(order)) as figure:
        panel = figure.subplots()
        for (name, choice), style, shift in zip(found.choices.items(), line_styles(3), (-0.24, 0, 0.24), strict=True):
            style |= {"linestyle": "", "markersize": 4.5}
            shares = found.stability[name].to_numpy()[order]
            chosen = found.items.kept(choice.coefficients)[order]
            for these, face in ((chosen, style["color"]), (~chosen, "white")):
                panel.plot(shares[these], rows[these] + shift, markerfacecolor=face, clip_on=False, **style)
            handles.append(Line2D([], [], **style))
        for row in rows[::2]:
            panel.axhspan(row - 0.5, row + 0.5, color="#f1f4f7", linewidth=0, zorder=0)
        panel.set_yticks(rows, [_short(name, 48) for name in found.items.names[order]])
        panel.set(xlim=(-0.02, 1.02), ylim=(len(order) - 0.5, -0.5), xlabel="Samples that chose the item")
        panel.xaxis.set_major_formatter("{x:.0%}")
        panel.tick_params(axis="y", length=0)
        panel.grid(axis="x")
        add_legend(figure, handles, list(METHODS.values()))
    return figure


def _count_items(panel: Axes, penalties: np.ndarray, counts: np.ndarray) -> None:
    axis = panel.secondary_xaxis("top")
    at = np.linspace(0, len(penalties) - 1, 10).astype(int)
    axis.set_xticks(penalties[at], [str(each) for each in counts[at]])
    axis.minorticks_off()
    axis.set_xlabel("Items in the model")


def _short(label: str, width: int = 34) -> str:
    return label if len(label) <= width else f"{label[: width - 1]}…"
