"""Probability answers: each person's Brier score and AUC, and whether stated probabilities come true."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial

import numpy as np
import pandas as pd

from analysis.crossed import Mean, crossed_mean
from analysis.crowds.evidence import Evidence, beside
from analysis.crowds.rows import Row, estimate_row, mean_row, tested
from analysis.evaluation import Judge
from analysis.hypotheses.trials import are_probabilities
from analysis.inference import Test, placements
from analysis.metrics import METRICS, auc, brier
from analysis.resampling import FEWEST_CASES

CALIBRATION_COLUMNS = ["judge", "answers", "score", "observed", "low", "high"]


def estimates(evidence: Evidence) -> Iterator[Row]:
    for crowd in _asked(evidence):
        answers = _stated(evidence, crowd)
        yield mean_row(mean_brier(answers), crowd.name, "individual_mean_brier")
        yield mean_row(mean_auc(answers), crowd.name, "individual_mean_auc")
        excess = crossed_mean(answers["probability"] - answers["outcome"], answers)
        yield mean_row(excess, crowd.name, "individual_mean_overestimate", share=False)
        means = answers.groupby("case")[["probability", "outcome"]].mean().rename(columns={"probability": "score"})
        for name, estimate in evidence.resampler.estimates([METRICS["brier"], METRICS["auc"]], means).items():
            yield estimate_row(estimate, crowd.name, f"mean_probability_{name}", cases=len(means))


def tests(evidence: Evidence) -> Iterator[Row]:
    asked = {crowd.name for crowd in _asked(evidence)}
    row = partial(tested, family="probabilities")
    for crowd, score in evidence.against_scores():
        if crowd.name in asked:
            answers = _stated(evidence, crowd, score)
            against = partial(row, test="individuals_versus_algorithm", judge=crowd.name, versus=score.name)
            yield against(partial(_auc_versus, answers, score), metric="auc", first=mean_auc(answers).value)
            if are_probabilities(score.cases["score"]):
                ours = mean_brier(answers)
                theirs = mean_brier(answers.assign(probability=beside(answers, score, "score")))
                yield against((ours - theirs).test, metric="brier", first=ours.value)
    for crowd, other in evidence.between_conditions():
        if {crowd.name, other.name} <= asked:
            ours, theirs = (each.dropna(subset="probability") for each in evidence.side_by_side(crowd, other))
            for metric, mean in [("auc", mean_auc), ("brier", mean_brier)]:
                first = mean(ours)
                run = (first - mean(theirs)).test
                yield row(
                    run, "individuals_between_conditions", crowd.name, other.name, metric=metric, first=first.value
                )


def per_person(evidence: Evidence) -> pd.DataFrame:
    """Each participant's `brier`, `auc`, and `overestimate`: their mean probability less their cases' outcome rate."""
    answers = evidence.answers.dropna(subset="probability")
    answers = answers[~answers["condition"].isin(list(evidence.export.models))]
    stated = answers["probability"].to_numpy()
    outcome = answers["outcome"].to_numpy()
    rows = {
        person: [
            float(brier(score=stated[own], outcome=outcome[own])),
            float(auc(score=stated[own], outcome=outcome[own])),
            np.mean(stated[own] - outcome[own]),
        ]
        for person, own in answers.groupby("participant").indices.items()
    }
    return pd.DataFrame(rows.values(), pd.Index(rows, dtype=str), columns=["brier", "auc", "overestimate"])


def calibrations(evidence: Evidence) -> pd.DataFrame:
    """The share of yes outcomes among the answers in each tenth of the scale, where they cover five cases or more."""
    rows = []
    for crowd in _asked(evidence):
        answers = _stated(evidence, crowd)
        tenths = (answers["probability"] * 10).round(9).astype(int).clip(upper=9)
        for _, alike in answers.groupby(tenths):
            if alike["case"].nunique() >= FEWEST_CASES:
                observed = crossed_mean(alike["outcome"], alike, equal="answer").estimate()
                rows.append((crowd.name, len(alike), alike["probability"].mean(), *astuple(observed)))
    return pd.DataFrame(rows, columns=CALIBRATION_COLUMNS).dropna()


def _asked(evidence: Evidence) -> list[Judge]:
    return [crowd for crowd in evidence.of_people if evidence.answers_of(crowd)["probability"].notna().any()]


def _stated(evidence: Evidence, crowd: Judge, shared_with: Judge | None = None) -> pd.DataFrame:
    return evidence.answers_of(crowd, shared_with).dropna(subset="probability")


def mean_brier(answers: pd.DataFrame) -> Mean:
    """The mean of people's Brier scores, from the columns of `crossed_mean`, `probability` and `outcome`."""
    each = brier(score=answers[["probability"]], outcome=answers[["outcome"]])
    return crossed_mean(each, answers)


def mean_auc(answers: pd.DataFrame) -> Mean:
    """The mean of people's AUCs, from the same columns. Someone who met only one outcome has none."""
    return _defined_mean(_auc_shares(answers, answers["probability"].to_numpy()), answers)


def _auc_versus(answers: pd.DataFrame, score: Judge) -> Test:
    ours = _auc_shares(answers, answers["probability"].to_numpy())
    theirs = _auc_shares(answers, beside(answers, score, "score"))
    return _defined_mean(ours - theirs, answers).test()


def _defined_mean(values: np.ndarray, answers: pd.DataFrame) -> Mean:
    return crossed_mean(values[~np.isnan(values)], answers[~np.isnan(values)])


def _auc_shares(answers: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
    """A value per answer, whose mean for a person is their AUC and whose spread is DeLong's. NaN if they have none."""
    shares = np.full(len(answers), np.nan)
    yes = answers["outcome"].to_numpy(bool)
    for own in answers.groupby("participant").indices.values():
        rate = yes[own].mean()
        if 0 < rate < 1:
            placed = placements(scores[own], yes[own])
            shares[own] = placed.mean() + (placed - placed.mean()) / np.where(yes[own], rate, 1 - rate)
    return shares
