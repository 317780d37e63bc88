"""Fairness in both camps' terms."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from analysis.crowds.estimates import reported
from analysis.crowds.report.cells import (
    brackets,
    cells,
    comparison,
    estimated_groups,
    label,
    measure,
    named,
    tests_table,
)
from analysis.crowds.report.wording import FIRM, HIGHER, UNSETTLED, say, the_rest
from analysis.crowds.results import Results
from analysis.export.format import ALL
from analysis.metrics import METRICS
from analysis.report import Table, calibration_figure
from analysis.report.parts import Paragraph, Part, Picture

GAPS = {
    "false_positive_rate": "the false positive rate was {way} for {first} than for {second} cases under {who}",
    "false_negative_rate": "the false negative rate was {way} for {first} than for {second} cases under {who}",
    "positive_predictive_value": 'a "yes" came true at a {way} rate for {first} than for {second} cases under {who}',
    "calibration": "at the same score or vote, the outcome rate was {way} for {first} than for {second} cases "
    "under {who}",
}


def section(results: Results) -> Iterator[Part]:
    groups = estimated_groups(results)
    judges = [judge for judge in results.judges if len(judge.cases)]
    names = [judge.name for judge in judges]
    if groups and judges:
        yield Paragraph(
            "One view of fairness asks for equal error rates in every group. The other asks that a prediction mean the "
            "same in every group: equal predictive values, equal AUC and calibration. Where the outcome is commoner in "
            "one group, an imperfect judge cannot have both equal error rates and equal predictive values."
        )
        metrics = [metric for metric in results.evidence.meaningful(reported()) if not METRICS[metric].from_rates]
        rows = [[label(m), group, *cells(results, names, m, group=group)] for m, group in product(metrics, groups)]
        for group in groups:
            outcomes = (judge.within(group).cases["outcome"] for judge in judges)
            rows.append(['Cases (outcome "yes")', group, *(f"{len(o):,} ({o.sum():,.0f})" for o in outcomes)])
        yield Table(
            title="Each measure by group, pooled over cases",
            columns=["Measure", "Group", *(named(results, name) for name in names)],
            labels=2,
            rows=rows,
            footnote='A predictive value is the share of "yes" (positive) or "no" (negative) predictions that were '
            f"right. {brackets(rows)}",
        )
    for first, second in results.evidence.group_pairs:
        pair = {"group": first, "versus_group": second}
        yield tests_table(
            results,
            f"Gaps between groups: {first} − {second}",
            results.found("gap", **pair),
            {"Judge": lambda test: named(results, test.judge), "Measure": measure},
            "Each is a t-test with the error from resampling cases. The outcome rate at the same score tests "
            "calibration: it is the Mantel–Haenszel difference over levels of the score, or of the share of yes votes.",
        )
        yield tests_table(
            results,
            f"Whether the gap depends on the judge: {first} − {second}",
            results.found("gap_change", **pair),
            {"Comparison": partial(comparison, results), "Gap in": measure},
            "The first judge's gap less the second's, on the cases that both judged.",
        )
    table = results.tables["calibration"]
    if len(table):
        panels = {
            named(results, name): {"All" if g == ALL else g: line for g, line in lines.groupby("group", sort=False)}
            for name, lines in table.groupby("judge", sort=False)
        }
        scales = {score.name: "Score" for score in results.scores}
        yield Picture(
            name="calibration",
            figure=calibration_figure(panels, xlabel="Share of yes votes", scores=scales),
            title="Calibration.",
            caption='The share of cases with the outcome "yes" at each level of the votes or the score, with Wilson\'s '
            "95% intervals. Where the groups' lines coincide, a level means the same in each. Levels with fewer than "
            "five cases are not drawn. On the dotted line, the share of votes equals the outcome rate.",
            alt="For each judge, a line per group of the outcome rate by score. calibration.csv has the values.",
        )


def gap_findings(results: Results, metrics: list[str]) -> Iterator[str]:
    pairs = results.evidence.group_pairs
    many = len(pairs) > 1
    for metric in metrics:
        for first, second in pairs:
            yield from say(
                results.found("gap", metric=metric, group=first, versus_group=second),
                lambda test: named(results, test.judge, "the"),
                GAPS[metric],
                HIGHER,
                only=FIRM if many else UNSETTLED,
                first=first,
                second=second,
            )
    if many:
        yield from the_rest([test for metric in metrics for test in results.found("gap", metric=metric)], "gaps")


def change_findings(results: Results) -> Iterator[str]:
    tests = results.found("gap_change")
    for test in tests:
        yield from say(
            [test],
            lambda test: named(results, test.versus, "the"),
            "the gap in {rate}s, {first} less {second}, was {way} under {judge} than under {who}",
            HIGHER,
            only=FIRM,
            rate=label(test.metric).lower(),
            first=test.group,
            second=test.versus_group,
            judge=named(results, test.judge, "the"),
        )
    yield from the_rest(tests, "comparisons of one judge's gap with another's")
