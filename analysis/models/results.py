"""Parts of a results folder that every model command shares."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from analysis.evaluation import TOO_FEW_RULE, Evaluation, Judge
from analysis.export.format import ALL
from analysis.metrics import METRICS
from analysis.models.cases import Cases
from analysis.report import Report, Table, new_figure
from analysis.report.figures import COLOURS, COLUMN, INK
from analysis.report.words import MISSING, count, number, percent, series
from analysis.resampling import MOST_DRAWS

TEST_COLUMNS = ["test", "judge", "versus", "metric", "statistic", "df", "p", "p_holm", "difference", "low", "high"]
REPORTED = ("auc", "accuracy", "false_positive_rate", "false_negative_rate")
ROC_GRID = np.linspace(0, 1, 201)  # false positive rates
RESAMPLES = 1000


def evaluate(judges: Sequence[Judge], *, groups: Sequence[str], seed: int) -> Evaluation:
    """Measure judges of the same rows. Beyond a million people, fewer resamples keep that within memory."""
    people = judges[0].cases.index.nunique()
    return Evaluation(judges, groups=groups, resamples=min(RESAMPLES, MOST_DRAWS // people), seed=seed)


def roc_curve(*, score: ArrayLike, outcome: ArrayLike) -> NDArray[np.float64]:
    """The true positive rate at each point of `ROC_GRID`, so that the curves of several splits can be averaged."""
    yes, cases = counts_by_score(score, outcome)
    no = cases - yes
    hit_rates = np.append(0, yes.cumsum()) / yes.sum()
    false_alarm_rates = np.append(0, no.cumsum()) / no.sum()
    return np.interp(ROC_GRID, false_alarm_rates, hit_rates)


def counts_by_score(score: ArrayLike, outcome: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The "yes" cases and all cases at each distinct score, from the highest down."""
    ranks = np.unique(-np.asarray(score, dtype=float), return_inverse=True)[1]
    yes = np.bincount(ranks, np.asarray(outcome, dtype=float))
    return yes.astype(float), np.bincount(ranks).astype(float)


def roc_figure(curves: Mapping[str, NDArray[np.float64]]) -> Figure:
    """Draw curves from `roc_curve`, each under its label."""
    with new_figure(width=COLUMN, height=COLUMN) as figure:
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
    whose = f"from {people:,} people" if cases.columns.id else "each taken to be one person"
    sentences = [f"{count(len(cases), 'row')} of {source} were used, {whose}."]
    window = f' by {cases.columns.horizon:g} on "{cases.columns.time}"' if cases.columns.time else ""
    for name, values in cases.outcomes.items():
        if values.dropna().isin((0, 1)).all():
            sentences.append(f'The outcome "{name}" is yes{window} in {percent(values.mean())} of them.')
    report.paragraph(" ".join(sentences))
    for note in [*cases.table.notes, *cases.notes]:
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


def add_group_table(
    report: Report,
    estimates: pd.DataFrame,
    labels: Mapping[str, str],
    *,
    title: str,
    footnote: str,
    headline: bool = False,
) -> None:
    """Show the `REPORTED` metrics of the judges that have `labels`, by group, with the counts behind them."""
    found = {(row.judge, row.group, row.metric): row for row in estimates.itertuples()}
    sizes = _counts(estimates, "auc")
    with_outcome = _counts(estimates, "false_negative_rate")
    grouped = len(sizes) > 1
    rows = []
    for judge, label in labels.items():
        for group, size in sizes.items():
            names = [label, group] if grouped else [label]
            cells = [_cell(found.get((judge, group, metric))) for metric in REPORTED]
            rows.append([*names, f"{size:,}", f"{with_outcome[group]:,}", *cells])
    headings = ["Judge", "Group"] if grouped else ["Judge"]
    footnote += " Yes is the number of cases with the outcome."
    if grouped:
        footnote += f" {TOO_FEW_RULE}"
    columns = [*headings, "Cases", "Yes", *(METRICS[metric].label for metric in REPORTED)]
    report.table(
        Table(title=title, columns=columns, labels=len(headings), rows=rows, footnote=footnote, headline=headline)
    )
    note_small_groups(report, estimates)


def note_small_groups(report: Report, estimates: pd.DataFrame) -> None:
    """Name the groups that are too small for some of their figures."""
    lacking = estimates[estimates["value"].isna() & (estimates["group"] != ALL)]
    if len(lacking):
        sizes = _counts(estimates, "auc")
        groups = series(f"{group} ({count(sizes[group], 'case')})" for group in lacking["group"].unique())
        report.note(f"Too few cases were tested for some or all of the figures of {groups}. {TOO_FEW_RULE}")


def _counts(estimates: pd.DataFrame, metric: str) -> dict[str, int]:
    """The cases behind a metric in each group. The judges of one table have the same cases."""
    rows = estimates[estimates["metric"] == metric]
    return rows.groupby("group", sort=False)["cases"].max().to_dict()


def _cell(estimate: Any) -> str:
    if estimate is None:
        return MISSING
    write = percent if METRICS[estimate.metric].percent else partial(number, digits=3)
    if np.isnan(estimate.low):
        return write(estimate.value)
    return f"{write(estimate.value)}\n{write(estimate.low)} to {write(estimate.high)}"
