"""What can be measured of a trial.

A measure is a function of the trials of `analysis.sample.final_answers`. It gives NaN for a trial that does not count.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis.errors import InputError, suggest
from analysis.export.format import ADVICE_TIMES, ANSWER_TYPES, YES_OR_NO, Trial

if TYPE_CHECKING:  # a web worker reads the study file, and loads no pandas
    from pandas import DataFrame, Series

Function = Callable[["DataFrame"], "Series"]

WITH_PROBABILITY = ("probability", "both")
DISCRETE = (*YES_OR_NO, "choice")
ANY_ADVICE = tuple(way for way in ADVICE_TIMES if way != "none")
REPLY_PREFIXES = ("ask_", "survey_")


@dataclass(frozen=True, kw_only=True)
class Measure:
    """`needs` completes "This measure needs ...", and the three fields after it say the same of a kind of trial."""

    name: str
    label: str
    function: Function
    share: bool = False  # its values are 0 and 1
    needs: str = "an answer"
    answers: tuple[str, ...] = ANSWER_TYPES
    graded: bool = False
    advice: tuple[str, ...] = ()
    only_people: bool = False  # a score, or the advice, has no value of it

    def suits(self, trial: Trial) -> bool:
        if self.graded and trial.outcome is None:
            return False
        if self.advice and trial.advice not in self.advice:
            return False
        return trial.answer in self.answers

    def __call__(self, trials: "DataFrame") -> "Series":
        counts = trials["answer_type"].isin(self.answers)
        if self.graded:
            counts &= trials["outcome"].notna()
        return self.function(trials).astype(float).where(counts)


MEASURES: dict[str, Measure] = {}


def measure(label: str, **traits: Any) -> Callable[[Function], Function]:
    """Register a function in `MEASURES` under its own name. `traits` are fields of `Measure`."""

    def register(function: Function) -> Function:
        MEASURES[function.__name__] = Measure(name=function.__name__, label=label, function=function, **traits)
        return function

    return register


def find_measure(name: str) -> Measure:
    """A registered measure, or the numeric reply in a column such as ask_confidence or survey_trust."""
    if name in MEASURES:
        return MEASURES[name]
    if not name.startswith(REPLY_PREFIXES):
        known = [*MEASURES, *(f"{prefix}NAME" for prefix in REPLY_PREFIXES)]
        raise InputError(f'"{name}" is not a measure. {suggest(name, known)}')

    def reply(trials: "DataFrame") -> "Series":
        return as_numbers(trials[name])

    question = name.partition("_")[2]
    label = f"Reply to {question}"
    return Measure(name=name, label=label, function=reply, needs="replies that are numbers", only_people=True)


def as_numbers(column: "Series") -> "Series":
    """The numbers in a column of the export, and NaN for anything else."""
    import pandas as pd

    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")
    numbers = column.astype(float)
    return numbers.where(numbers.abs() < float("inf"))


@measure("Accuracy", share=True, needs="a yes or no or a choice, with an outcome", answers=DISCRETE, graded=True)
def correct(trials: "DataFrame") -> "Series":
    return trials["answer"] == trials["outcome"]


@measure("Share of yes answers", share=True, needs="a yes or no", answers=YES_OR_NO)
def says_yes(trials: "DataFrame") -> "Series":
    return trials["answer"]


@measure("Mean answer", needs="a number, or a yes or no", answers=(*YES_OR_NO, "number"))
def answer(trials: "DataFrame") -> "Series":
    return trials["answer"]


@measure("Mean stated probability", needs="a stated probability", answers=WITH_PROBABILITY)
def probability(trials: "DataFrame") -> "Series":
    return trials["probability"]


@measure("Brier score", needs="a stated probability, with an outcome", answers=WITH_PROBABILITY, graded=True)
def brier(trials: "DataFrame") -> "Series":
    return (trials["probability"] - trials["outcome"]) ** 2


@measure(
    "Mean absolute error",
    needs="a number or a stated probability, with an outcome",
    answers=(*WITH_PROBABILITY, "number"),
    graded=True,
)
def absolute_error(trials: "DataFrame") -> "Series":
    return (trials["probability"].fillna(trials["answer"]) - trials["outcome"]).abs()


@measure("Seconds to answer", needs="the time of each answer", only_people=True)
def seconds(trials: "DataFrame") -> "Series":
    return trials["rt_ms"] / 1000


@measure(
    "Agreement with the advice",
    share=True,
    needs="advice on a yes or no or a choice",
    answers=DISCRETE,
    advice=ANY_ADVICE,
)
def agrees_with_advice(trials: "DataFrame") -> "Series":
    return (trials["answer"] == trials["advice_answer"]).where(trials["advice_answer"].notna())


@measure(
    "Agreement with wrong advice",
    share=True,
    needs="advice on a yes or no or a choice, with an outcome",
    answers=DISCRETE,
    graded=True,
    advice=ANY_ADVICE,
)
def agrees_with_wrong_advice(trials: "DataFrame") -> "Series":
    """Over-reliance, for a design that has no first answer."""
    return agrees_with_advice(trials).where(trials["advice_answer"] != trials["outcome"])


REVISED: dict[str, Any] = {"share": True, "answers": DISCRETE, "advice": ("after",), "only_people": True}


@measure("Switching to the advice", needs="a first answer that the advice opposed", **REVISED)
def switched_to_advice(trials: "DataFrame") -> "Series":
    opposed = trials["first_answer"].notna() & (trials["first_answer"] != trials["advice_answer"])
    return agrees_with_advice(trials).where(opposed)


@measure("Over-reliance", needs="a right first answer, and then wrong advice", graded=True, **REVISED)
def over_reliance(trials: "DataFrame") -> "Series":
    return switched_to_advice(trials).where(trials["first_answer"] == trials["outcome"])


@measure("Under-reliance", needs="a wrong first answer, and then right advice", graded=True, **REVISED)
def under_reliance(trials: "DataFrame") -> "Series":
    return 1 - switched_to_advice(trials).where(trials["advice_answer"] == trials["outcome"])


@measure(
    "Weight of advice",
    needs="a first answer, and then advice that differs from it",
    answers=(*YES_OR_NO, "number"),
    advice=("after",),
    only_people=True,
)
def weight_of_advice(trials: "DataFrame") -> "Series":
    """Where people state a probability, it is the probability that moves."""
    stated = trials["first_probability"].notna() & trials["probability"].notna()
    first = trials["first_probability"].where(stated, trials["first_answer"])
    final = trials["probability"].where(stated, trials["answer"])
    advice = trials["advice"].where(stated, trials["advice_answer"])
    distance = advice - first
    return ((final - first) / distance.where(distance.abs() > 1e-9)).clip(0, 1)


@measure("Asking for the advice", share=True, needs="advice on request", advice=("on_request",), only_people=True)
def requested(trials: "DataFrame") -> "Series":
    return trials["requested"]


@measure("Delegating to the advice", share=True, needs="the choice to delegate", advice=("delegate",), only_people=True)
def delegated(trials: "DataFrame") -> "Series":
    return trials["delegated"]
