"""The figures of an effect's report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from analysis.effects.balance import BALANCED
from analysis.effects.part import Part
from analysis.effects.scale import Scale
from analysis.report import bar_styles, line_styles, new_figure
from analysis.report.figures import INK, RULE, add_legend, legend, panel_grid, wrap

GUIDE: dict[str, Any] = {"color": INK, "linewidth": 0.6, "linestyle": ":", "zorder": 1}

Styles = Mapping[str, dict[str, Any]]  # matplotlib's settings for each group


def forest_figure(rows: pd.DataFrame, *, down: str, series: str, scales: Mapping[str, Scale]) -> Figure:
    """A panel per outcome, a line per value of the column `down`, and a marker per value of `series`."""
    lines = rows[down].unique().tolist()
    names = rows[series].unique().tolist()
    styles = dict(zip(names, line_styles(len(names)), strict=True))
    shifts = (np.arange(len(names)) - (len(names) - 1) / 2) * min(0.2, 0.7 / len(names))
    with new_figure() as figure:
        height = 0.75 + len(lines) * max(0.3, 0.13 * len(names))
        panels = panel_grid(figure, len(scales), row_height=height)
        for axes, (outcome, scale) in zip(panels, scales.items(), strict=True):
            for name, shift in zip(names, shifts, strict=True):
                these = rows[(rows["outcome"] == outcome) & (rows[series] == name)].dropna(subset="value")
                places = np.array([lines.index(line) for line in these[down]]) + shift
                value, errors = _with_errors(these, scale)
                axes.errorbar(value, places, xerr=errors, linestyle="", **styles[name] | {"markersize": 4.5})
            axes.axvline(0, **GUIDE)
            axes.set_yticks(range(len(lines)), [wrap(line, 30) for line in lines])
            axes.set(title=wrap(outcome, 26), xlabel=f"Effect, in {scale.unit}", ylim=(len(lines) - 0.5, -0.5))
            axes.tick_params(axis="y", length=0)
            _tidy_numbers(axes.xaxis)
        if len(names) > 1:
            legend(figure, styles)
    return figure


def overlap_figure(parts: Mapping[str, Part]) -> Figure:
    """Histograms of the propensity, the treated above and the untreated below. Shading marks those left out."""
    with new_figure() as figure:
        for axes, (name, part) in zip(panel_grid(figure, len(parts), row_height=2.7), parts.items(), strict=True):
            assert part.propensity is not None
            propensity = part.propensity[part.tested]
            treated = part.treated[part.tested]
            edges = np.linspace(0, 1, 41)
            bars = []
            for sign, arm, style in zip((1, -1), (treated, ~treated), bar_styles(2), strict=True):
                shares = np.histogram(propensity[arm], edges)[0] / arm.sum()
                bars.append(axes.bar(edges[:-1], sign * shares, 0.92 * edges[1], align="edge", **style)[0])
            left_out = [(0, part.overlap.low), (part.overlap.high, 1)] if part.overlap else [(0, 1)]
            for start, end in left_out:
                axes.axvspan(start, end, color=RULE, linewidth=0, zorder=0)
            axes.axhline(0, color=INK, linewidth=0.6)
            axes.set(title=wrap(name), xlabel="Propensity", xlim=(0, 1))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.yaxis.set_major_formatter(lambda share, _: f"{abs(100 * share):.3g}%")
            _label_left(axes, "Share of the arm")
        add_legend(figure, bars, ["Treated", "Untreated"])
    return figure


def balance_figure(tables: Mapping[str, pd.DataFrame], terms: list[str]) -> Figure:
    """Standardised differences in `terms`, from each group's table of `balance`."""
    after, before = line_styles(2)
    styles: dict[str, dict[str, Any]] = {
        "Before weighting": before | {"linewidth": 0},
        "After": after | {"linewidth": 0, "markersize": 4.5},
    }
    with new_figure() as figure:
        panels = panel_grid(figure, len(tables), row_height=0.8 + 0.2 * len(terms))
        for axes, (name, table) in zip(panels, tables.items(), strict=True):
            shown = table.drop_duplicates("term").set_index("term").reindex(terms)
            axes.axvspan(-BALANCED, BALANCED, color=RULE, linewidth=0, zorder=0)
            axes.axvline(0, **GUIDE)
            axes.hlines(range(len(terms)), shown["before"], shown["after"], color=INK, linewidth=0.4, zorder=1)
            for stage, style in zip(("before", "after"), styles.values(), strict=True):
                axes.plot(shown[stage].to_numpy(), range(len(terms)), **style)
            axes.set_yticks(range(len(terms)), [term if len(term) <= 36 else f"{term[:35]}…" for term in terms])
            axes.set(title=wrap(name), xlabel="Standardised difference", ylim=(len(terms) - 0.5, -0.5))
            axes.tick_params(axis="y", length=0)
        legend(figure, styles)
    return figure


