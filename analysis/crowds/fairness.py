"""Gaps between groups, in error rates, predictive values, AUC and calibration, and whether judges' gaps differ."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.calibration import calibration, score_bins
from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, tested
from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.metrics import Values
from analysis.resampling import FEWEST_CASES, SMALLEST_GROUP, TOO_FEW, Draws

ERROR_RATES = ["false_positive_rate", "false_negative_rate"]
PREDICTIVE = ["positive_predictive_value", "negative_predictive_value"]
MEASURES = ["accuracy", *ERROR_RATES, *PREDICTIVE, "auc"]
CHANGES = [*ERROR_RATES, "positive_predictive_value"]
CALIBRATION_COLUMNS = ["judge", "group", "cases", "score", "observed", "low", "high"]


def tests(evidence: Evidence) -> Iterator[Row]:
    for judge in (*evidence.answered, *evidence.scores):
        found = evidence.evaluation.gaps(judge, evidence.meaningful(MEASURES), evidence.group_pairs)
        for metric, pair in product(evidence.meaningful(["calibration"]), evidence.group_pairs):
            found[metric, pair] = _calibration_gap(evidence, judge, pair)
        for (metric, pair), gap in found.items():
            yield tested(gap.test, "gap", judge.name, family=f"{judge.name} by group", metric=metric, groups=pair)
    for crowd, other in evidence.between_conditions():
        yield from _gap_changes(evidence, crowd, other, family="gaps, between conditions")
    for crowd, score in evidence.against_scores():
        yield from _gap_changes(evidence, crowd, score, family="gaps, crowds against scores")


def _gap_changes(evidence: Evidence, judge: Judge, other: Judge, *, family: str) -> Iterator[Row]:
    metrics = evidence.meaningful(CHANGES)
    ours = evidence.evaluation.gaps(judge.shared_with(other), metrics, evidence.group_pairs)
    theirs = evidence.evaluation.gaps(other.shared_with(judge), metrics, evidence.group_pairs)
    for metric, pair in ours:
        change = ours[metric, pair] - theirs[metric, pair]
        yield tested(
            change.test, "gap_change", judge.name, other.name, family=family, metric=metric, groups=pair, reach=2
        )


def calibrations(evidence: Evidence) -> pd.DataFrame:
    """The share of yes outcomes at each level of each judge's score, by group."""
    tables = []
    judges = evidence.judges if evidence.meaningful(["calibration"]) else []
    for judge, group in product(judges, evidence.settings.groups or [ALL]):
        cases = judge.within(group).cases
        if len(cases) >= SMALLEST_GROUP:
            bins = int(np.clip(len(cases) // 25, 2, 10))
            table = calibration(score=cases["score"], outcome=cases["outcome"], bins=bins)
            tables.append(table[table["cases"] >= FEWEST_CASES].assign(judge=judge.name, group=group))
    return pd.concat(tables or [pd.DataFrame()], ignore_index=True).reindex(columns=CALIBRATION_COLUMNS)


def _calibration_gap(evidence: Evidence, judge: Judge, groups: tuple[str, str]) -> Draws:
    cases = judge.cases[judge.cases["group"].isin(groups)]
    smaller = min(len(judge.within(group).cases) for group in groups)
    if smaller < SMALLEST_GROUP:
        return evidence.resampler.undefined(TOO_FEW)
    level = score_bins(cases["score"], min(10, smaller // FEWEST_CASES))
    columns = cases[["outcome"]].assign(level=level, first=cases["group"] == groups[0])
    return Draws(evidence.resampler.apply(_at_the_same_level, columns), df=smaller - 1)


def _at_the_same_level(*, outcome: Values, level: NDArray, first: NDArray[np.bool_], weights: Values) -> Values:
    """Mantel and Haenszel's difference in the share of yes outcomes, between groups with the same score."""
    levels = level[:, None] == np.unique(level)

    def at_each_level(those: NDArray) -> Values:
        return weights @ (levels * those[:, None])

    ours = at_each_level(first)
    our_yes = at_each_level(first * outcome)
    theirs = at_each_level(~first)
    their_yes = at_each_level(~first * outcome)
    both = np.maximum(ours + theirs, 1)
    with np.errstate(invalid="ignore"):
        return ((our_yes * theirs - their_yes * ours) / both).sum(axis=-1) / (ours * theirs / both).sum(axis=-1)
