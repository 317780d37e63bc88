"""Figures of crowds against scores."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.report.cells import estimated_groups, label, named
from analysis.crowds.results import Results
from analysis.export.format import ALL
from analysis.report import bar_styles, line_styles, new_figure
from analysis.report.figures import COLOURS, INK, RULE, add_legend, legend, wrap
from analysis.report.words import percent


def rates_by_group(results: Results, method: str = "blocks") -> Figure:
    """The paper's Figure 1, with every condition and score: accuracy and the two error rates in each group."""
    groups = estimated_groups(results) or [ALL]
    judges = [judge.name for judge in results.judges if len(judge.cases)]
    styles, thickness = bar_styles(len(groups)), 0.76 / len(groups)
    with new_figure(height=1.1 + len(judges) * max(0.6, 0.2 + 0.24 * len(groups))) as figure:
        panels = figure.subplots(ncols=len(BY_GROUP), sharex=True, sharey=True, gridspec_kw={"wspace": 0.08})
        for panel, metric in zip(panels, BY_GROUP, strict=True):
            for index, group in enumerate(groups):
                found = [results.estimate(judge=judge, group=group, metric=metric, method=method) for judge in judges]
                ys = [row + (index - (len(groups) - 1) / 2) * thickness for row in range(len(judges))]
                panel.barh(ys, [each.value for each in found], height=thickness * 0.92, **styles[index])
                panel.hlines(ys, [each.low for each in found], [each.high for each in found], color=INK, linewidth=0.9)
                for y, each in zip(ys, found, strict=True):
                    text, end = ("too few cases", 0.0) if math.isnan(each.value) else (percent(each.value), each.value)
                    panel.text(max(end, each.high) + 0.02, y, text, va="center_baseline", fontsize=8)
            panel.set_title(label(metric))
            panel.tick_params(axis="y", length=0)
        panels[0].set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(len(judges) - 0.45, -0.55))
        panels[0].xaxis.set_major_formatter(PercentFormatter(1))
        panels[0].set_yticks(range(len(judges)), [wrap(named(results, judge)) for judge in judges])
        if groups != [ALL]:
            handles = [Patch(**style) for style in styles]
            add_legend(figure, handles, list(map(wrap, groups)))
    return figure


def differences(tests: Mapping[str, Any], margin: float | None) -> Figure:
    """A forest plot of differences in accuracy."""
    labels = [wrap(name, 48) for name in tests]
    rows, lines = range(len(tests)), max(name.count("\n") for name in labels)
    middle, low, high = ([100 * getattr(t, end) for t in tests.values()] for end in ("difference", "low", "high"))
    with new_figure(height=0.8 + (0.27 + 0.13 * lines) * len(tests)) as figure:
        axes = figure.subplots()
        if margin:
            axes.axvspan(-100 * margin, 100 * margin, color=RULE, alpha=0.6, linewidth=0)
        axes.axvline(0, color=INK, linewidth=0.6)
        axes.hlines(rows, low, high, color=COLOURS[0], linewidth=1.4)
        axes.plot(middle, rows, "o", color=COLOURS[0], markersize=5)
        reach = 1.08 * max(*map(abs, low + high), 100 * (margin or 0))
        axes.set(xlim=(-reach, reach), ylim=(len(tests) - 0.5, -0.5), xlabel="Difference (percentage points)")
        axes.set_yticks(rows, labels)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    return figure


def accuracy_curves(table: pd.DataFrame, x: pd.Series, *, xlabel: str, levels: Mapping[str, float]) -> Figure:
    """A line for each `judge` in the table, with its band, and a level line for each score."""
    names = table["judge"].unique()
    styles = dict(zip(names, line_styles(len(names)), strict=True))
    with new_figure(height=3.1) as figure:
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
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.grid(axis="y")
        legend(figure, styles)
    return figure