def conditional_figure(rows: pd.DataFrame, scale: Scale) -> Figure:
    """One outcome's rows of `conditional_effects`: a panel per predictor, and a line per group."""
    groups = rows["group"].unique().tolist()
    predictors = rows["predictor"].unique().tolist()
    styles = dict(zip(groups, line_styles(len(groups)), strict=True))
    with new_figure() as figure:
        for axes, predictor in zip(panel_grid(figure, len(predictors), row_height=2.3), predictors, strict=True):
            shown = rows[rows["predictor"] == predictor]
            points = shown["at"].unique().tolist()
            if isinstance(points[0], str) or len(points) <= 2:
                _draw_categories(axes, shown, points, styles, scale)
            else:
                _draw_curves(axes, shown, styles, scale)
                _tidy_numbers(axes.xaxis, integer=all(at == round(at) for at in points))
            axes.axhline(0, **GUIDE)
            axes.set_title(wrap(predictor, 26))
            _tidy_numbers(axes.yaxis)
            _label_left(axes, f"Effect, in {scale.unit}")
        if len(groups) > 1:
            legend(figure, styles)
    return figure


def _draw_categories(axes: Axes, rows: pd.DataFrame, points: list[Any], styles: Styles, scale: Scale) -> None:
    for index, (group, style) in enumerate(styles.items()):
        these = rows[rows["group"] == group]
        value, errors = _with_errors(these, scale)
        shift = (index - (len(styles) - 1) / 2) / 8
        places = np.array([points.index(at) for at in these["at"]]) + shift
        axes.errorbar(places, value, errors, linestyle="", **style)
    labels = [wrap(at, 18) if isinstance(at, str) else f"{at:g}" for at in points]
    axes.set_xticks(range(len(points)), labels, rotation=90 if len("".join(labels)) > 24 else 0)
    axes.set_xlim(-0.5, len(points) - 0.5)


def _draw_curves(axes: Axes, rows: pd.DataFrame, styles: Styles, scale: Scale) -> None:
    for group, style in styles.items():
        these = rows[rows["group"] == group]
        value, errors = _with_errors(these, scale)
        places = these["at"].to_numpy(dtype=float)
        axes.plot(places, value, **style)
        axes.fill_between(places, value - errors[0], value + errors[1], color=style["color"], alpha=0.15, linewidth=0)


def _with_errors(rows: pd.DataFrame, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    value, low, high = rows[["value", "low", "high"]].to_numpy(dtype=float).T * scale.factor
    return value, np.array([value - low, high - value])


def _tidy_numbers(axis: Any, *, integer: bool = False) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=integer))
    axis.set_major_formatter(StrMethodFormatter("{x:z,.10g}"))


def _label_left(axes: Axes, label: str) -> None:
    place = axes.get_subplotspec()
    if place and place.is_first_col():
        axes.set_ylabel(label)
