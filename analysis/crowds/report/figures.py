"""Figures of crowds against scores."""

import math
from collections.abc import Mapping
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.report.cells import estimated_groups, label, named
from analysis.crowds.results import Results
from analysis.export.format import ALL
from analysis.report import bar_styles, line_styles, new_figure
from analysis.report.figures import COLUMN, INK, add_legend, legend, wrap
from analysis.report.words import percent


def rates_by_group(results: Results, method: str = "blocks") -> Figure:
    """The paper's Figure 1, with every condition and score: accuracy and the two error rates in each group."""
    groups = estimated_groups(results) or [ALL]
    judges = [judge.name for judge in results.judges if len(judge.cases)]
    styles = bar_styles(len(groups))
    thickness = 0.76 / len(groups)
    with new_figure(height=1.1 + len(judges) * max(0.6, 0.2 + 0.24 * len(groups))) as figure:
        panels = figure.subplots(ncols=len(BY_GROUP), sharex=True, sharey=True, gridspec_kw={"wspace": 0.08})
        for panel, metric in zip(panels, BY_GROUP, strict=True):
            for index, group in enumerate(groups):
                found = [results.estimate(judge=judge, group=group, metric=metric, method=method) for judge in judges]
                ys = [row + (index - (len(groups) - 1) / 2) * thickness for row in range(len(judges))]
                panel.barh(ys, [each.value for each in found], height=thickness * 0.92, **styles[index])
                panel.hlines(ys, [each.low for each in found], [each.high for each in found], color=INK, linewidth=0.9)
                for y, each in zip(ys, found, strict=True):
                    text = "too few cases" if math.isnan(each.value) else percent(each.value)
                    panel.text(max(0, each.value, each.high) + 0.02, y, text, va="center_baseline", fontsize=8)
            panel.set_title(label(metric))
            panel.tick_params(axis="y", length=0)
        panels[0].set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(len(judges) - 0.45, -0.55))
        panels[0].xaxis.set_major_formatter(PercentFormatter(1))
        panels[0].set_yticks(range(len(judges)), [wrap(named(results, judge)) for judge in judges])
        if groups != [ALL]:
            handles = [Patch(**style) for style in styles]
            add_legend(figure, handles, list(map(wrap, groups)))
    return figure


def accuracy_curves(table: pd.DataFrame, x: pd.Series, *, xlabel: str, levels: Mapping[str, float]) -> Figure:
    """A line for each `judge` in the table, with its band, and a level line for each score."""
    names = table["judge"].unique()
    styles = dict(zip(names, line_styles(len(names)), strict=True))
    with new_figure(width=COLUMN, height=2.7 + 0.1 * len(names)) as figure:
        axes = figure.subplots()
        for name, line in table.groupby("judge", sort=False):
            axes.plot(x[line.index], line["value"], **styles[name])
            axes.fill_between(x[line.index], line["low"], line["high"], color=styles[name]["color"], alpha=0.12, lw=0)
        for (name, level), dashes in zip(levels.items(), cycle(["--", ":", "-."])):
            styles[name] = {"color": INK, "linestyle": dashes, "linewidth": 1}
            axes.axhline(level, **styles[name])
        axes.set(xlabel=xlabel, ylabel="Accuracy")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(_as_percent)
        axes.grid(axis="y")
        legend(figure, styles)
    return figure


def _as_percent(share: float, _position: float) -> str:
    """Not a lambda, since a figure must pickle to be drawn on the second core."""
    return f"{100 * share:g}%"
