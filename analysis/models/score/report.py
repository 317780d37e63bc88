"""The scored table, and its report."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from analysis.errors import InputError
from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.models.cases import Cases
from analysis.models.opening import add_auc_figure, auc_text, base_rate
from analysis.models.results import (
    REPORTED,
    add_data_section,
    add_group_table,
    evaluate,
    roc_curve,
    roc_figure,
)
from analysis.models.saved import LinearModel
from analysis.report import Mark, Report
from analysis.report import Table as Shown
from analysis.report.words import count, number, percent, series
from analysis.tables import ROW_NAMES, Table
from analysis.tables.table import category_key


def build_report(table: Table, added: pd.DataFrame, *, method: str) -> Report:
    """The first of the `added` columns is the probability, and any others are its parts."""
    report = Report(title=f"Scores for {Path(table.name).name}", subtitle=count(len(table), "row"))
    names = list(table.columns)
    if ROW_NAMES in table and ROW_NAMES not in names:
        names.insert(0, ROW_NAMES)
    given = pd.DataFrame({name: _cells(table, name) for name in names})
    report.data("scored", pd.concat([given, added], axis="columns"))
    chances = added.iloc[:, 0]
    report.answer([_range(chances.dropna())])
    report.section("Scores", folded=False)
    report.paragraph(
        f'scored.csv is the table with a new column, "{chances.name}": the probability that the outcome is yes. '
        f"{method}"
    )
    if len(added.columns) > 1:
        report.paragraph(
            f'The columns after it add up to its log odds. "{added.columns[1]}" is those of a typical case, with the '
            "median of each number and the commonest category. Each of the others is what one predictor adds to that."
        )
    return report


def _range(chances: pd.Series) -> str:
    return (
        f"The scores of {count(len(chances), 'row')} run from {percent(chances.min())} to {percent(chances.max())}, "
        f"with a mean of {percent(chances.mean())}."
    )


def add_accuracy(report: Report, cases: Cases, chances: pd.Series, *, seed: int) -> None:
    """Judge the cases' scores, and any baseline."""
    judges = [cases.judge(Judge, str(chances.name), score=chances, predicted=chances > 0.5)]
    footnote = 'Under each figure is its 95% interval. A score above 0.5 counts as "yes".'
    if cases.columns.baseline:
        judges.append(cases.judge(Judge, cases.columns.baseline, score=cases.baseline))
        footnote += " The baseline has no cut-off here."
    estimates = evaluate(judges, groups=cases.group_names, seed=seed).estimates(REPORTED)
    report.data("estimates", estimates)
    labels = {judge.name: judge.name for judge in judges}
    add_group_table(report, estimates, labels, title="How well the scores predict", footnote=footnote, headline=True)
    if 0 < cases.outcome.mean() < 1:
        areas = list(estimates[(estimates["metric"] == "auc") & (estimates["group"] == ALL)].itertuples())
        ranking = f"Their AUC is {auc_text(areas[0])}"
        for baseline in areas[1:]:
            ranking += f", against {number(baseline.value, 3)} for {baseline.judge}"
        report.answer([_range(chances), f"{ranking}.", base_rate(cases.outcome.mean())])
        add_auc_figure(report, [Mark(area.judge, area.value, area.low, area.high, area.judge) for area in areas])
        curves = {judge.name: roc_curve(score=judge.cases["score"], outcome=cases.outcome) for judge in judges}
        report.figure(roc_figure(curves), name="roc", title="ROC curve.", alt="The ROC curve whose AUC is above.")
    add_data_section(report, cases)


def add_model(report: Report, model: LinearModel) -> None:
    names = ["(intercept)", *model.encoding.names]
    values = [model.intercept, *(term.coefficient for term in model.terms)]
    report.section("The model")
    report.table(
        Shown(
            title=model.description or "Coefficients",
            columns=["Term", "Log odds per unit"],
            rows=[[name, f"{value:.4g}"] for name, value in zip(names, values, strict=True)],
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
