"""The results folder of a shortening."""

from pathlib import Path

import pandas as pd

from analysis.export.format import ALL
from analysis.metrics import auc
from analysis.models.opening import add_auc_figure, base_rate
from analysis.models.results import REPORTED, add_data_section, add_group_table, roc_curve, roc_figure
from analysis.models.shorten import summary, wording
from analysis.models.shorten.figures import MOST_ROWS, path_figure, stability_figure
from analysis.models.shorten.run import METHODS, SHEET, Shortening
from analysis.models.shorten.sheet import Sheet, plain, write_sheet
from analysis.report import Mark, Report, Table
from analysis.report.words import MISSING, count, number, p_value, percent


def build_report(found: Shortening) -> Report:
    cases = found.cases
    estimates = found.evaluation.estimates(REPORTED)
    tests = summary.comparison_table(found)
    outcome = cases.columns.outcomes[0]
    judges = [*found.short, *found.references]
    aucs = estimates[(estimates["metric"] == "auc") & (estimates["group"] == ALL)].set_index("judge")
    report = Report(
        title=f'A brief instrument for "{outcome}"',
        subtitle=f"Chosen from {count(len(found.items.names), 'item')} on {len(found.items.outcome):,} training rows, "
        f"and tested on {len(found.test):,} others",
    )
    report.data("estimates", estimates)
    report.data("tests", tests)
    coefficients = summary.coefficient_table(found)
    report.data("coefficients", coefficients)
    report.data("stability", summary.stability_table(found))
    report.data("paths", summary.path_table(found))
    report.data("predictions", summary.prediction_table(found))

    report.answer([*wording.answer(found, aucs, tests), base_rate(found.test.outcome.mean())])
    marks = []
    for judge in judges:
        label = judge.label if judge.items is None else f"{judge.label}, {count(judge.items, 'item')}"
        kind = "short" if any(judge is short for short in found.short) else "reference"
        marks.append(Mark.of(label, aucs.loc[judge.name], kind))
    add_auc_figure(report, marks)
    for note in wording.notes(found):
        report.note(note)
    report.section("How much is lost")
    for finding in wording.findings(found, tests):
        report.add(finding)
    for index in range(len(found.references)):
        report.table(_comparison(found, index, aucs, tests))
    curves = {
        f"{each.label} ({number(aucs['value'][each.name], 3)})": roc_curve(
            score=each.cases["score"], outcome=found.test.outcome
        )
        for each in judges
    }
    alt = "A ROC curve for each score. The table above has the area under each."
    report.figure(roc_figure(curves), name="roc", title="ROC curves on the test rows.", alt=alt, caption=wording.ROC)
    if found.sheet:
        report.section("Scoring sheet")
        report.paragraph(wording.sheet_origin(found))
        report.table(_sheet_table(found, found.sheet))
        report.data("sheet", found.sheet.lookup())
    report.section("The chosen items")
    chosen = coefficients[coefficients[list(METHODS)].any(axis="columns")]
    if len(chosen):
        report.table(_coefficient_table(chosen))
    _add_figures(report, found)
    report.section("Accuracy and fairness" if cases.columns.group else "Accuracy")
    labels = {each.name: each.label for each in judges}
    add_group_table(report, estimates, labels, title="Test results", footnote=wording.rates(found))
    add_data_section(report, cases)
    report.section("Method")
    for paragraph in wording.method(found):
        report.paragraph(paragraph)
    return report


def save_models(found: Shortening, folder: Path) -> None:
    """Write each model as JSON, and the scoring sheet as a page to print."""
    for name, model in found.models.items():
        model.write(folder / f"{name}.json")
    if not found.sheet:
        return
    area = float(auc(score=found.evaluation.judge(SHEET).cases["score"], outcome=found.test.outcome))
    write_sheet(
        folder / "sheet.html",
        outcome=found.cases.columns.outcomes[0],
        lines=found.sheet.lines(found.cases.kinds),
        lookup=[(plain(total), percent(chance)) for total, chance in found.sheet.lookup().to_numpy()],
        provenance=f"Built from {len(found.items.outcome):,} rows of {Path(found.cases.table.name).name}. On "
        f"{len(found.test):,} others, its AUC was {number(area, 3)}.",
    )


