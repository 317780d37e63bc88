"""The scored table, and its report."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.models.cases import Cases
from analysis.models.design import Floats
from analysis.models.results import add_data_section, estimates, group_table, roc_curve, roc_figure
from analysis.models.saved import LinearModel
from analysis.report import Report
from analysis.report import Table as Shown
from analysis.report.words import count, percent, series
from analysis.tables import ROW_NAMES, Table
from analysis.tables.table import category_key


def build_report(table: Table, chances: Floats, *, column: str, method: str) -> Report:
    report = Report(title=f"Scores for {Path(table.name).name}", subtitle=count(len(table), "row"))
    names = [ROW_NAMES, *table.columns] if ROW_NAMES in table and ROW_NAMES not in table.columns else table.columns
    report.data("scored", pd.DataFrame({name: _cells(table, name) for name in names} | {column: chances}))
    report.section("Scores")
    report.paragraph(
        f'scored.csv is the table with one more column, "{column}": the probability that the outcome is yes. {method} '
        f"The scores run from {percent(np.nanmin(chances))} to {percent(np.nanmax(chances))}, with a mean of "
        f"{percent(float(np.nanmean(chances)))}."
    )
    return report


def add_accuracy(report: Report, cases: Cases, chances: Floats, *, column: str) -> None:
    """Judge the scores, and any baseline, on the rows that have an outcome."""
    scores = {column: chances[cases.rows]}
    shared = {"outcome": cases.outcome, "groups": cases.groups}
    parts = [estimates(column, score=scores[column], predicted=scores[column] > 0.5, **shared)]  # type: ignore[arg-type]
    if cases.columns.baseline and cases.baseline is not None:
        scores[cases.columns.baseline] = cases.baseline
        parts.append(estimates(cases.columns.baseline, score=cases.baseline, **shared))  # type: ignore[arg-type]
    found = pd.concat(parts, ignore_index=True)
    report.data("estimates", found)
    footnote = 'A score above 0.5 counts as "yes".' + (" The baseline has no cut-off here." if len(scores) > 1 else "")
    labels = {name: name for name in scores}
    report.table(group_table(found, labels, title="How well the scores predict", footnote=footnote, headline=True))
    if 0 < cases.outcome.mean() < 1:
        curves = {name: roc_curve(score=score, outcome=cases.outcome) for name, score in scores.items()}
        report.figure(roc_figure(curves), name="roc", title="ROC curve.", alt="The ROC curve whose AUC is above.")
    add_data_section(report, cases)


def add_model(report: Report, model: LinearModel) -> None:
    pairs = zip(
        ["(intercept)", *model.encoding.names], [model.intercept, *(t.coefficient for t in model.terms)], strict=True
    )
    report.section("The model")
    report.table(
        Shown(
            title=model.description or "Coefficients",
            columns=["Term", "Log odds per unit"],
            rows=[[name, f"{value:.4g}"] for name, value in pairs],
        )
    )


def surprises(table: Table, predictors: pd.DataFrame, model: LinearModel) -> Iterator[str]:
    """Say where new cases hold what the model has no term for."""
    for name, values in predictors.items():
        terms = [term for term in model.terms if term.predictor == name]
        category = model.predictors[str(name)] == "category"
        gaps = int(values.isna().sum())
        if gaps and not any(term.test == "missing" for term in terms):
            stand_in = "the commonest category" if category else f"{terms[0].fill:g}"
            yield f'"{name}" is missing in {count(gaps, "row")}, and counts there as {stand_in}.'
        known = {category_key(level) for level in model.categories.get(str(name), ())}
        if not known:
            continue
        labels = values.dropna().astype(str)
        new = labels[~labels.map(category_key).isin(known)]
        if len(new):
            rare = any(term.test == "other" for term in terms)
            if not rare and len(new) > max(1, len(labels) / 2):
                shown = series(model.categories[str(name)][:10])
                raise table.fault(
                    new.index[0], str(name), f"is new to the model, like most of its column. Use {shown}."
                )
            yield (
                f'"{name}" has no term for its category in {count(len(new), "row")}, such as "{new.iloc[0]}". '
                f"Those count as {'a rare category' if rare else 'the commonest category'}."
            )


def _cells(table: Table, name: str) -> pd.Series:
    """The cells as written, except that numbers take a decimal point and lose any thousands separators."""
    text = table.text(name)
    with suppress(InputError):
        values = table.values(name)
        if values.dtype == float:
            same = (pd.to_numeric(text, errors="coerce") == values) | values.isna()
            return text.where(same, values.astype(str).str.removesuffix(".0"))
    return text
