"""The flags that a finisher's answers raise."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import exp, lgamma, log
from operator import eq
from statistics import median

from webapp.judgments.content import Drawn
from webapp.judgments.part import Part
from webapp.judgments.step import Trials
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.studyfile.spec import Flag
from webapp.timeline.log import Row
from webapp.timeline.steps import Sitting

FEWEST_ALIKE = 10  # fewer cases than this may well deserve the same answer
LEAST_HONEST_ACCURACY = 0.7
ANSWER_COLUMNS = ("answer", "probability", "answer_number", "answer_choice")
HARDLY = 0.001  # the chance below which honest work is taken not to reach a result


def flags_for(sitting: Sitting[JudgmentStudy]) -> list[Flag]:
    """Only the phases that are analysed count.

    Speed is judged by the server's clock as well, since a script can report any time that it likes.
    """
    review = sitting.study.spec.review
    tally = sitting.progress.tally
    phases = {step.phase for step in _analysed_steps(sitting)}
    rows = [row for row in sitting.log.all(answers) if (row["phase"] or "") in phases]
    first = [row for row in rows if row["stage"] == 1]
    reported = [row["rt_ms"] for row in first if row["rt_ms"] is not None]
    observed = [later["answered_at"] - earlier["answered_at"] for earlier, later in pairwise(first)]
    given = [tuple(row[column] for column in ANSWER_COLUMNS) for row in first if not row["is_catch"]]
    raised: dict[Flag, bool] = {
        "fast": any(median(times) < 1000 * review.fast_seconds for times in (reported, observed) if times),
        "one_answer": len(given) >= FEWEST_ALIKE and len(set(given)) == 1,
        "away": sum(row["hidden_ms"] or 0 for row in rows) > 1000 * review.away_seconds,
        "too_accurate": chance_of_at_least(tally.correct, tally.scored, _honest_accuracy(sitting)) < HARDLY
        or _has_too_many_exact_numbers(sitting, first),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def _analysed_steps(sitting: Sitting[JudgmentStudy]) -> list[Trials]:
    return [step for step in sitting.timeline.steps if isinstance(step, Trials) and step.rules(sitting).is_analysed]


def _has_too_many_exact_numbers(sitting: Sitting[JudgmentStudy], first: list[Row]) -> bool:
    """Numbers are held to the same share of exact hits as answers that are right or wrong. Advice taken is no hit."""
    estimates = [row for row in first if row["outcome_number"] is not None and not row["is_catch"]]
    exact = sum(row["answer_number"] == row["outcome_number"] != row["advice"] for row in estimates)
    honest = sitting.study.spec.review.honest_accuracy or LEAST_HONEST_ACCURACY
    return chance_of_at_least(exact, len(estimates), honest) < HARDLY


def _honest_accuracy(sitting: Sitting[JudgmentStudy]) -> float:
    """The best that a score, or one answer throughout, does on this person's cases, unless the study file says."""
    study = sitting.study
    if study.spec.review.honest_accuracy is not None:
        return study.spec.review.honest_accuracy
    graded = [step for step in _analysed_steps(sitting) if step.rules(sitting).is_graded]
    right = sum(_most_right(step.part(sitting), step.cases) for step in graded)
    total = sum(len(step.cases) for step in graded)
    return max(right / max(total, 1), LEAST_HONEST_ACCURACY)


def _most_right(part: Part, cases: list[Drawn]) -> int:
    places = [drawn.place for drawn in cases]
    outcomes = [part.content.outcomes[place] for place in places]
    predictions: list[Sequence[float]] = [[picks[place] for place in places] for picks in part.content.picks.values()]
    for name, score in part.scores.items():
        if score.cutoff is not None and part.rules.is_yes_or_no:
            predictions.append([part.cases[place].scores[name] >= score.cutoff for place in places])
    by_scores = [sum(map(eq, predicted, outcomes)) for predicted in predictions]
    return max([*Counter(outcomes).values(), *by_scores], default=0)


def chance_of_at_least(correct: int, trials: int, accuracy: float) -> float:
    """The upper tail of the binomial distribution. A web worker does not load scipy.

    >>> round(chance_of_at_least(2, 3, 0.5), 6)
    0.5
    """
    if accuracy == 1:
        return 1.0
    chance = 0.0
    for right in range(correct, trials + 1):
        wrong = trials - right
        log_ways = lgamma(trials + 1) - lgamma(right + 1) - lgamma(wrong + 1)
        chance += exp(log_ways + right * log(accuracy) + wrong * log(1 - accuracy))
    return chance
