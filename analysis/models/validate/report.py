"""The results folder of a validation."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.evaluation import TOO_FEW_RULE
from analysis.export.format import ALL
from analysis.models.opening import add_auc_figure, against_baseline, auc_text, base_rate
from analysis.models.results import REPORTED, add_data_section, note_small_groups
from analysis.models.validate.figures import BIN_CASES, add_calibration, add_roc, calibration_table
from analysis.models.validate.method import add_method, add_models
from analysis.models.validate.run import BASELINE, MODEL, Validation
from analysis.report import Mark, Report, Table
from analysis.report.words import count, number, p_value, percent

Cells = Mapping[str, tuple[str, Callable[[float], str]]]  # each metric's heading, and how it is written

WHOLE = partial(number, digits=0)
TENTHS = partial(number, digits=1)
THREE = partial(number, digits=3)
PERFORMANCE: Cells = {
    "cases": ("Rows", WHOLE),
    "auc": ("AUC", THREE),
    "h": ("H", THREE),
    "average_precision": ("AP", THREE),
    "accuracy": ("Accuracy", percent),
    "rmse": ("RMSE", THREE),
    "sar": ("SAR", THREE),
    "sharp": ("SHARP", THREE),
}
TOP: Cells = {
    "base_rate": ("Base rate", percent),
    "top_cases": ("Cases", TENTHS),
    "top_hits": ("Hits", TENTHS),
    "top_hit_rate": ("Hit rate", percent),
    "top_capture_rate": ("Capture rate", percent),
    "top_lift": ("Lift", number),
}
CALIBRATION: Cells = {
    "base_rate": ("Observed", percent),
    "mean_probability": ("Predicted", percent),
    "calibration_slope": ("Slope", number),
}
FAIRNESS: Cells = {
    "cases": ("Rows", WHOLE),
    "auc": ("AUC", THREE),
    "false_positive_rate": ("FPR", percent),
    "false_negative_rate": ("FNR", percent),
    "top_share": ("In top", percent),
    "base_rate": ("Observed", percent),
    "mean_probability": ("Predicted", percent),
}


def build_report(validation: Validation, estimates: pd.DataFrame, tests: pd.DataFrame) -> Report:
    cases = validation.division.cases
    strata = validation.division.strata
    trained = sum(len(each.training) for each in strata)
    tested = sum(len(each.test) for each in strata)
    report = Report(
        title=f"Validating a model of {cases.columns.outcomes[0]}",
        subtitle=f"{count(len(strata), 'model')}, {count(trained, 'training row')}, {count(tested, 'test row')}",
    )
    bins = calibration_table(validation)
    overall = estimates[estimates["group"] == ALL]
    predictions = pd.concat(validation.judged[name] for name in validation.fitted).sort_values("line")
    report.data("estimates", estimates)
    report.data("tests", tests)
    report.data("calibration", bins)
    report.data("predictions", predictions.drop(columns="model_score").astype({"outcome": int}))

    _add_opening(report, validation, overall, tests)
    report.section("Performance on the test rows")
    report.paragraph(f"The test rows are {validation.division.method}. No choice in any model drew on them.")
    report.table(_table(validation, overall, PERFORMANCE, "Test results", _footnote(validation), headline=True))
    against = tests[tests["test"] == "auc_against_baseline"]
    if len(against):
        report.table(_against_baseline(validation, against))
    add_roc(report, validation)
    title = f"The top {validation.top * 100:g}%"
    report.section(title)
    footnote = (
        "The hit rate is the share of these cases with the outcome, and the capture rate their share of all cases with "
        "it. Lift is the hit rate over the base rate. Cases tied at the cut-off share the places left in proportion."
    )
    report.table(_table(validation, overall, TOP, f"{title} by predicted risk", footnote))
    report.section("Calibration")
    footnote = "A slope of 1 is ideal. Below 1 the probabilities are spread too widely, and above 1 too narrowly."
    report.table(_table(validation, overall, CALIBRATION, "Observed and predicted rates", footnote))
    add_calibration(report, bins[(bins["group"] == ALL) & bins["stratum"].isin(validation.fitted)], panel="stratum")
    grouped = estimates[estimates["group"] != ALL]
    if len(grouped):
        _add_fairness(report, validation, grouped, bins)
    add_models(report, validation, model_files(validation))
    add_data_section(report, cases)
    add_method(report, validation)
    return report


def _add_opening(report: Report, validation: Validation, overall: pd.DataFrame, tests: pd.DataFrame) -> None:
    """The sentences are of all the test rows together, and the figure has each stratum too."""
    widest, rows = list(validation.judged.items())[-1]
    areas = {(row.stratum, row.role): row for row in overall[overall["metric"] == "auc"].itertuples()}
    whose = "model" if len(validation.fitted) == 1 else f"{len(validation.fitted)} models together"
    sentences = [f"On {count(len(rows), 'test row')}, the {whose} had an AUC of {auc_text(areas[widest, MODEL])}."]
    baseline = str(validation.division.cases.columns.baseline)
    for test in tests[(tests["test"] == "auc_against_baseline") & (tests["stratum"] == widest)].itertuples():
        sentences.append(against_baseline(test, baseline, areas[widest, BASELINE].value))
    report.answer([*sentences, base_rate(rows["outcome"].mean())])

    marks = []
    for (stratum, role), area in areas.items():
        label = "Model" if role == MODEL else baseline
        if len(validation.judged) > 1:
            label += f", {stratum}"
        marks.append(Mark(label, area.value, area.low, area.high, series=role))
    add_auc_figure(report, marks)


def model_files(validation: Validation) -> dict[str, str]:
    """Where each stratum's model is saved, within the folder."""
    files: dict[str, str] = {}
    for index, name in enumerate(validation.fitted, 1):
        stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:100] or "model"
        if f"models/{stem}.json" in files.values():
            stem += f".{index}"
        files[name] = "model.json" if name == ALL else f"models/{stem}.json"
    return files