def _comparison(found: Shortening, index: int, aucs: pd.DataFrame, tests: pd.DataFrame) -> Table:
    reference = found.references[index]
    margin = found.protocol.margin
    against = tests[tests["versus"] == reference.name].set_index("judge")
    columns = ["Score", "Items", "AUC", "Difference", "95% interval", "p"]
    if margin:
        columns.append(f"Within {margin:g}")
    rows = []
    for judge in [*found.short, reference]:
        area = aucs.loc[judge.name]
        cells = [judge.label, MISSING if judge.items is None else str(judge.items)]
        cells.append(number(area["value"], 3))
        if pd.notna(area["low"]):
            cells[-1] += f"\n{wording.interval(area)}"
        if judge is reference:
            cells += [""] * (len(columns) - len(cells))
        else:
            test = against.loc[judge.name]
            cells += [number(test["difference"], 3), wording.interval(test), p_value(test["p"])]
            if margin:
                cells.append(test["verdict"])
        rows.append(cells)
    title = f"Test AUC against {wording.called(found, reference)}"
    return Table(title=title, columns=columns, rows=rows, footnote=wording.comparison(found), headline=True)


def _sheet_table(found: Shortening, sheet: Sheet) -> Table:
    rows = []
    for line in sheet.lines(found.cases.kinds):
        answers = [f"{answer} → {points}" for answer, points in line.answers.items()]
        if line.rule:
            cells = [line.rule]
        elif len(answers) > 3:
            cells = answers
        else:
            cells = [", ".join(answers)]
        rows += [[line.item, cell, "" if place else line.unknown] for place, cell in enumerate(cells)]
    footnote = "sheet.html is this sheet as a form to print, with the chance of the outcome at each total."
    columns = ["Item", "Points", "If unknown"]
    return Table(title="Scoring sheet", columns=columns, labels=2, rows=rows, footnote=footnote, headline=True)


def _coefficient_table(chosen: pd.DataFrame) -> Table:
    def cell(value: float) -> str:
        if not value:
            return MISSING
        return number(value, 3) if abs(value) >= 0.0005 else f"{value:.1e}"

    return Table(
        title="Coefficients",
        columns=["Term", *METHODS.values()],
        rows=[[row["term"], *(cell(row[name]) for name in METHODS)] for _, row in chosen.iterrows()],
        footnote="Log odds per unit of the term. A dash marks one that the method left out.",
    )


def _add_figures(report: Report, found: Shortening) -> None:
    for name, choice in found.choices.items():
        path = choice.path
        if path:
            mix = f"α = {path.l1_ratio:g} and " if path.l1_ratio < 1 else ""
            report.figure(
                path_figure(found.items, choice),
                name=f"path-{name}",
                title=f"{METHODS[name]} path.",
                alt="Coefficients leave zero one by one as the penalty falls. paths.csv has the values.",
                caption=f"The dotted line is the model, at {mix}λ = {path.penalties[choice.at]:.3g}. Its weightiest "
                "terms are in colour. The band is one standard error over folds.",
            )
    if found.stability.any(axis=None):
        report.section("Stability")
        report.paragraph(wording.stability(found))
        shown = f" These are the {MOST_ROWS} most often chosen." if len(found.stability) > MOST_ROWS else ""
        report.figure(
            stability_figure(found),
            name="stability",
            title="How often each item is chosen.",
            alt="For each item and method, the share of bootstrap samples that chose it. stability.csv has the values.",
            caption=f"A filled mark is an item in that method's model.{shown}",
        )
