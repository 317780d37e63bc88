"""Every measure that applies, in each arm and phase, whatever the type of answer."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.crossed import crossed_mean
from analysis.export.format import Trial
from analysis.hypotheses.measures import MEASURES, Measure, find_measure
from analysis.hypotheses.trials import PEOPLE, Trials

COLUMNS = [
    "condition", "phase", "answer_type", "judge", "measure", "option", "value", "low", "high",
    "trials", "people", "cases",
]  # fmt: skip
FIRST_ANSWERS = "first answers"
OF_ANY_JUDGE = ("correct", "says_yes", "answer", "probability", "brier", "absolute_error")
CHOSE = "chose"
MOST_OPTIONS = 12

Row = dict[str, Any]


def descriptives(trials: Trials) -> pd.DataFrame:
    """Plain means over trials. Beside the people's stand those of their first answers, the advice and each score."""
    settings = trials.export.settings
    final = trials.final.astype({"participant": "category", "case": "category", "answer_type": "category"})
    places = final.groupby(["condition", "phase"]).indices
    rows = []
    for condition, arm in settings.conditions.items():
        met = [phase for name, phase in places if name == condition]
        for phase in dict.fromkeys([*(phase for phase in arm.phases if phase in met), *met]):
            trial = settings.trial(condition, phase)
            place = {"condition": condition, "phase": phase, "answer_type": trial.answer}
            rows += [place | row for row in _describe(trials, final.iloc[places[condition, phase]], trial)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _describe(trials: Trials, answers: pd.DataFrame, trial: Trial) -> Iterator[Row]:
    measures = [measure for measure in MEASURES.values() if _is_informative(measure, trial)]
    replies = [find_measure(column) for column in answers if column.startswith("ask_")]
    for measure in [*measures, *replies]:
        yield from _mean(measure(answers), answers, PEOPLE, measure.name, share=measure.share)
    if trial.answer == "choice":
        yield from _options(answers, trials.export.options)

    revised = answers.dropna(subset="first_answer")
    others = {FIRST_ANSWERS: revised.assign(answer=revised["first_answer"], probability=revised["first_probability"])}
    others |= {judge: trials.answered_by(answers, judge) for judge in trials.judges}
    for judge, theirs in others.items():
        for measure in measures:
            if measure.name in OF_ANY_JUDGE:
                yield from _mean(measure(theirs), theirs, judge, measure.name, share=measure.share)


def _is_informative(measure: Measure, trial: Trial) -> bool:
    """Three measures suit a yes or no, but there say much the same as others do."""
    if measure.name in ("answer", "absolute_error") and trial.answer != "number":
        return False
    if measure.name == "weight_of_advice" and trial.answer == "yes_no":
        return False
    return measure.suits(trial)


def _options(answers: pd.DataFrame, options: list[str]) -> Iterator[Row]:
    """The share of each option, unless they are many, as when each case has its own."""
    chosen = sorted(answers["answer"].unique())
    if len(chosen) <= MOST_OPTIONS:
        for place in chosen:
            for row in _mean(answers["answer"] == place, answers, PEOPLE, CHOSE, share=True):
                yield row | {"option": options[int(place)]}


def _mean(values: pd.Series, answers: pd.DataFrame, judge: str, measure: str, *, share: bool) -> Iterator[Row]:
    known = values.notna()
    if known.any():
        mean = crossed_mean(values[known], answers.loc[known, ["participant", "case"]], equal="answer")
        counts = {"trials": mean.answers, "people": mean.people, "cases": mean.cases}
        yield {"judge": judge, "measure": measure, "option": "", **vars(mean.estimate(share=share)), **counts}
