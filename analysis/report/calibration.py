"""The figure of calibration."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.report.figures import INK, legend, line_styles, new_figure, panel_grid, wrap


def calibration_figure(
    panels: Mapping[str, Mapping[str, pd.DataFrame]],
    *,
    xlabel: str = "Predicted probability",
    ylabel: str = "Share with the outcome",
    scores: Mapping[str, str] | None = None,
) -> Figure:
    """Draw tables from `analysis.calibration.calibration`: `panels[title][label]` is one line.

    A panel shows probabilities, with the diagonal, unless `scores` gives its title the label of another scale.
    """
    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    styles = dict(zip(labels, line_styles(len(labels)), strict=True))
    with new_figure() as figure:
        for axes, (title, lines) in zip(panel_grid(figure, len(panels)), panels.items(), strict=True):
            for label, table in lines.items():
                errors = np.abs(table[["low", "high"]].to_numpy().T - table["observed"].to_numpy())
                axes.errorbar(table["score"], table["observed"], errors, elinewidth=0.5, **styles[label])
            axes.set(title=wrap(title), xlabel=(scores or {}).get(title, xlabel), ylim=(-0.03, 1.03))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            if title in (scores or {}):
                axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
            else:
                axes.plot([0, 1], [0, 1], color=INK, linewidth=0.6, linestyle=":", zorder=1)
                axes.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1])
                axes.xaxis.set_major_formatter(PercentFormatter(1))
            if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
                axes.set_ylabel(ylabel)
        if len(labels) > 1:
            legend(figure, styles)
    return figure
