"""The report of a comparison."""

import numpy as np
import pandas as pd

from analysis.evaluation import spread
from analysis.models.compare.features import FeatureSet
from analysis.models.compare.run import Comparison, Contender
from analysis.models.compare.summary import difference_table, estimate_table, mean_curve, split_aucs
from analysis.models.opening import add_auc_figure, against_baseline, base_rate
from analysis.models.results import ROC_GRID, add_data_section, add_group_table, roc_figure
from analysis.models.subsets import add_subsets_section
from analysis.models.training import SVM_ROWS
from analysis.report import Mark, Report, Table
from analysis.report.words import count, number, p_value, percent


def build_report(comparison: Comparison, subsets: pd.DataFrame | None = None) -> Report:
    cases = comparison.cases
    aucs = split_aucs(comparison)
    estimates = estimate_table(comparison)
    differences = difference_table(comparison, aucs)
    report = Report(
        title=f"Predicting {cases.columns.outcomes[0]}",
        subtitle=f"{count(len(cases), 'case')}, {count(len(cases.kinds), 'predictor')}, "
        f"{count(len(comparison.tested), 'split')}",
    )
    report.data("estimates", estimates)
    report.data("tests", differences)
    by_split = aucs.set_axis(pd.RangeIndex(1, len(aucs) + 1, name="split"))
    report.data("splits", by_split.melt(var_name="judge", value_name="auc", ignore_index=False).reset_index())
    report.data("tuning", comparison.settings)

    best = max(comparison.models, key=lambda model: aucs[model.name].mean())
    _add_opening(report, comparison, aucs, differences, best)
    report.section("How well each model ranks the cases")
    report.table(_auc_table(comparison, aucs))
    _add_curves(report, comparison, aucs, best)
    if len(differences):
        report.table(_difference_table(differences))
    report.section("Accuracy and fairness" if cases.columns.group else "Accuracy")
    shown = {judge.name: judge.label for judge in comparison.judges if judge.features in (best.features, "")}
    where = f' on the feature set "{best.features}"' if len(comparison.sets) > 1 else ""
    footnote = (
        "Means over splits, above the 2.5th and 97.5th percentiles. The counts are of cases that some split tested. A "
        'model says "yes" above a probability of 0.5, and the SVM on its side of the margin.'
    )
    if comparison.baseline:
        footnote += " The baseline's probability comes from a logistic regression on the training rows."
    add_group_table(report, estimates, shown, title=f"Test results{where}", footnote=footnote)
    if len(comparison.selected):
        _add_selection(report, comparison)
    if subsets is not None:
        add_subsets_section(report, subsets, "auc")
    add_data_section(report, cases)
    if len(comparison.sets) > 1:
        rows = [[each.name, _members(each)] for each in comparison.sets]
        report.table(Table(title="Feature sets", columns=["Set", "Predictors"], labels=2, rows=rows))
    _add_method(report, comparison)
    return report


def _add_opening(
    report: Report, comparison: Comparison, aucs: pd.DataFrame, differences: pd.DataFrame, best: Contender
) -> None:
    several = len(comparison.sets) > 1
    name = f'{best.label} on the feature set "{best.features}"' if several else best.label
    area = number(aucs[best.name].mean(), 3)
    sentences = [f"{name} had a mean AUC of {area} on held-out cases."]
    if len(comparison.models) > 1:
        lowest = number(min(aucs[model.name].mean() for model in comparison.models), 3)
        sentences = [
            f"{name} ranked held-out cases best, with a mean AUC of {area}, and the last of the "
            f"{len(comparison.models)} models had {lowest}."
        ]
    baseline = comparison.baseline
    if baseline:
        for test in differences[differences["judge"] == best.name].itertuples():
            sentences.append(
                against_baseline(test, baseline.label, aucs[baseline.name].mean(), subject=f"the AUC of {area}")
            )
    report.answer([*sentences, base_rate(comparison.cases.outcome.mean())])

    shown = [judge for judge in comparison.judges if judge.features in (best.features, "")]
    marks = [Mark.of(judge.label, spread(aucs[judge.name]), judge.features) for judge in shown]
    add_auc_figure(report, marks, caption="Means over splits. Lines hold the middle 95% of the splits.")


def _members(features: FeatureSet) -> str:
    if not features.select:
        return ", ".join([*features.candidates, *features.fixed])
    text = f"Chosen from {', '.join(features.candidates)}"
    if features.fixed:
        text += f"; always {', '.join(features.fixed)}"
    return text


