"""Every measure that applies, in each arm and phase, whatever the type of answer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.rows import Row, tested
from analysis.export.format import YES_OR_NO, Trial
from analysis.hypotheses.measures import MEASURES, Measure, find_measure
from analysis.hypotheses.trials import ADVICE, PEOPLE, Trials

COLUMNS = [
    "condition", "phase", "answer_type", "judge", "measure", "option", "value", "low", "high",
    "trials", "people", "cases",
]  # fmt: skip
FIRST_ANSWERS = "first answers"
MODEL = "model"
CROWD = "crowd"
BASELINE = "baseline"
OF_SKILL = {"number": "absolute_error", "choice": "correct"}  # where there is no crowd of yes and no
OF_ANY_JUDGE = ("correct", "says_yes", "answer", "probability", "brier", "absolute_error")
SAID = ["answer", "probability"]
CHOSE = "chose"
MOST_OPTIONS = 12


class Cell(NamedTuple):
    """The answers of one arm in one phase."""

    condition: str
    phase: str
    trial: Trial
    answers: pd.DataFrame


def descriptives(trials: Trials) -> pd.DataFrame:
    """Plain means over trials. Beside the people's stand those of each rival on the same trials."""
    rows = []
    for cell in _cells(trials):
        place = {"condition": cell.condition, "phase": cell.phase, "answer_type": cell.trial.answer}
        for row in _describe(trials, cell.answers, cell.trial):
            if cell.condition in trials.export.models:
                if row["judge"] == CROWD:
                    continue
                row["judge"] = MODEL if row["judge"] == PEOPLE else row["judge"]
            rows.append(place | row)
    return pd.DataFrame(rows, columns=COLUMNS)


def tests(trials: Trials) -> Iterator[Row]:
    """People against each rival, where they estimate a number or choose an option that has a right answer."""
    if not any(trial.answer in OF_SKILL and trial.outcome for trial in trials.export.settings.trials):
        return
    for condition, phase, trial, answers in _cells(trials):
        if trial.answer not in OF_SKILL or not trial.outcome:
            continue
        measure = MEASURES[OF_SKILL[trial.answer]]
        for rival, theirs in _rivals(trials, answers, trial).items():
            if rival == CROWD or theirs.empty:
                continue
            shared = answers.loc[theirs.index]
            ours = crossed_mean(measure(shared), shared, equal="answer")
            lead = ours - crossed_mean(measure(theirs), theirs, equal="answer")
            where: Row = {"metric": measure.name, "phase": phase, "family": "numbers and choices"}
            yield tested(lead.test, "versus_rival", condition, rival, **where, first=ours.value, reach=math.inf)


def _cells(trials: Trials) -> Iterator[Cell]:
    settings = trials.export.settings
    final = trials.final.astype({"participant": "category", "case": "category", "answer_type": "category"})
    places = final.groupby(["condition", "phase"]).indices
    for condition, arm in settings.conditions.items():
        met = [phase for name, phase in places if name == condition]
        for phase in dict.fromkeys([*(phase for phase in arm.phases if phase in met), *met]):
            yield Cell(condition, phase, settings.trial(condition, phase), final.iloc[places[condition, phase]])


def _describe(trials: Trials, answers: pd.DataFrame, trial: Trial) -> Iterator[Row]:
    measures = [measure for measure in MEASURES.values() if _is_informative(measure, trial)]
    replies = [find_measure(column) for column in answers if column.startswith("ask_")]
    for measure in [*measures, *replies]:
        yield from _mean(measure(answers), answers, PEOPLE, measure.name, share=measure.share)
    if trial.answer == "choice":
        yield from _options(answers, trials.export.options)
    for judge, theirs in _rivals(trials, answers, trial).items():
        for measure in measures:
            if measure.name in OF_ANY_JUDGE and (measure.graded or judge not in (CROWD, BASELINE)):
                yield from _mean(measure(theirs), theirs, judge, measure.name, share=measure.share)


def _rivals(trials: Trials, answers: pd.DataFrame, trial: Trial) -> dict[str, pd.DataFrame]:
    """The same trials as others would answer them. The baseline gives one answer throughout, the best that there is."""
    revised = answers.dropna(subset="first_answer")
    rivals = {FIRST_ANSWERS: revised.assign(answer=revised["first_answer"], probability=revised["first_probability"])}
    rivals |= {judge: trials.answered_by(answers, judge) for judge in trials.judges}
    if trial.advice_score and rivals[trial.advice_score][SAID].equals(rivals[ADVICE][SAID]):
        del rivals[ADVICE]
    if not trial.outcome:
        return rivals
    outcomes = answers["outcome"]
    if trial.answer == "number":
        rivals[CROWD] = answers.assign(answer=answers.groupby("case")["answer"].transform("median"))
        rivals[BASELINE] = answers.assign(answer=outcomes.median())
    else:
        rate = outcomes.mean() if trial.answer in YES_OR_NO else math.nan
        rivals[BASELINE] = answers.assign(answer=outcomes.mode().iloc[0], probability=rate)
    return rivals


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
