"""How the report of a model opens: its AUC in a sentence, and in a figure."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from analysis.inference import ALPHA
from analysis.report import Mark, Panel, Report, interval_figure
from analysis.report.words import number, percent, signed

MOST_MARKS = 16
INTERVALS = "Lines are 95% intervals."


def auc_text(estimate: Any) -> str:
    """An AUC, with its interval if it has one."""
    text = number(estimate.value, 3)
    if estimate.low <= estimate.high:
        text += f" (95% interval {number(estimate.low, 3)} to {number(estimate.high, 3)})"
    return text


def against_baseline(test: Any, name: str, area: float, *, subject: str = "this") -> str:
    """Word a row of tests.csv that compares a model's AUC with that of the baseline `name`, which is `area`."""
    baseline = f"the {number(area, 3)} of {name}"
    figures = f"({signed(test.difference, 3)}, {signed(test.low, 3)} to {signed(test.high, 3)})"
    way = "higher" if test.difference > 0 else "lower"
    if test.p_holm < ALPHA:
        return f"{subject[0].upper()}{subject[1:]} is {way} than {baseline} {figures}."
    if test.p < ALPHA:
        return f"There is weak evidence that {subject} is {way} than {baseline} {figures}."
    return f"The data do not settle whether {subject} is higher or lower than {baseline} {figures}."


def base_rate(rate: float) -> str:
    """
    >>> base_rate(0.11)
    'The outcome was "yes" in 11.0% of cases, so always answering "no" would be right 89.0% of the time.'
    """
    commoner = "yes" if rate > 0.5 else "no"
    return (
        f'The outcome was "yes" in {percent(rate)} of cases, so always answering "{commoner}" would be right '
        f"{percent(max(rate, 1 - rate))} of the time."
    )


def add_auc_figure(report: Report, marks: Sequence[Mark], *, caption: str = INTERVALS) -> None:
    if len(marks) > MOST_MARKS:
        caption += f" Only the first {MOST_MARKS} are drawn."
    panel = Panel(axis="AUC", marks=marks[:MOST_MARKS], write=partial(number, digits=3), line=0.5)
    report.figure(
        interval_figure(panel),
        name="answer",
        title="How well the cases are ranked.",
        caption=f"{caption} The dotted line is chance.",
        alt=panel.describe(),
    )
