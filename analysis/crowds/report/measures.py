"""The section on the measures of each arm and phase."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.crowds.descriptives import CHOSE, MODEL
from analysis.crowds.report.cells import comparison_table, unit_of
from analysis.crowds.results import Results
from analysis.export.format import YES_OR_NO
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.trials import PEOPLE
from analysis.report import Table
from analysis.report.parts import Part
from analysis.report.words import MISSING

OF_CROWDS = ["correct", "brier", "agrees_with_advice", "switched_to_advice", "over_reliance", "under_reliance"]


def section(results: Results) -> Iterator[Part]:
    """A table for each phase, with a column for each arm."""
    for phase, measures in _not_given_elsewhere(results).groupby("phase", sort=False):
        arms = list(measures["condition"].unique())
        sizes = measures["value"].abs().groupby(measures["measure"]).max()
        cells: dict[str, dict[str, str]] = {}
        for row in measures.itertuples():
            cells.setdefault(_label(row), {})[row.condition] = unit_of(row.measure, sizes[row.measure]).cell(row)
        people = measures.groupby("condition")["people"].max()
        cells["Participants"] = {arm: f"{people[arm]:,}" for arm in arms if arm not in results.models}
        yield Table(
            title=f"Answers in the phase {phase}" if phase else "Answers in each arm",
            columns=["Measure", *arms],
            rows=[[label, *(values.get(arm, MISSING) for arm in arms)] for label, values in cells.items() if values],
            footnote="Plain means over trials, with 95% intervals that count both who answered and the cases as "
            "samples. Any other judge, in parentheses, is measured on the same trials. A baseline gives one answer "
            "throughout: the commonest outcome, the base rate or the median. measures.csv has each figure's count.",
            headline=not results.judges,
        )
    yield comparison_table(
        results,
        "Against the other answers to the same trials",
        results.found("versus_rival"),
        {"Condition": lambda test: ", ".join(filter(None, [test.judge, test.phase])), "Against": _rival},
        "A lower error is better.",
    )


def _not_given_elsewhere(results: Results) -> pd.DataFrame:
    """Without phases, an arm's yes and no are its crowd's, whose own sections have most of these measures."""
    table = results.tables["measures"]
    of_crowds = table["condition"].isin([crowd.name for crowd in results.crowds]) & table["answer_type"].isin(YES_OR_NO)
    return table[~(of_crowds & (table["phase"] == "") & table["measure"].isin(OF_CROWDS))]


def _label(row: Any) -> str:
    label = f"Chose {row.option}" if row.measure == CHOSE else find_measure(row.measure).label
    return label if row.judge in (PEOPLE, MODEL) else f"{label} ({row.judge})"


def _rival(test: Any) -> str:
    return f"{test.versus}: {find_measure(test.metric).label.lower()}"
