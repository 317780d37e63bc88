"""Refuse keys of a trial that contradict each other, or that its type of answer lacks."""

from collections import Counter
from collections.abc import Iterator

from webapp.judgments.bonus import AgreementBonus, BrierBonus, ClosenessBonus, NoBonus, PerAnswerBonus, ThresholdBonus
from webapp.judgments.trial_keys import Trial


def answer_problems(trial: Trial) -> Iterator[tuple[str, str]]:
    """Each key at fault, with its message."""
    yield from trial.answer_class.problems(trial)
    if 0 < trial.time_limit < 1:
        yield "time_limit", "Nobody can answer in under a second. Give the limit in seconds, such as 10."
    for name, count in Counter(ask.name.casefold() for ask in trial.ask).items():
        if count > 1:
            yield "ask", f'Two questions are named "{name}". Rename one.'
    bonus_problem = _bonus_problem(trial)
    if bonus_problem:
        yield "bonus", bonus_problem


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
    if isinstance(bonus, ClosenessBonus) and not trial.is_number:
        return 'The closeness rule scores numbers. Set answer = "number" or "rating", or change the rule.'
    if isinstance(bonus, ThresholdBonus | PerAnswerBonus) and trial.is_number:
        return 'A number is near or far, and not right or wrong. Use { rule = "closeness", amount = 1, within = 10 }.'
    has_kinds_of_error = isinstance(bonus, PerAnswerBonus) and (bonus.false_positive or bonus.false_negative)
    if has_kinds_of_error and trial.is_choice:
        return "A choice has no false positives or false negatives. Keep only `correct`."
    return None
