"""What people do with a score's advice."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.crossed import Mean, crossed_mean
from analysis.crowds.evidence import Evidence, beside
from analysis.crowds.judges import score_name
from analysis.crowds.rows import Row, mean_row, tested
from analysis.evaluation import Judge


def advised(evidence: Evidence) -> Iterator[tuple[Judge, Judge | None]]:
    """Each crowd that had advice, with the score that gave it if that is known."""
    scores = {score.name: score for score in evidence.scores}
    for crowd in evidence.answered:
        condition = evidence.settings.conditions[crowd.name]
        if condition.advice != "none":
            yield crowd, scores.get(score_name(evidence.settings, condition.advice_score or "", crowd.outcome))


def estimates(evidence: Evidence) -> Iterator[Row]:
    for crowd, score in advised(evidence):
        revisable = _revisable(evidence, crowd)
        found = _movement(revisable) if len(revisable) else {}
        if score:
            answers = evidence.answers_of(crowd, shared_with=score)
            found |= _reliance(answers, beside(answers, score, "predicted"), revised=len(revisable) > 0)
        for metric, mean in found.items():
            yield mean_row(mean, crowd.name, metric, share=metric != "probability_moved_to_advice")


def tests(evidence: Evidence) -> Iterator[Row]:
    """Advised answers against first ones. The tests against the score and other conditions are every crowd's."""
    for crowd, _ in advised(evidence):
        answers = _revisable(evidence, crowd)
        if len(answers):
            gains = answers["correct"].astype(float) - (answers["first_answer"] == answers["outcome"])
            yield tested(crossed_mean(gains, answers).test, "after_advice", crowd.name, family="advice")
    conditions = evidence.settings.conditions
    for pair in evidence.between_conditions():
        for crowd, other in permutations(pair):
            if conditions[crowd.name].advice == "before" and conditions[other.name].advice == "after":
                ours, theirs = evidence.side_by_side(crowd, other)
                lead = crossed_mean(ours["correct"], ours) - _first_accuracy(theirs.dropna(subset="first_answer"))
                yield tested(lead.test, "advice_versus_first_answers", crowd.name, other.name, family="advice")


def _first_accuracy(answers: pd.DataFrame) -> Mean:
    return crossed_mean(answers["first_answer"] == answers["outcome"], answers)


def _revisable(evidence: Evidence, crowd: Judge) -> pd.DataFrame:
    answers = evidence.answers_of(crowd).dropna(subset="first_answer")
    return answers if evidence.settings.conditions[crowd.name].advice == "after" else answers[:0]


def _movement(answers: pd.DataFrame) -> dict[str, Mean]:
    return {
        "first_answer_accuracy": _first_accuracy(answers),
        "answers_changed": _mean(answers["answer"] != answers["first_answer"], answers),
        "probability_moved": _mean((answers["probability"] - answers["first_probability"]).abs(), answers),
    }


def _reliance(answers: pd.DataFrame, advice: np.ndarray, *, revised: bool) -> dict[str, Mean]:
    followed = answers["answer"] == advice
    sound = answers["outcome"] == advice
    found = {
        "agreed_with_advice": _mean(followed, answers),
        "agreed_with_wrong_advice": _mean(followed.where(~sound), answers),
        "went_against_right_advice": _mean((~followed).where(sound), answers),
    }
    if revised:
        opposed = answers["first_answer"] == 1 - advice
        towards = (answers["probability"] - answers["first_probability"]) * (2 * advice - 1)
        found |= {
            "switched_to_advice": _mean(followed.where(opposed), answers),
            "over_reliance": _mean(followed.where(opposed & ~sound), answers),
            "under_reliance": _mean((~followed).where(opposed & sound), answers),
            "probability_moved_to_advice": _mean(towards.where(opposed), answers),
        }
    return found


def _mean(values: ArrayLike, answers: pd.DataFrame) -> Mean:
    """The mean over the answers that have a value."""
    numbers = np.asarray(values, dtype=float)
    known = ~np.isnan(numbers)
    return crossed_mean(numbers[known], answers[known], equal="answer")
