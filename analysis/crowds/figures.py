"""Figures of crowds against scores."""

import math
from textwrap import fill

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.results import Results
from analysis.export.format import ALL
from analysis.metrics import METRICS
from analysis.report import bar_styles, new_figure
from analysis.report.words import percent


def rates_by_group(results: Results) -> Figure:
    """The paper's Figure 1, with every condition and score: accuracy and the two error rates in each group."""
    groups = results.settings.groups or [ALL]
    judges = [judge.name for judge in results.judges if len(judge.cases)]
    labels = [_wrap(f"{name} crowd" if name in results.settings.conditions else name) for name in judges]
    styles, thickness = bar_styles(len(groups)), 0.76 / len(groups)
    with new_figure(height=1.1 + len(judges) * max(0.6, 0.2 + 0.24 * len(groups))) as figure:
        panels = figure.subplots(ncols=len(BY_GROUP), sharex=True, sharey=True, gridspec_kw={"wspace": 0.08})
        for panel, metric in zip(panels, BY_GROUP, strict=True):
            for index, group in enumerate(groups):
                for row, judge in enumerate(judges):
                    value = results.value(judge=judge, group=group, metric=metric, method="blocks")
                    y = row + (index - (len(groups) - 1) / 2) * thickness
                    label, width = ("no data", 0.0) if math.isnan(value) else (percent(value), value)
                    panel.barh(y, width, height=thickness * 0.92, **styles[index])
                    panel.text(width + 0.02, y, label, va="center_baseline", fontsize=8)
            panel.set_title(METRICS[metric].label)
            panel.tick_params(axis="y", length=0)
        panels[0].set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(len(judges) - 0.45, -0.55))
        panels[0].xaxis.set_major_formatter(PercentFormatter(1))
        panels[0].set_yticks(range(len(judges)), labels)
        if results.settings.groups:
            handles = [Patch(**style) for style in styles]
            columns = min(len(groups), 6 if max(map(len, groups)) <= 9 else 3)
            figure.legend(handles, list(map(_wrap, groups)), loc="outside upper right", ncols=columns)
    return figure


def _wrap(label: str) -> str:
    return fill(label, 22, max_lines=3, placeholder="…")
