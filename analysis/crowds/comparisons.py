"""The paper's four kinds of t-test over blocks, for any conditions, scores and groups."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, tested
from analysis.crowds.ttests import paired_t, unpaired_t
from analysis.evaluation import Judge
from analysis.inference import Alternative, Test, Untestable
from analysis.metrics import METRICS
from analysis.resampling import TOO_FEW, too_few

BLOCK_TESTS = ["individuals_below_algorithm", "crowd_below_algorithm", "between_conditions", "between_groups"]
BY_GROUP = ["accuracy", "false_positive_rate", "false_negative_rate"]


def tests(evidence: Evidence) -> Iterator[Row]:
    row = partial(tested, family="accuracy, over blocks")
    for crowd, score in evidence.against_scores():
        run = partial(individuals_versus, evidence, crowd, score, "less")
        yield row(run, "individuals_below_algorithm", crowd.name, score.name)
    for crowd, score in evidence.against_scores():
        yield row(partial(between_judges, crowd, score, "less"), "crowd_below_algorithm", crowd.name, score.name)
    for crowd, other in evidence.between_conditions():
        yield row(partial(between_judges, crowd, other), "between_conditions", crowd.name, other.name)
    for judge, metric, groups in product([*evidence.answered, *evidence.scores], BY_GROUP, evidence.group_pairs):
        run = partial(between_groups, judge, metric, groups)
        family = f"{judge.name} by group, over blocks"
        yield tested(run, "between_groups", judge.name, family=family, metric=metric, groups=groups)


def between_judges(judge: Judge, other: Judge, alternative: Alternative = "two-sided") -> Test:
    ours = judge.shared_with(other).per("block", "accuracy")
    theirs = other.shared_with(judge).per("block", "accuracy")
    return _paired(ours, theirs, alternative)


def individuals_versus(evidence: Evidence, crowd: Judge, score: Judge, alternative: Alternative = "two-sided") -> Test:
    medians = evidence.block_medians(crowd, score)
    return _paired(medians, score.shared_with(crowd).per("block", "accuracy"), alternative)


def between_groups(judge: Judge, metric: str, groups: tuple[str, str], *, paired: bool = False) -> Test:
    if any(too_few(METRICS[metric], judge.within(group).cases) for group in groups):
        raise Untestable(TOO_FEW)
    first, second = (judge.within(group).per("block", metric) for group in groups)
    return _paired(first, second, "two-sided") if paired else unpaired_t(first=first, second=second)


def _paired(first: pd.Series, second: pd.Series, alternative: Alternative) -> Test:
    blocks = [block for block in first.index if block in second.index]
    return paired_t(first=first.loc[blocks].to_numpy(), second=second.loc[blocks].to_numpy(), alternative=alternative)
