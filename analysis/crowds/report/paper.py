"""The paper's Table 1, Figure 1 and t-tests."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from analysis.crowds.comparisons import BLOCK_TESTS, BY_GROUP
from analysis.crowds.report.cells import (
    brackets,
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
from analysis.report.parts import Note, Part, Picture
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
    def compared(test: Any) -> str:
        if test.test == "between_groups":
            return f"{named(results, test.judge)}: {two_groups(test)}"
        return comparison(results, test) + " (one-sided)" * (test.alternative == "less")

    if not results.judges:
        return
    yield table_1(results)
    if any(len(judge.cases) for judge in results.judges):
        yield Picture(
            figure=rates_by_group(results, _method(results)),
            title="Accuracy and error rates.",
            caption=f"Each bar is {BARS[_method(results)]}, with its 95% interval. "
            'A false positive is a "yes" where the outcome was "no", and a false negative is the reverse.',
            alt="Bar charts of each judge's accuracy, false positive rate and false negative rate. Table 1 has the "
            "values by group.",
        )
    yield tests_table(
        results,
        "t-tests over blocks",
        results.found(*BLOCK_TESTS),
        {"Comparison": compared, "Measure": measure},
        "The one-sided tests ask whether people are less accurate than the score, and individuals are each block's "
        "median. Every interval is two-sided. A large p-value does not show that two things are the same.",
        with_t=True,
    )
    if len(results.untested) and (missing := (results.untested["problem"] == TOO_FEW_BLOCKS).sum()):
        yield Note(f"Left out: {count(missing, 't-test')} over blocks, because {TOO_FEW_BLOCKS}.")


def table_1(results: Results) -> Table:
    """The paper's Table 1, with a column for each condition and score."""
    judges, groups = [judge.name for judge in results.judges], estimated_groups(results)
    usual = _method(results)
    wanted = [(metric, ALL, usual if method == "blocks" else method) for metric, method in OVERALL.items()]
    wanted += [(metric, group, usual) for metric, group in product(BY_GROUP, groups)]
    if not groups:
        wanted += [(metric, ALL, usual) for metric in BY_GROUP if metric not in OVERALL]
    rows = [
        [f"{label(m)} ({'overall' if group == ALL else group})", *cells(results, judges, m, group=group, method=method)]
        for m, group, method in wanted
    ]
    return Table(
        title=f"Crowds{f' versus {series(results.settings.scores)}' if results.scores else ''}",
        columns=["Measure", *(named(results, judge) for judge in judges)],
        rows=[*rows, ["Cases", *(f"{len(judge.cases):,}" for judge in results.judges)]],
        footnote=FOOTNOTES[usual] + brackets(rows),
        headline=True,
    )
