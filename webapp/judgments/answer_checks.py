"""Refuse keys of a trial that contradict each other, or that its type of answer lacks."""

from collections import Counter
from collections.abc import Iterator

from webapp.judgments.bonus import AgreementBonus, BrierBonus, ClosenessBonus, NoBonus, PerAnswerBonus, ThresholdBonus
from webapp.judgments.trial_keys import NUMERIC, Trial
from webapp.studyfile.questions import MAX_SCALE_POINTS


def answer_problems(trial: Trial) -> Iterator[tuple[str, str]]:
    """Each key at fault, with its message."""
    if trial.answer in NUMERIC:
        yield from _range_problems(trial)
    if trial.answer == "choice" and len(trial.options) < 2:
        yield "options", 'A choice needs two or more options. Add options = ["First", "Second"].'
    if 0 < trial.time_limit < 1:
        yield "time_limit", "Nobody can answer in under a second. Give the limit in seconds, such as 10."
    for name, count in Counter(ask.name.casefold() for ask in trial.ask).items():
        if count > 1:
            yield "ask", f'Two questions are named "{name}". Rename one.'
    bonus_problem = _bonus_problem(trial)
    if bonus_problem:
        yield "bonus", bonus_problem


def _range_problems(trial: Trial) -> Iterator[tuple[str, str]]:
    if trial.low is None or trial.high is None:
        missing = "low" if trial.low is None else "high"
        yield missing, f"A {trial.answer} needs its range. Add both ends, such as low = 1 and high = 7."
    elif trial.low >= trial.high:
        yield "high", "high must be above low. Change one of them."
    elif trial.answer == "rating" and (trial.low % 1 or trial.high % 1 or trial.high - trial.low >= MAX_SCALE_POINTS):
        apart = MAX_SCALE_POINTS - 1
        yield "high", f'A rating needs whole numbers, at most {apart} apart. Change them, or set answer = "number".'


def _bonus_problem(trial: Trial) -> str | None:
    bonus = trial.bonus
    if isinstance(bonus, NoBonus):
        return None
    if isinstance(bonus, AgreementBonus):
        if trial.advice != "none":
            return None
        return 'This rule pays for following advice, and here there is none. Add advice = "before", or change the rule.'
    if not trial.outcome:
        return 'Without an outcome, no answer is right. Add outcome = "COLUMN", or set rule = "none".'
    if isinstance(bonus, BrierBonus) and not trial.asks_probability:
        return 'The Brier rule scores probabilities. Set answer = "probability" or "both".'
    if isinstance(bonus, ClosenessBonus) and trial.answer not in NUMERIC:
        return 'The closeness rule scores numbers. Set answer = "number" or "rating", or change the rule.'
    if isinstance(bonus, ThresholdBonus | PerAnswerBonus) and trial.answer in NUMERIC:
        return 'A number is near or far, and not right or wrong. Use { rule = "closeness", amount = 1, within = 10 }.'
    has_kinds_of_error = isinstance(bonus, PerAnswerBonus) and (bonus.false_positive or bonus.false_negative)
    if has_kinds_of_error and trial.answer == "choice":
        return "A choice has no false positives or false negatives. Keep only `correct`."
    return None
