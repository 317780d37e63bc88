"""What people do with a score's advice."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd

from analysis.crossed import Mean, crossed_mean
from analysis.crowds.evidence import Evidence
from analysis.crowds.judges import crowd_trials, score_name
from analysis.crowds.rows import Row, mean_row, tested
from analysis.evaluation import Judge
from analysis.export.format import Settings, Trial
from analysis.hypotheses.measures import MEASURES


def advice_trial(settings: Settings, crowd: str) -> Trial:
    """The first kind of trial in which a crowd had advice. If it never had any, its `advice` is "none"."""
    trials = crowd_trials(settings).get(crowd, {}).values()
    return next((trial for trial in trials if trial.advice != "none"), Trial())


def advised(evidence: Evidence) -> Iterator[tuple[Judge, Judge | None]]:
    """Each crowd that had advice, with the score that gave it if that is known."""
    scores = {score.name: score for score in evidence.scores}
    for crowd in evidence.answered:
        trial = advice_trial(evidence.settings, crowd.name)
        if trial.advice != "none":
            yield crowd, scores.get(score_name(evidence.settings, trial.advice_score or "", crowd.outcome))


def estimates(evidence: Evidence) -> Iterator[Row]:
    for crowd, _ in advised(evidence):
        answers = evidence.answers_of(crowd)
        revised = _revised(answers)
        if len(revised):
            yield mean_row(_accuracy(revised, "first_answer"), crowd.name, "first_answer_accuracy")
        for metric, values in _reactions(answers).items():
            known = values.notna()
            if known.any():
                mean = crossed_mean(values[known], answers[known], equal="answer")
                yield mean_row(mean, crowd.name, metric, share=metric != "probability_moved_to_advice")


def tests(evidence: Evidence) -> Iterator[Row]:
    """Advised answers against first ones. The tests against a score and other conditions are every crowd's."""
    for crowd, score in advised(evidence):
        answers = evidence.answers_of(crowd)
        revised = _revised(answers)
        if len(revised):
            yield _against(_accuracy(revised), _accuracy(revised, "first_answer"), "after_advice", crowd.name)
        shown = answers.dropna(subset="advice_answer")
        if len(shown) and not score:
            yield _against(_accuracy(shown), _accuracy(shown, "advice_answer"), "versus_advice", crowd.name)
    for pair in evidence.between_conditions():
        for crowd, other in permutations(pair):
            times = [advice_trial(evidence.settings, each.name).advice for each in (crowd, other)]
            if times == ["before", "after"]:
                ours, theirs = evidence.side_by_side(crowd, other)
                ours = ours[ours["advice_answer"].notna()] if ours["advice_answer"].notna().any() else ours
                first = _accuracy(_revised(theirs), "first_answer")
                yield _against(_accuracy(ours), first, "advice_versus_first_answers", crowd.name, other.name)


def _against(ours: Mean, theirs: Mean, test: str, judge: str, versus: str = "") -> Row:
    return tested((ours - theirs).test, test, judge, versus, family="advice", first=ours.value)


def _revised(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.dropna(subset="first_answer")


def _accuracy(answers: pd.DataFrame, column: str = "answer") -> Mean:
    return crossed_mean(answers[column] == answers["outcome"], answers, equal="answer")


def _reactions(answers: pd.DataFrame) -> dict[str, pd.Series]:
    """Each metric's value for each answer, which is NaN where the answer does not count."""
    agreed = MEASURES["agrees_with_advice"](answers)
    switched = MEASURES["switched_to_advice"](answers)
    sound = answers["advice_answer"] == answers["outcome"]
    moved = answers["probability"] - answers["first_probability"]
    return {
        "answers_changed": (answers["answer"] - answers["first_answer"]).abs(),
        "probability_moved": moved.abs(),
        "accuracy_with_advice": answers["correct"].astype(float).where(agreed.notna()),
        "advice_accuracy": sound.astype(float).where(agreed.notna()),
        "agreed_with_advice": agreed,
        "agreed_with_wrong_advice": agreed.where(~sound),
        "went_against_right_advice": 1 - agreed.where(sound),
        "switched_to_advice": switched,
        "over_reliance": MEASURES["over_reliance"](answers),
        "under_reliance": MEASURES["under_reliance"](answers),
        "probability_moved_to_advice": (moved * (2 * answers["advice_answer"] - 1)).where(switched.notna()),
    }
