"""Parts of a results folder that every model command shares."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from analysis.metrics import METRICS
from analysis.models.cases import Cases
from analysis.report import Report, Table, new_figure
from analysis.report.figures import COLOURS, INK
from analysis.report.words import count, number, percent

ESTIMATE_COLUMNS = ["judge", "group", "metric", "method", "value", "low", "high"]
TEST_COLUMNS = ["test", "judge", "versus", "metric", "statistic", "df", "p", "p_holm", "difference", "low", "high"]
REPORTED = ("auc", "accuracy", "false_positive_rate", "false_negative_rate")
ROC_GRID = np.linspace(0, 1, 201)  # false positive rates


def estimates(
    judge: str,
    *,
    outcome: ArrayLike,
    groups: Mapping[str, NDArray[np.bool_]],
    tested: ArrayLike | None = None,
    metrics: Sequence[str] = REPORTED,
    **judgements: ArrayLike,
) -> pd.DataFrame:
    """One judge's rows of estimates.csv, by group, from `score` and `predicted`. Undefined ones are left out.

    With `tested` shaped (splits, rows) the method is `splits`, and the judgements may have that shape too. Otherwise
    it is `pooled`, over the rows that `tested` marks or over all.
    """
    rows = []
    for group, members in groups.items():
        weights = members if tested is None else members * np.asarray(tested)
        for name in metrics:
            if METRICS[name].reads in judgements:
                values = METRICS[name](outcome=outcome, weights=weights, **judgements)
                summary = ("splits", *spread(values)) if np.ndim(values) else ("pooled", float(values), np.nan, np.nan)
                rows.append((judge, group, name, *summary))
    return pd.DataFrame(rows, columns=ESTIMATE_COLUMNS).dropna(subset="value").reset_index(drop=True)


def spread(values: ArrayLike) -> tuple[float, float, float]:
    """The mean over splits, and the 2.5th and 97.5th percentiles. Splits overlap: it is no confidence interval."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = np.nanpercentile(np.asarray(values), [2.5, 97.5])
        return float(np.nanmean(np.asarray(values))), float(low), float(high)


def roc_curve(*, score: ArrayLike, outcome: ArrayLike) -> NDArray[np.float64]:
    """The true positive rate at each point of `ROC_GRID`, so that the curves of several splits can be averaged."""
    ranks = np.unique(-np.asarray(score, dtype=float), return_inverse=True)[1]
    yes = np.asarray(outcome, dtype=float)
    hits, alarms = (np.append(0, np.bincount(ranks, each).cumsum()) / each.sum() for each in (yes, 1 - yes))
    return np.interp(ROC_GRID, alarms, hits)


def roc_figure(curves: Mapping[str, NDArray[np.float64]]) -> Figure:
    """Draw curves from `roc_curve`, each under its label."""
    with new_figure(height=4.6) as figure:
        draw_roc(figure.subplots(), curves)
    return figure


def draw_roc(panel: Axes, curves: Mapping[str, NDArray[np.float64]]) -> None:
    panel.plot([0, 1], [0, 1], color=INK, linewidth=0.6, linestyle=":")
    styles = zip(cycle(colour for colour in COLOURS if colour != "#F0E442"), cycle(["-", "--", "-."]))
    lines = [
        panel.plot([0, *ROC_GRID], [0, *curve], color=colour, linestyle=dashes, linewidth=1.3)[0]
        for curve, (colour, dashes) in zip(curves.values(), styles, strict=False)
    ]
    panel.set(xlim=(0, 1), ylim=(0, 1.005), aspect="equal", xlabel="False positive rate", ylabel="True positive rate")
    panel.legend(lines, [fill(label, 36) for label in curves], loc="lower right", fontsize=8)


def add_data_section(report: Report, cases: Cases) -> None:
    """Say which rows and predictors were used, and what was left out."""
    report.section("Data")
    people = len(np.unique(cases.person))
    source = Path(cases.table.name).name
    sentences = [f"{count(len(cases), 'row')} of {source} were used, from {people:,} people."]
    if not cases.columns.id:
        sentences = [f"{count(len(cases), 'row')} of {source} were used, each taken to be one person."]
    window = f' by {cases.columns.horizon:g} on "{cases.columns.time}"' if cases.columns.time else ""
    for name, values in cases.outcomes.items():
        if values.dropna().isin((0, 1)).all():
            sentences.append(f'The outcome "{name}" is yes{window} in {percent(values.mean())} of them.')
    report.paragraph(" ".join(sentences))
    for note in cases.notes:
        report.note(note)
    rows = [
        [str(name), cases.kinds[str(name)], f"{values.nunique():,}", percent(values.isna().mean())]
        for name, values in cases.predictors.items()
    ]
    report.table(
        Table(
            title="Predictors",
            columns=["Predictor", "Read as", "Distinct values", "Missing"],
            labels=2,
            rows=rows,
            footnote="A missing number takes the training rows' median, and a term of its own marks it as missing. "
            'Rare categories are pooled. A count such as "3 or more" is read as 3.',
        )
    )


def group_table(
    found: pd.DataFrame, labels: Mapping[str, str], *, title: str, footnote: str = "", headline: bool = False
) -> Table:
    """The `REPORTED` metrics from rows of estimates.csv, by group, for the judges that have `labels`."""
    values = found.set_index(["judge", "group", "metric"])["value"].to_dict()
    groups = found["group"].unique().tolist()

    def cell(judge: str, group: str, metric: str) -> str:
        value = values.get((judge, group, metric), np.nan)
        return percent(value) if METRICS[metric].percent else number(value, 3)

    grouped = len(groups) > 1
    return Table(
        title=title,
        columns=["Judge", *(["Group"] if grouped else []), *(METRICS[metric].label for metric in REPORTED)],
        labels=1 + grouped,
        rows=[
            [label, *([group] if grouped else []), *(cell(judge, group, metric) for metric in REPORTED)]
            for judge, label in labels.items()
            for group in groups
        ],
        footnote=footnote,
        headline=headline,
    )
