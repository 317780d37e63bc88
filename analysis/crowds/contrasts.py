"""Judges compared case by case: McNemar's and DeLong's tests, equivalence, and individuals."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from analysis.crossed import Mean, crossed_mean
from analysis.crowds.evidence import Evidence, beside
from analysis.crowds.rows import Row, tested
from analysis.evaluation import Judge, on_shared_cases
from analysis.inference import (
    ALPHA,
    Test,
    Untestable,
    equivalence,
    mcnemar,
    mean_interval,
    smallest_margin,
    t_test,
)
from analysis.metrics import auc

EQUIVALENCE_COLUMNS = ["judge", "versus", "difference", "low_90", "high_90", "smallest_margin", "margin", "p"]


def tests(evidence: Evidence, margin: float | None) -> Iterator[Row]:
    for crowd, score in evidence.against_scores():
        row = partial(tested, judge=crowd.name, versus=score.name, family="people against scores")
        yield from _of_judges(evidence, crowd, score, row)
        if not evidence.is_model(crowd):
            yield _individuals_against(evidence, crowd, score, row)
    for crowd, other in evidence.between_conditions():
        row = partial(tested, judge=crowd.name, versus=other.name, family="between conditions")
        yield from _of_judges(evidence, crowd, other, row)
        if not evidence.is_model(other):  # people come before models
            ours, theirs = (crossed_mean(each["correct"], each) for each in evidence.side_by_side(crowd, other))
            yield row(partial(_individuals_between, ours, theirs), "individuals_between_conditions", first=ours.value)
        elif not evidence.is_model(crowd):
            yield _individuals_against(evidence, crowd, other, row)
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


def individuals_versus(evidence: Evidence, crowd: Judge, score: Judge) -> Test:
    """Each person's accuracy less the score's on the same cases."""
    answers = evidence.answers_of(crowd, shared_with=score)
    score_right = beside(answers, score, "predicted") == answers["outcome"].to_numpy()
    return crossed_mean(answers["correct"].to_numpy(float) - score_right, answers).test()


def _of_judges(evidence: Evidence, judge: Judge, other: Judge, row: Callable[..., Row]) -> Iterator[Row]:
    shared = judge.shared_with(other)
    area = float(auc(score=shared.cases["score"], outcome=shared.cases["outcome"])) if len(shared.cases) else math.nan
    yield row(partial(between_judges, judge, other), "mcnemar", first=shared.right.mean())
    yield row(partial(evidence.evaluation.auc_test, judge, other), "delong", metric="auc", first=area)


def _individuals_against(evidence: Evidence, crowd: Judge, other: Judge, row: Callable[..., Row]) -> Row:
    answers = evidence.answers_of(crowd, shared_with=other)
    run = partial(individuals_versus, evidence, crowd, other)
    return row(run, "individuals_versus_algorithm", first=crossed_mean(answers["correct"], answers).value)


def _individuals_between(ours: Mean, theirs: Mean) -> Test:
    if not ours.answers:
        raise Untestable("the two have no block in common")
    return (ours - theirs).test()


def _over_cases(judge: Judge, other: Judge) -> Test:
    ours, theirs = on_shared_cases(judge, other)
    leads = ours.right.astype(float) - theirs.right
    return t_test(leads.mean(), error=leads.sem(), df=len(leads) - 1)
