"""People against scores and against each other."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from analysis.crowds.report.cells import (
    amount,
    brackets,
    cell,
    cells,
    comparison,
    estimated_groups,
    measure,
    named,
    signed,
    tests_table,
)
from analysis.crowds.report.figures import accuracy_curves, differences
from analysis.crowds.results import Results
from analysis.errors import option
from analysis.export.format import ALL
from analysis.report import Table
from analysis.report.parts import Part, Picture
from analysis.report.words import p_value

CASE_TESTS = ["mcnemar", "delong", "individuals_versus_algorithm", "individuals_between_conditions"]


def section(results: Results) -> Iterator[Part]:
    if not results.evidence.answered:
        return
    yield _individuals(results)
    tests = [test for test in results.found(*CASE_TESTS) if test.family != "probabilities"]
    yield tests_table(
        results,
        "Differences on the same cases",
        tests,
        {"Comparison": partial(comparison, results), "Measure": measure},
        "Crowds are compared by McNemar's exact test for accuracy and DeLong's test for AUC, and individuals by a "
        "t-test of their mean. All are two-sided. The exact test is a little stricter than its interval.",
    )
    if drawn := {comparison(results, test): test for test in tests if test.metric == "accuracy"}:
        band = f" The band is the margin of equivalence, ±{amount(results.margin)} points." if results.margin else ""
        yield Picture(
            figure=differences(drawn, results.margin),
            title="Differences in accuracy.",
            caption=f"Lines are 95% intervals. To the right of zero, the first-named is the more accurate.{band}",
            alt="Each difference in accuracy with its interval, as in the table above.",
        )
    yield _equivalence(results)
    if (sizes := results.tables["crowd-size"])["size"].max() > 1:
        fewer = (sizes.groupby("judge")["cases"].nunique() > 1).any()
        scores = {score.name: results.value(judge=score.name, metric="accuracy") for score in results.scores}
        yield Picture(
            figure=accuracy_curves(sizes, sizes["size"], xlabel="People voting", levels=scores),
            title="Accuracy against the size of the crowd.",
            caption="The expected accuracy of a majority drawn without replacement from each case's votes, with ties "
            "counting half. Bands are 95% intervals."
            + " Each size uses the cases that have so many votes."
            * int(fewer),
            alt="A line for each condition, of accuracy against the number of voters. crowd-size.csv has the values.",
        )
    yield _disagreement(results)


def margin_text(margin: float) -> str:
    """Rounded up, so that the margin as printed is one that the data support.

    >>> margin_text(0.04612)
    '4.7'
    """
    return amount(math.ceil(margin * 1000) / 1000)


def _individuals(results: Results) -> Table:
    crowds = results.evidence.answered
    names = [crowd.name for crowd in crowds]
    rows = [
        ["Individuals, mean", *cells(results, names, "individual_mean_accuracy")],
        ["Individuals, median", *cells(results, names, "individual_median_accuracy")],
        ["Individuals, mean of block medians", *cells(results, names, "individual_median_accuracy", method="blocks")],
        ["Majority vote", *cells(results, names, "accuracy")],
        ["Votes per case, median", *(f"{crowd.cases['votes'].median():,g}" for crowd in crowds)],
        ["Cases with a tied vote", *(f"{(crowd.cases['score'] == 0.5).sum():,}" for crowd in crowds)],
    ]
    return Table(
        title="Accuracy alone and by majority", columns=["Measure", *names], rows=rows, footnote=brackets(rows)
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
        "accuracy_when_disagreeing": "If not, the crowd is right",
        "says_yes_when_disagreeing": 'If not, the crowd says "yes"',
    }
    rows = []
    for crowd, score in results.evidence.against_scores():
        for group in (ALL, *estimated_groups(results)):
            which = {"judge": crowd.name, "group": group, "versus": score.name}
            shares = (cell(results.estimate(metric=metric, **which)) for metric in measures)
            rows.append([f"{named(results, crowd.name)} and {score.name}", "All" if group == ALL else group, *shares])
    return Table(
        title="Where crowd and score disagree",
        columns=["Judges", "Cases", *measures.values()],
        labels=2,
        rows=rows,
        footnote=f"disagreements.csv lists the cases. {brackets(rows)}",
    )
