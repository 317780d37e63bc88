"""People against scores and against each other."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from analysis.crowds.report.cells import (
    amount,
    brackets,
    cell,
    comparison,
    comparison_table,
    estimated_groups,
    measure,
    measures_table,
    named,
    signed,
)
from analysis.crowds.report.figures import accuracy_curves
from analysis.crowds.results import Results
from analysis.errors import option
from analysis.export.format import ALL
from analysis.report import Table
from analysis.report.parts import Paragraph, Part, Picture
from analysis.report.words import MISSING, p_value

CASE_TESTS = ["mcnemar", "delong", "individuals_versus_algorithm", "individuals_between_conditions"]
MEASURES = {
    "individual_mean_accuracy": "Accuracy of individuals, mean",
    "individual_median_accuracy": "Accuracy of individuals, median",
    "accuracy": "Accuracy of the crowd, model or score",
    "accuracy_with_ties_split": "The same, with a tied vote half right",
    "auc": "AUC",
    "brier": "Brier score",
    "base_rate": 'Base rate: the outcome is "yes"',
    "baseline_accuracy": "Accuracy of the commoner answer alone",
    "baseline_brier": "Brier score of the base rate alone",
}
MAIN_ANALYSIS = (
    "This is the main analysis, from which every finding comes. It pools the cases, compares two judges on the cases "
    "that they share, and tests in both directions."
)


def section(results: Results) -> Iterator[Part]:
    if not results.evidence.answered:
        return
    yield Paragraph(MAIN_ANALYSIS)
    yield _judges(results)
    tests = [test for test in results.found(*CASE_TESTS) if test.family != "probabilities"]
    of_individuals = ", and individuals by a t-test of their mean" if results.has_people else ""
    yield comparison_table(
        results,
        "Differences on the same cases",
        tests,
        {"Comparison": partial(comparison, results), "Measure": measure},
        "First and second are each side's figure on the cases or trials that the two share. Judges are compared by "
        f"McNemar's exact test for accuracy and DeLong's test for AUC{of_individuals}. The exact test is a little "
        "stricter than its interval.",
    )
    yield _equivalence(results)
    if results.tables["crowd-size"]["size"].max() > 1:
        yield _crowd_size(results)
    yield _disagreement(results)


def margin_text(margin: float) -> str:
    """Rounded up, so that the margin as printed is one that the data support.

    >>> margin_text(0.04612)
    '4.7'
    """
    return amount(math.ceil(margin * 1000) / 1000)


def _judges(results: Results) -> Table:
    names = [judge.name for judge in results.judges if len(judge.cases)]
    measures = MEASURES if results.has_people else MEASURES | {"accuracy": "Accuracy"}
    note = 'A crowd answers by majority, and a tied vote is "no".' if results.has_people else ""
    table = measures_table(results, "Each judge and the baseline", names, measures, note)
    votes = {crowd.name: f"{crowd.cases['votes'].median():,g}" for crowd in results.evidence.of_people}
    ties = {crowd.name: f"{crowd.cases['tied'].sum():,}" for crowd in results.evidence.of_people}
    cases = {judge.name: f"{len(judge.cases):,}" for judge in results.judges}
    counts = {"Cases": cases, "Votes per case, median": votes, "Cases with a tied vote": ties}
    rows = [[label, *(values.get(name, MISSING) for name in names)] for label, values in counts.items() if values]
    return replace(table, rows=[*table.rows, *rows])


def _crowd_size(results: Results) -> Picture:
    sizes = results.tables["crowd-size"]
    scores = {score.name: results.value(judge=score.name, metric="accuracy") for score in results.scores}
    caption = (
        "The expected accuracy of a majority drawn without replacement from each case's votes, with ties counting "
        "half. Bands are 95% intervals."
    )
    if (sizes.groupby("judge")["cases"].nunique() > 1).any():
        caption += " Each size uses the cases that have so many votes."
    return Picture(
        name="crowd-size",
        figure=accuracy_curves(sizes, sizes["size"], xlabel="People voting", levels=scores),
        title="Accuracy against the size of the crowd.",
        caption=caption,
        alt="A line for each condition, of accuracy against the number of voters. crowd-size.csv has the values.",
    )


def _equivalence(results: Results) -> Table:
    def row(pair: Any) -> list[str]:
        tests = results.found("equivalence", judge=pair.judge, versus=pair.versus)
        return [
            f"{named(results, pair.judge)} − {pair.versus}",
            signed(pair.difference),
            f"[{signed(max(pair.low_90, -1))}, {signed(min(pair.high_90, 1))}]",
            f"±{margin_text(pair.smallest_margin)}",
            *(p_value(p) for test in tests for p in (test.p, test.p_holm)),
        ]

    tested = [f"p at ±{amount(results.margin)}", "Holm p"] if results.margin else []
    return Table(
        title="Equivalence of accuracy",
        columns=["Comparison", "Difference", "90% interval", "Smallest margin", *tested],
        rows=[row(pair) for pair in results.tables["equivalence"].itertuples()],
        footnote="Two one-sided t-tests, paired over cases, in percentage points. They show equivalence at the 5% "
        "level for any margin that holds the 90% interval. "
        + (
            "A small p-value means equivalence. Holm's adjustment is within the family “equivalence”: this table."
            if results.margin
            else f"No margin was set, so none was tested: give one in the study file or with {option('margin')}."
        ),
    )


def _disagreement(results: Results) -> Table:
    measures = {
        "agreement_with_algorithm": "They agree",
        "accuracy_when_agreeing": "If so, both are right",
        "accuracy_when_disagreeing": "If not, the first is right",
        "says_yes_when_disagreeing": 'If not, the first says "yes"',
    }
    rows = []
    for crowd, score in results.evidence.against_scores():
        for group in (ALL, *estimated_groups(results)):
            which = {"judge": crowd.name, "group": group, "versus": score.name}
            shares = (cell(results.estimate(metric=metric, **which)) for metric in measures)
            rows.append([f"{named(results, crowd.name)} and {score.name}", "All" if group == ALL else group, *shares])
    return Table(
        title="Where a judge and a score disagree",
        columns=["Judges", "Cases", *measures.values()],
        labels=2,
        rows=rows,
        footnote=f"disagreements.csv lists the cases. {brackets(rows)}",
    )
