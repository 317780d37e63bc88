"""The sections on what moves the answers, and on a crowd and a score together."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from analysis.crowds.facts import MOST_LEVELS
from analysis.crowds.report.cells import Unit, cell, comparison_table, named
from analysis.crowds.report.wording import direction, figures
from analysis.crowds.results import Results
from analysis.crowds.together import FOLDS
from analysis.report import Mark, Panel, Table, interval_figure
from analysis.report.parts import Paragraph, Part, Picture
from analysis.report.words import MISSING, number, series

MOST_DRAWN = 12  # terms
MOST_JUDGES = 6  # in a figure, or in the findings
TESTS = ("together_versus_crowd", "together_versus_score")


def section(results: Results) -> Iterator[Part]:
    table = results.tables["facts"]
    if table.empty:
        return
    yield Paragraph(
        "Each judge's answer is regressed on all the facts at once, so an effect is that of one fact with the others "
        "held fixed. The outcome's own figures show how much each fact deserves. Only an attribute that the study drew "
        "at random has a causal effect: a fact of the cases may stand in for another that is not in the table."
    )
    for place, (question, rows) in enumerate(table.groupby("question", sort=False), 1):
        unit = _unit(rows)
        rows = rows.assign(term=rows["fact"] + ": " + rows["change"], name=[_name(row) for row in rows.itertuples()])
        title = f"How much each fact moves the answer{f' in {question}' if question else ''}"
        scale = 'percentage points of "yes"' if unit.share else "the unit of the answer"
        yield _picture(rows, unit, name=f"facts-{place}", title=title)
        judges = list(rows["name"].unique())
        cells = {(row.term, row.name): unit.difference_cell(row.value, row) for row in rows.itertuples()}
        yield Table(
            title=title,
            columns=["Fact", *judges],
            rows=[[term, *(cells.get((term, name), MISSING) for name in judges)] for term in rows["term"].unique()],
            footnote=f"Least squares, in {scale}, with 95% intervals that are not adjusted for their number. SD is a "
            f"standard deviation. Text with over {MOST_LEVELS} values is left out, and a value that few cases have is "
            "held fixed but not shown.",
        )


def findings(results: Results) -> Iterator[str]:
    """The strongest fact for each judge, if its interval leaves out zero."""
    for question, rows in results.tables["facts"].groupby("question", sort=False):
        unit = _unit(rows)
        clear = rows[(rows["low"] > 0) | (rows["high"] < 0)]
        for _, theirs in list(clear.groupby(["role", "judge"], sort=False))[-MOST_JUDGES:]:
            row = max(theirs.itertuples(), key=lambda row: abs(row.value))
            who = {"people": f"people in {row.judge}", "outcome": "the outcome"}.get(row.role, row.judge)
            where = f" in {question}" if question else ""
            yield (
                f"For {who}, the strongest fact{where} was {row.fact} ({row.change}), at {unit.difference(row.value)}"
                f"{unit.suffix} ({unit.difference(row.low)} to {unit.difference(row.high)})."
            )


def together(results: Results) -> Iterator[Part]:
    tests = results.found(*TESTS)
    if not tests:
        return
    yield Paragraph(
        f"The cases are dealt into {FOLDS} folds. The score and the share of yes votes, or a model's probability, are "
        "weighted by least squares on all the folds but one. That weighting ranks the fold that was held out."
    )
    pairs = dict.fromkeys((test.judge, test.versus) for test in tests)
    areas = [results.estimate(judge=crowd, versus=score, metric="together_auc") for crowd, score in pairs]
    yield Table(
        title="The two together, on held-out cases",
        columns=["Judge", "Score", "AUC"],
        labels=2,
        rows=[[*pair, cell(area, "together_auc")] for pair, area in zip(pairs, areas, strict=True)],
        footnote="Brackets hold 95% intervals. together.csv has each case's fold and prediction.",
    )
    yield comparison_table(
        results,
        "Do the two together beat each alone?",
        tests,
        {
            "Together": lambda test: f"{named(results, test.judge)} and {test.versus}",
            "Against": partial(_alone, results),
        },
        "AUCs, with DeLong's test.",
    )


def together_findings(results: Results) -> Iterator[str]:
    pairs = list(dict.fromkeys((test.judge, test.versus) for test in results.found(*TESTS)))
    for crowd, score in pairs[:MOST_JUDGES]:
        tests = results.found(*TESTS, judge=crowd, versus=score)
        both = len(tests) == len(TESTS) and all(direction(test) > 0 for test in tests)
        leads = series(f"{_alone(results, test)} ({figures(test)})" for test in tests)
        yield (
            f"On held-out cases, {named(results, crowd, 'the')} and {score} together had an AUC of "
            f"{number(tests[0].first, 3)}, which {'beats' if both else 'is not shown to beat'} both {leads}."
        )


def _alone(results: Results, test: Any) -> str:
    if test.test == "together_versus_score":
        return "the score alone"
    return "the model alone" if test.judge in results.models else "the crowd alone"


def _unit(rows: pd.DataFrame) -> Unit:
    return Unit(share=rows["answer_type"].iloc[0] != "number", size=rows["value"].abs().max())


def _name(row: Any) -> str:
    return {"people": f"People, {row.judge}", "outcome": "The outcome"}.get(row.role, row.judge)


def _picture(rows: pd.DataFrame, unit: Unit, *, name: str, title: str) -> Picture:
    strongest = rows["value"].abs().groupby(rows["term"]).max().nlargest(MOST_DRAWN).index
    judges = rows["name"].unique()[-MOST_JUDGES:]
    drawn = rows[rows["name"].isin(judges)].set_index("term")
    drawn = drawn.loc[[term for term in strongest if term in drawn.index]]
    marks = [Mark.of(row.Index, row, row.name) for row in drawn.itertuples()]
    axis = 'Change in "yes" (points)' if unit.share else "Change in the answer"
    caption = "Lines are 95% intervals."
    if len(drawn) < len(rows):
        caption += " The table has the rest."
    return Picture(
        name=name,
        figure=interval_figure(Panel(axis=axis, marks=marks, write=unit.difference, factor=unit.factor, line=0)),
        title=f"{title}.",
        caption=caption,
        alt="Each fact's effect on each judge, with its interval. The table below has the values.",
    )
