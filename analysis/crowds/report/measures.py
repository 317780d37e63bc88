"""The sections on hypotheses, and on the measures of each arm and phase."""

import math
from collections.abc import Iterator
from typing import Any

from analysis.crowds.descriptives import CHOSE
from analysis.crowds.results import Results
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.trials import PEOPLE
from analysis.report import Table
from analysis.report.parts import Paragraph, Part
from analysis.report.words import MISSING, amount, number, p_value, percent


def hypotheses(results: Results) -> Iterator[Part]:
    if not results.hypotheses:
        return
    rows = []
    for tested, row in zip(results.hypotheses, results.tables["hypotheses"].itertuples(), strict=True):
        expected: str = tested.hypothesis.expect
        if tested.hypothesis.margin:
            expected += f" within {tested.hypothesis.margin:g}"
        status = "Declared" if tested.declared else "Exploratory"
        yield Paragraph(f"{tested.name} ({status.lower()}). {tested.hypothesis.describe()}.")
        figures = [_with_interval(row.difference, row), p_value(row.p), p_value(row.p_holm)]
        rows.append([tested.name, status, expected, *figures, f"{row.people:,}", f"{row.cases:,}"])
    yield Table(
        title="Hypotheses",
        columns=["Hypothesis", "Status", "Expected", "Difference", "p", "Holm p", "People", "Cases"],
        labels=3,
        rows=rows,
        footnote="Differences of plain means over trials, in each measure's own unit, with 95% intervals that count "
        "both people and cases as samples. p is one-sided where a direction was expected. Holm's adjustment is among "
        "the declared hypotheses, and among the exploratory ones.",
        headline=True,
    )
    yield Table(
        title="Mixed models",
        columns=["Hypothesis", "Model", "Coefficient", "p"],
        labels=2,
        rows=[
            [fit.hypothesis, fit.problem or fit.family, _with_interval(fit.estimate, fit), p_value(fit.p)]
            for fit in results.tables["mixed-models"].itertuples()
        ],
        footnote="Crossed random intercepts for people and cases, by GPBoost. A logistic model's coefficient is in log "
        "odds. These models assume that an effect is the same for every person and case. mixed-models.R refits them.",
    )


def by_arm(results: Results) -> Iterator[Part]:
    """A table for each phase, with a column for each arm."""
    for phase, measures in results.tables["measures"].groupby("phase", sort=False):
        arms = list(measures["condition"].unique())
        cells: dict[str, dict[str, str]] = {}
        for row in measures.itertuples():
            cells.setdefault(_label(row), {})[row.condition] = _cell(row)
        people = measures.groupby("condition")["people"].max()
        cells["People"] = {arm: f"{people[arm]:,}" for arm in arms}
        yield Table(
            title=f"Answers in the phase {phase}" if phase else "Answers in each arm",
            columns=["Measure", *arms],
            rows=[[label, *(values.get(arm, MISSING) for arm in arms)] for label, values in cells.items()],
            footnote="Plain means over trials, with 95% intervals that count both people and cases as samples. "
            "measures.csv has the count behind each.",
            headline=not results.judges,
        )


def _label(row: Any) -> str:
    label = f"Chose {row.option}" if row.measure == CHOSE else find_measure(row.measure).label
    return label if row.judge == PEOPLE else f"{label} ({row.judge})"


def _cell(row: Any) -> str:
    if row.measure != CHOSE and not find_measure(row.measure).share:
        return _with_interval(row.value, row)
    if math.isnan(row.low):
        return percent(row.value)
    return f"{percent(row.value)}\n[{number(100 * row.low, 1)}, {number(100 * row.high, 1)}]"


def _with_interval(value: float, row: Any) -> str:
    if math.isnan(row.low):
        return amount(value)
    size = max(abs(row.low), abs(row.high))
    return f"{amount(value, like=size)}\n[{amount(row.low, like=size)}, {amount(row.high, like=size)}]"
