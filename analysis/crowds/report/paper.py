"""The paper's Table 1, Figure 1 and t-tests."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from analysis.crowds.comparisons import BLOCK_TESTS, BY_GROUP
from analysis.crowds.report import robustness
from analysis.crowds.report.cells import (
    amount,
    brackets,
    cell,
    cells,
    comparison,
    estimated_groups,
    label,
    measure,
    named,
    tests_table,
    two_groups,
)
from analysis.crowds.report.figures import rates_by_group
from analysis.crowds.results import Results
from analysis.crowds.robustness import over_blocks
from analysis.crowds.ttests import TOO_FEW_BLOCKS
from analysis.export.format import ALL
from analysis.report import Table
from analysis.report.parts import Paragraph, Part, Picture
from analysis.report.words import count, series

OVERALL = {"accuracy": "pooled", "auc": "pooled", "d_prime": "blocks", "beta": "blocks"}
BARS = {"blocks": "a mean over blocks", "pooled": "pooled over cases"}
FOOTNOTES = {
    "blocks": "Overall accuracy and AUC are pooled over cases. The other rows rest on the means of block rates. ",
    "pooled": "Every row is pooled over cases, as blocks are few. ",
}


def _method(results: Results) -> str:
    """A mean over a few blocks would count a block with one case of a group as much as a block with twenty."""
    return "blocks" if over_blocks(results.evidence) else "pooled"


def section(results: Results) -> Iterator[Part]:
    if not results.judges or not results.has_people:
        return
    results = replace(results, evidence=results.evidence.without_models())
    yield Paragraph(
        "This section repeats the analysis of Dressel and Farid (2018), for comparison with their paper. It averages "
        "and tests over blocks of cases, takes each block's median person, and asks only whether people fall short of "
        "the score. Its figures can therefore differ from those of the main analysis, and no finding rests on them."
    )
    yield table_1(results)
    if any(len(judge.cases) for judge in results.judges):
        yield Picture(
            name="figure-1",
            figure=rates_by_group(results, _method(results)),
            title="Figure 1. Accuracy and error rates.",
            caption=f"Each bar is {BARS[_method(results)]}, with its 95% interval. "
            'A false positive is a "yes" where the outcome was "no", and a false negative is the reverse.',
            alt="Bar charts of each judge's accuracy, false positive rate and false negative rate. Table 1 has the "
            "values by group.",
        )
    names = [crowd.name for crowd in results.evidence.answered]
    medians = cells(results, names, "individual_median_accuracy", method="blocks")
    yield Table(
        title="The median person of a block",
        columns=["Condition", "Accuracy, mean over blocks"],
        rows=[[name, median] for name, median in zip(names, medians, strict=True)],
    )
    yield tests_table(
        results,
        "t-tests over blocks",
        results.found(*BLOCK_TESTS),
        {"Comparison": partial(_compared, results), "Measure": measure},
        "A one-sided test gives a p-value near 1 when people are ahead. Every interval is two-sided. A large p-value "
        "does not show that two things are the same.",
        t=lambda test: f"{amount(test.statistic, 'd_prime')}\n{test.df:.0f} df",
    )
    if len(results.untested):
        missing = (results.untested["problem"] == TOO_FEW_BLOCKS).sum()
        if missing:
            yield Paragraph(f"Left out: {count(missing, 't-test')} over blocks, because {TOO_FEW_BLOCKS}.")
    yield from robustness.of_the_paper(results)


def _compared(results: Results, test: Any) -> str:
    if test.test == "between_groups":
        return f"{named(results, test.judge)}: {two_groups(test)}"
    if test.alternative == "less":
        return f"{comparison(results, test)}, one-sided: is it below zero?"
    return comparison(results, test)


def table_1(results: Results) -> Table:
    """The paper's Table 1, with a column for each condition and score."""
    judges = [judge.name for judge in results.judges]
    groups = estimated_groups(results)
    usual = _method(results)
    wanted = [(metric, ALL, usual if method == "blocks" else method) for metric, method in OVERALL.items()]
    wanted += [(metric, group, usual) for metric, group in product(BY_GROUP, groups)]
    if not groups:
        wanted += [(metric, ALL, usual) for metric in BY_GROUP if metric not in OVERALL]
    rows = [
        [f"{label(m)} ({'overall' if group == ALL else group})", *_row(results, judges, m, group, method)]
        for m, group, method in wanted
    ]
    versus = f" versus {series(results.settings.scores)}" if results.scores else ""
    return Table(
        title=f"Table 1. Crowds{versus}, by the paper's method",
        columns=["Measure", *(named(results, judge) for judge in judges)],
        rows=[*rows, ["Cases", *(f"{len(judge.cases):,}" for judge in results.judges)]],
        footnote=FOOTNOTES[usual] + brackets(rows),
        headline=True,
    )


def _row(results: Results, judges: list[str], metric: str, group: str, method: str) -> list[str]:
    """The paper gives an AUC to two places, as it does d′."""
    estimates = (results.estimate(judge=judge, metric=metric, group=group, method=method) for judge in judges)
    return [cell(estimate, "d_prime" if metric == "auc" else metric) for estimate in estimates]