def save_models(validation: Validation, folder: Path) -> None:
    for name, file in model_files(validation).items():
        (folder / file).parent.mkdir(exist_ok=True)
        validation.fitted[name].model.write(folder / file)


def _table(
    validation: Validation, found: pd.DataFrame, cells: Cells, title: str, footnote: str, *, headline: bool = False
) -> Table:
    labels = {"role": "Judge"}
    if list(validation.judged) != [ALL]:
        labels = {"stratum": "Stratum"} | labels
    if (found["group"] != ALL).any():
        labels["group"] = "Group"
    rows = []
    for names, estimates in found.groupby(list(labels), sort=False):
        values = dict(zip(estimates["metric"], estimates["value"], strict=True))
        rows.append([*names, *(write(values.get(metric, np.nan)) for metric, (_, write) in cells.items())])
    columns = [*labels.values(), *(heading for heading, _ in cells.values())]
    return Table(title=title, columns=columns, rows=rows, labels=len(labels), footnote=footnote, headline=headline)


def _footnote(validation: Validation) -> str:
    prior = "Beta(2, 1 + no / yes), counting the outcomes in that stratum's test rows"
    if validation.severity or len(validation.judged) == 1:
        prior = f"Beta(2, {1 + 1 / validation.severity_in(next(iter(validation.judged))):.3g})"
    sentences = [
        f"Hand's H draws a false positive's share of the cost from {prior}. AP is average precision. Accuracy takes a "
        "probability above 0.5 as yes. SAR is the mean of AUC, accuracy and 1 − RMSE, and SHARP adds H and AP."
    ]
    if len(validation.roles) > 1:
        baseline = validation.division.cases.columns.baseline
        sentences.append(
            f'The baseline is "{baseline}", made a probability by logistic regression on the training rows.'
        )
    if len(validation.judged) > 1:
        sentences.append('In "all", each case has its own stratum\'s probability, and is ranked by it.')
    return " ".join(sentences)


def _against_baseline(validation: Validation, tests: pd.DataFrame) -> Table:
    return Table(
        title=f"AUC against {validation.division.cases.columns.baseline}",
        columns=["Stratum", "Difference", "95% interval", "p", "Holm's p"],
        rows=[
            [r.stratum, THREE(r.difference), f"{THREE(r.low)} to {THREE(r.high)}", p_value(r.p), p_value(r.p_holm)]
            for r in tests.itertuples()
        ],
        footnote="The model's AUC less the baseline's, with DeLong's test.",
        headline=True,
    )


def _add_fairness(report: Report, validation: Validation, grouped: pd.DataFrame, bins: pd.DataFrame) -> None:
    report.section("Fairness")
    footnote = (
        "FPR and FNR are the false positive and false negative rates at a probability of 0.5. In top is the share "
        f"of the group that is in everyone's top {validation.top * 100:g}%. {TOO_FEW_RULE} "
        "estimates.csv has more measures and intervals, and tests.csv tests each group against the largest."
    )
    report.table(
        _table(validation, grouped, FAIRNESS, f"Test results by {validation.division.cases.columns.group}", footnote)
    )
    widest, rows = list(validation.judged.items())[-1]
    note_small_groups(report, grouped[(grouped["stratum"] == widest) & grouped["metric"].isin(REPORTED)])
    sizes = rows["group"].value_counts()
    large = sizes.index[sizes >= BIN_CASES].tolist()
    if large:
        add_calibration(report, bins[(bins["stratum"] == widest) & bins["group"].isin(large)], panel="group")
