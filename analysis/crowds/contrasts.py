"""Judges compared case by case: McNemar's and DeLong's tests, equivalence, and individuals."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.evidence import Evidence, beside
from analysis.crowds.rows import Row, tested
from analysis.evaluation import Judge, on_shared_cases
from analysis.inference import (
    ALPHA,
    Alternative,
    Test,
    Untestable,
    equivalence,
    mcnemar,
    mean_interval,
    smallest_margin,
    t_test,
)

EQUIVALENCE_COLUMNS = ["judge", "versus", "difference", "low_90", "high_90", "smallest_margin", "margin", "p"]


def tests(evidence: Evidence, margin: float | None) -> Iterator[Row]:
    for crowd, score in evidence.against_scores():
        row = partial(tested, judge=crowd.name, versus=score.name, family="people against scores")
        yield row(partial(between_judges, crowd, score), "mcnemar")
        yield row(partial(evidence.evaluation.auc_test, crowd, score), "delong", metric="auc")
        yield row(partial(individuals_versus, evidence, crowd, score), "individuals_versus_algorithm")
    for crowd, other in evidence.between_conditions():
        row = partial(tested, judge=crowd.name, versus=other.name, family="between conditions")
        yield row(partial(between_judges, crowd, other), "mcnemar")
        yield row(partial(evidence.evaluation.auc_test, crowd, other), "delong", metric="auc")
        yield row(partial(_individuals_between, evidence, crowd, other), "individuals_between_conditions")
    if margin:
        for crowd, score in evidence.against_scores():
            yield tested(
                partial(equivalent, crowd, score, margin), "equivalence", crowd.name, score.name, family="equivalence"
            )


def equivalences(evidence: Evidence, margin: float | None) -> pd.DataFrame:
    """The 90% interval of each crowd's accuracy less each score's, whose far end is the smallest margin."""
    rows = []
    for crowd, score in evidence.against_scores():
        try:
            test = _over_cases(crowd, score)
        except Untestable:
            continue
        ends = mean_interval(test.difference, error=test.error, df=test.df, level=1 - 2 * ALPHA)
        smallest = smallest_margin(test.difference, error=test.error, df=test.df)
        p = equivalent(crowd, score, margin).p if margin else math.nan
        rows.append((crowd.name, score.name, ends.value, ends.low, ends.high, smallest, margin or math.nan, p))
    return pd.DataFrame(rows, columns=EQUIVALENCE_COLUMNS)


def between_judges(judge: Judge, other: Judge) -> Test:
    ours, theirs = on_shared_cases(judge, other)
    return mcnemar(first=ours.right, second=theirs.right)


def equivalent(crowd: Judge, score: Judge, margin: float) -> Test:
    test = _over_cases(crowd, score)
    return equivalence(test.difference, error=test.error, df=test.df, margin=margin)


def individuals_versus(evidence: Evidence, crowd: Judge, score: Judge, alternative: Alternative = "two-sided") -> Test:
    """Each person's accuracy less the score's on the same cases."""
    answers = evidence.answers_of(crowd, shared_with=score)
    score_right = beside(answers, score, "predicted") == answers["outcome"].to_numpy()
    return crossed_mean(answers["correct"].to_numpy(float) - score_right, answers).test(alternative)


def _individuals_between(evidence: Evidence, crowd: Judge, other: Judge) -> Test:
    ours, theirs = evidence.side_by_side(crowd, other)
    if ours.empty:
        raise Untestable("the two have no block in common")
    return (crossed_mean(ours["correct"], ours) - crossed_mean(theirs["correct"], theirs)).test()


def _over_cases(judge: Judge, other: Judge) -> Test:
    ours, theirs = on_shared_cases(judge, other)
    leads = ours.right.astype(float) - theirs.right
    return t_test(leads.mean(), error=leads.sem(), df=len(leads) - 1)
