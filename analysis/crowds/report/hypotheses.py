"""Each hypothesis in a sentence and a figure, and then all of them in a table."""

import math
from collections.abc import Iterator
from typing import Any

from analysis.crowds.report.cells import Unit, unit_of
from analysis.crowds.results import Results
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.testing import Tested
from analysis.inference import ALPHA
from analysis.report import Mark, Panel, Table, interval_figure
from analysis.report.parts import Finding, Part, Picture
from analysis.report.words import MISSING, count, p_equals, p_value

MOST_EXPLORATORY_FIGURES = 12
CLAIMS = {
    "different": "a difference",
    "higher": "a difference above zero",
    "lower": "a difference below zero",
    "equivalent": "no difference beyond ±{margin}",
}


def declared(results: Results) -> Iterator[Part]:
    rows = _rows(results, declared=True)
    yield from _each(results, rows, figures=len(rows))


def exploratory(results: Results) -> Iterator[Part]:
    yield from _each(results, _rows(results, declared=False), figures=MOST_EXPLORATORY_FIGURES)


def tables(results: Results) -> Iterator[Part]:
    rows = []
    for _, tested, row in [*_rows(results, declared=True), *_rows(results, declared=False)]:
        unit = _unit(tested, row)
        status = "Declared" if tested.declared else "Exploratory"
        difference = unit.difference_cell(row.difference, row)
        counts = [f"{row.cases:,}"]
        if results.has_people:
            counts.insert(0, MISSING if tested.of_model else f"{row.people:,}")
        rows.append([tested.name, status, difference, p_value(row.p), p_value(row.p_holm), *counts])
    counted = ["Participants", "Cases"] if results.has_people else ["Cases"]
    yield Table(
        title="Hypotheses",
        columns=["Hypothesis", "Status", "Difference", "p", "Holm p", *counted],
        labels=2,
        rows=rows,
        footnote="Differences of plain means over trials, in percentage points or the measure's own unit, with 95% "
        "intervals that count both who answered and the cases as samples. p is one-sided where a direction was "
        "expected. Holm's adjustment is among the declared hypotheses, and among the exploratory ones.",
    )
    yield Table(
        title="Mixed models",
        columns=["Hypothesis", "Model", "Coefficient", "p"],
        labels=2,
        rows=[_model_row(fit) for fit in results.tables["mixed-models"].itertuples()],
        footnote="Crossed random intercepts for people and cases, by GPBoost. A logistic model's coefficient is in log "
        "odds. These models assume that an effect is the same for every person and case, so the verdicts rest on the "
        "table above. For a single export, mixed-models.R refits them.",
    )


def _rows(results: Results, *, declared: bool) -> list[tuple[int, Tested, Any]]:
    """Each hypothesis of one kind, with its number and its row of hypotheses.csv."""
    rows = enumerate(zip(results.hypotheses, results.tables["hypotheses"].itertuples(), strict=True), 1)
    return [(number, tested, row) for number, (tested, row) in rows if tested.declared == declared]


def _each(results: Results, rows: list[tuple[int, Tested, Any]], *, figures: int) -> Iterator[Part]:
    for place, (number, tested, row) in enumerate(rows):
        status = "Declared" if tested.declared else "Exploratory"
        sentences = [_verdict(tested, row), f"{tested.hypothesis.describe()}."]
        if tested.test:
            sentences.append(_figures(tested, row))
        yield Finding(f"{status}: {tested.name}", sentences, headline=True)
        if tested.test and place < figures:
            yield _picture(results, tested, row, f"hypothesis-{number}")


def _unit(tested: Tested, row: Any) -> Unit:
    return unit_of(tested.hypothesis.measure, max(abs(row.difference), row.high - row.low))


def _verdict(tested: Tested, row: Any) -> str:
    if not tested.test:
        return f"It was not tested, because {tested.problem}."
    hypothesis = tested.hypothesis
    unit = _unit(tested, row)
    claim = CLAIMS[hypothesis.expect].format(margin=f"{unit.factor * (hypothesis.margin or 0):g}{unit.suffix}")
    opposite = {"higher": row.high < 0, "lower": row.low > 0}.get(hypothesis.expect, False)
    if row.p_holm < ALPHA:
        return f"Supported: the data show {claim}." if tested.declared else f"The data suggest {claim}."
    if row.p < ALPHA:
        return f"There is weak evidence of {claim}, which does not survive Holm's adjustment."
    if opposite:
        return f"Not supported: it expected {claim}, and the whole interval lies on the other side."
    return f"Not shown: the data do not settle whether there is {claim}."


def _figures(tested: Tested, row: Any) -> str:
    unit = _unit(tested, row)
    sides = f"{unit.value(row.first)} less {unit.value(row.second)}"
    if tested.hypothesis.by:
        first, second = tested.hypothesis.split
        sides = f"{unit.difference(row.first)} in {first} less {unit.difference(row.second)} in {second}"
    test = p_equals(row.p)
    if tested.hypothesis.expect in ("higher", "lower"):
        test = f"one-sided {test}"
    if p_value(row.p_holm) != p_value(row.p):
        test += f", Holm's {p_equals(row.p_holm)}"
    sample = count(row.cases, "case")
    if not tested.of_model:
        sample = f"{count(row.people, 'participant')} and {sample}"
    return (
        f"That is {sides}, or {unit.difference(row.difference)}{unit.suffix} (95% "
        f"interval {unit.difference(row.low)} to {unit.difference(row.high)}, {test}), from {sample}."
    )


def _picture(results: Results, tested: Tested, row: Any, name: str) -> Picture:
    unit = _unit(tested, row)
    hypothesis = tested.hypothesis
    means = results.tables["hypothesis-means"]
    marks = []
    for mean in means[means["hypothesis"] == tested.name].sort_values("by_level", kind="stable").itertuples():
        label = _level(hypothesis.compared[0].column, mean.level)
        if hypothesis.split:
            label = f"{_level(hypothesis.split[0].column, mean.by_level)}, {label}"
        marks.append(Mark.of(label, mean, mean.level))
    label = find_measure(hypothesis.measure).label
    levels = Panel(axis=f"{label} (%)" if unit.share else label, marks=marks, write=unit.value, factor=unit.factor)
    difference = Panel(
        axis="Difference (points)" if unit.share else "Difference",
        marks=[Mark("Difference of the gaps" if hypothesis.by else "Difference", row.difference, row.low, row.high)],
        write=unit.difference,
        factor=unit.factor,
        line=0,
        band=hypothesis.margin,
    )
    return Picture(
        name=name,
        figure=interval_figure(levels, difference),
        title=f"{tested.name}.",
        caption="Lines are 95% intervals. The band is the margin." if hypothesis.margin else "Lines are 95% intervals.",
        alt=f"{levels.describe()}. {difference.describe()}.",
    )


def _level(column: str, level: str) -> str:
    """A number says little without its column's name."""
    return f"{column} {level}" if level[:1].isdigit() else level


def _model_row(fit: Any) -> list[str]:
    if math.isnan(fit.estimate):
        return [fit.hypothesis, fit.problem, MISSING, MISSING]
    unit = Unit(share=False, size=max(abs(fit.estimate), fit.high - fit.low))
    return [fit.hypothesis, fit.problem or fit.family, unit.difference_cell(fit.estimate, fit), p_value(fit.p)]