def _auc_table(comparison: Comparison, aucs: pd.DataFrame) -> Table:
    roomy = len(comparison.sets) <= 2

    def cell(judge: Contender) -> str:
        area = spread(aucs[judge.name])
        if roomy:
            return f"{number(area.value, 3)} ({number(area.low, 3)} to {number(area.high, 3)})"
        return number(area.value, 3)

    rows: dict[str, list[str]] = {}
    for model in comparison.models:
        rows.setdefault(model.label, []).append(cell(model))
    baseline = comparison.baseline
    if baseline:
        rows[f"{baseline.label} (baseline)"] = [cell(baseline)] * len(comparison.sets)
    return Table(
        title="Mean test AUC",
        columns=["Learner", *([each.name for each in comparison.sets] if len(comparison.sets) > 1 else ["AUC"])],
        rows=[[label, *cells] for label, cells in rows.items()],
        footnote=f"Chance is 0.5. {'In brackets' if roomy else 'In estimates.csv'} are the 2.5th and 97.5th "
        "percentiles over splits: a spread, not a confidence interval.",
        headline=True,
    )


def _add_curves(report: Report, comparison: Comparison, aucs: pd.DataFrame, best: Contender) -> None:
    curves = {judge.name: mean_curve(judge) for judge in comparison.judges}
    tidy = {
        "judge": np.repeat(list(curves), len(ROC_GRID)),
        "false_positive_rate": np.tile(ROC_GRID, len(curves)),
        "true_positive_rate": np.concatenate(list(curves.values())),
    }
    report.data("roc", pd.DataFrame(tidy))

    def draw(name: str, title: str, shown: dict[str, Contender]) -> None:
        if comparison.baseline:
            shown[comparison.baseline.label] = comparison.baseline
        lines = {f"{label} ({number(aucs[j.name].mean(), 3)})": curves[j.name] for label, j in shown.items()}
        alt = "ROC curves, averaged over the test splits. The table of AUCs has the area under each."
        report.figure(roc_figure(lines), name=name, title=title, alt=alt, caption="The mean AUC is in brackets.")

    several = len(comparison.sets) > 1
    learners = {model.label: model for model in comparison.models if model.features == best.features}
    draw("roc", f'Mean ROC curves on the feature set "{best.features}".' if several else "Mean ROC curves.", learners)
    if several:
        sets = {model.features: model for model in comparison.models if model.learner == best.learner}
        draw("roc-feature-sets", f"{best.label}: mean ROC curves by feature set.", sets)


def _difference_table(differences: pd.DataFrame) -> Table:
    return Table(
        title=f"AUC against {differences['versus'].iloc[0]}",
        columns=["Model", "Difference", "95% interval", "p", "Holm's p"],
        rows=[
            [
                r.judge,
                number(r.difference, 3),
                f"{number(r.low, 3)} to {number(r.high, 3)}",
                p_value(r.p),
                p_value(r.p_holm),
            ]
            for r in differences.itertuples()
        ],
        footnote="Splits share rows, so they are not independent. These are Nadeau and Bengio's corrected t-tests, "
        "which allow for that.",
    )


def _add_selection(report: Report, comparison: Comparison) -> None:
    shares = comparison.selected.groupby(["features", "predictor"]).size() / len(comparison.tested)
    rows = [
        (each.name, name, shares.get((each.name, name), 0.0))
        for each in comparison.sets
        if each.select and not each.fixed
        for name in each.candidates
    ]
    table = pd.DataFrame(rows, columns=["features", "predictor", "share"])
    table = table.sort_values(["features", "share"], ascending=[True, False])
    report.data("selection", table)
    report.section("Selected predictors")
    cells = [[features, name, percent(share)] for features, name, share in table.itertuples(index=False)]
    report.table(Table(title="How often each was kept", columns=["Set", "Predictor", "Splits"], labels=2, rows=cells))


def _add_method(report: Report, comparison: Comparison) -> None:
    protocol = comparison.protocol
    tuning = comparison.protocol.tuning
    training = (~comparison.tested[0]).sum()
    sampled = ""
    if tuning.most_rows and tuning.most_rows < training:
        sampled = f", on a sample of about {tuning.most_rows:,} of them"
    report.section("Method")
    report.paragraph(
        "The method is that of Haarsma et al. (2020). "
        f"People were split 80/20 at random {count(protocol.splits, 'time')} (seed {protocol.seed}), "
        "keeping the share of each outcome. Encoding, imputation and every choice were made afresh in each split, from "
        f"its training rows. Settings were tuned for AUC by {tuning.repeats} × {tuning.folds}-fold cross-validation in "
        f"those rows{sampled}; tuning.csv has the choices."
        + (" SMOTE balanced the outcomes in the training part of each fold and split." if tuning.smote else "")
    )
    if any(each.select for each in comparison.sets):
        report.paragraph(
            f"Selection first dropped one of any two predictors that correlate above {protocol.correlation:g}. "
            "Recursive feature elimination then removed the weakest predictors of a logistic regression, down to the "
            "number with the best cross-validated AUC."
        )
    if any(model.learner == "svm" for model in comparison.models) and training > SVM_ROWS:
        report.note(f"The SVM learnt from a sample of about {SVM_ROWS:,} of each split's training rows.")
