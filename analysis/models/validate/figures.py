"""ROC curves and calibration, with a panel for each stratum or group."""

import math
from itertools import product

import numpy as np
import pandas as pd

from analysis.calibration import calibration
from analysis.export.format import ALL
from analysis.metrics import METRICS, auc
from analysis.models.results import draw_roc, roc_curve, roc_figure
from analysis.models.validate.run import Validation
from analysis.report import Report, calibration_figure, new_figure
from analysis.report.figures import panel_grid, wrap
from analysis.report.words import number
from analysis.resampling import too_few

MOST_PANELS = 18
TITLE_WIDTH = 26  # letters
BIN_CASES = 40  # a bin has about this many cases or more


def add_roc(report: Report, validation: Validation) -> None:
    panels = {}
    for stratum in list(validation.fitted)[:MOST_PANELS]:
        rows = validation.judged[stratum]
        pairs = {role: {"score": rows[f"{role}_score"], "outcome": rows["outcome"]} for role in validation.roles}
        panels[stratum] = {
            f"{name} ({number(float(auc(**pair)), 3)})": roc_curve(**pair) for name, pair in pairs.items()
        }
    if len(panels) == 1:
        figure = roc_figure(*panels.values())
    else:
        with new_figure() as figure:
            grid = panel_grid(figure, len(panels), row_height=3.4 if len(panels) in (2, 4) else 2.85)
            for panel, (stratum, curves) in zip(grid, panels.items(), strict=True):
                draw_roc(panel, curves)
                panel.set_title(wrap(stratum, TITLE_WIDTH))
                if not panel.get_subplotspec().is_first_col():  # type: ignore[union-attr]
                    panel.set_ylabel("")
    caption = "The AUC is in brackets." + _cut(len(validation.fitted))
    alt = "ROC curves on the test rows. The table of test results has the area under each."
    report.figure(figure, name="roc", title="ROC curves.", alt=alt, caption=caption)


def calibration_table(validation: Validation) -> pd.DataFrame:
    parts = []
    for stratum in validation.judged:
        judges = {role: validation.judge(role, stratum) for role in validation.roles}
        for group, role in product([ALL, *validation.groups], judges):
            cases = judges[role].within(group).cases
            if group != ALL and too_few(METRICS["accuracy"], cases):
                continue
            bins = min(10, max(2, len(cases) // BIN_CASES))
            part = calibration(score=cases["probability"], outcome=cases["outcome"], bins=bins)
            part = part.rename(columns={"score": "probability"})
            parts.append(part.assign(judge=judges[role].name, group=group, stratum=stratum, role=role))
    return pd.concat(parts)[["judge", "group", "cases", "probability", "observed", "low", "high", "stratum", "role"]]


def add_calibration(report: Report, bins: pd.DataFrame, *, panel: str) -> None:
    """Draw rows of `calibration_table`, with a panel for each value of the column `panel`."""
    panels = {
        "Test rows" if title == ALL else str(title): {
            str(role): line.rename(columns={"probability": "score"}) for role, line in lines.groupby("role", sort=False)
        }
        for title, lines in list(bins.groupby(panel, sort=False))[:MOST_PANELS]
    }
    figure = calibration_figure(panels)
    reach = min(1, math.ceil(bins[["probability", "high"]].max(axis=None) * 5) / 5)  # rare outcomes fill a corner
    ticks = np.arange(0, reach + 0.01, 0.2 if reach > 0.4 else 0.1)
    for axes, title in zip(figure.axes, panels, strict=True):
        axes.set_title(wrap(title, TITLE_WIDTH), loc="left", fontsize=10)
        axes.set(xticks=ticks, yticks=ticks, xlim=(-0.03 * reach, 1.05 * reach), ylim=(-0.03 * reach, 1.03 * reach))
    if len(panels) == 1:
        figure.set_figheight(figure.get_figwidth())
        figure.axes[0].set_box_aspect(1)
    report.figure(
        figure,
        name="calibration" if panel == "stratum" else "calibration-groups",
        title="Calibration." if panel == "stratum" else "Calibration by group.",
        alt="The share with the outcome against the predicted probability. calibration.csv has the values.",
        caption="Each point is a bin of test rows, with Wilson's 95% interval. On the diagonal, a probability means "
        f"what it says.{_cut(bins[panel].nunique())}",
    )


def _cut(panels: int) -> str:
    return f" Only the first {MOST_PANELS} of {panels} are drawn." if panels > MOST_PANELS else ""
