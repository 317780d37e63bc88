"""What a pilot says about cases and people, in a form from which crowds of any size can be drawn.

Drawing the pilot's own votes with replacement would count their noise twice, and could not make a larger crowd. So
each case has a chance of being judged rightly in each condition, and each person shifts that chance on the probit
scale, by one amount for cases with the outcome and by another for those without.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtri

Floats = NDArray[np.float64]

CHANCES = np.sin(np.linspace(0.03, np.pi / 2 - 0.03, 21)) ** 2  # closer together near 0 and 1, as votes tell them apart
ROUNDS = 1000
MAX_PEOPLE = 2000  # used to measure how people differ
MAX_PERSONAL_SHARE = 0.9


@dataclass(frozen=True, kw_only=True)
class Side:
    """One condition. `ease` and `outcome` have an entry for each kind of case in the `Population`."""

    ease: Floats  # the probit of the chance of a right answer
    outcome: NDArray[np.intp]
    people: Floats  # the 2 x 2 covariance of a person's shifts, by outcome


@dataclass(frozen=True, kw_only=True)
class Population:
    """Kinds of case with their `shares`, as one or two conditions judge them. `score` is 1 where it is right."""

    shares: Floats
    sides: list[Side]
    score: Floats | None


def fit_population(answers: Sequence[pd.DataFrame], predicted: pd.Series | None = None) -> Population:
    """`answers` holds each condition's participant, case, outcome and correct, and `predicted` a score's yes or no.

    All must cover the same cases.
    """
    tallies = [
        side.groupby("case").agg(outcome=("outcome", "first"), right=("correct", "sum"), votes=("correct", "size"))
        for side in answers
    ]
    strata = pd.DataFrame({index: tally["outcome"] for index, tally in enumerate(tallies)}).astype(int)
    strata["score"] = 0 if predicted is None else (predicted.loc[strata.index] == strata[0]).astype(int)
    counts = np.stack([tally[["right", "votes"]].to_numpy(dtype=float) for tally in tallies], axis=1)
    grouped = strata.groupby(list(strata.columns)).indices
    shares = np.concatenate([_mixture(counts[rows]) * len(rows) for rows in grouped.values()]) / len(strata)
    grid = ndtri(np.meshgrid(*[CHANCES] * len(answers), indexing="ij")).reshape(len(answers), -1)
    kinds = np.repeat(np.array(list(grouped), dtype=np.intp), grid.shape[1], axis=0)
    sides = []
    for index, side in enumerate(answers):
        ease = np.tile(grid[index], len(grouped))
        outcome = kinds[:, index]
        sides.append(Side(ease=ease, outcome=outcome, people=_people(side, ease, outcome, shares)))
    return Population(shares=shares, sides=sides, score=None if predicted is None else kinds[:, -1].astype(float))


def _mixture(counts: Floats) -> Floats:
    """The share of cases at each chance, or pair of chances, that makes the votes most likely (by EM)."""
    patterns, weights = np.unique(counts, axis=0, return_counts=True)
    right = patterns[..., :1]
    votes = patterns[..., 1:]
    logs = right * np.log(CHANCES) + (votes - right) * np.log1p(-CHANCES)
    likely = np.exp(logs - logs.max(axis=-1, keepdims=True)).transpose(1, 0, 2)
    joint = reduce(lambda first, second: (first[:, :, None] * second[:, None]).reshape(len(first), -1), likely)
    shares = np.full(joint.shape[1], 1 / joint.shape[1])
    for _ in range(ROUNDS):
        shares = np.maximum(shares * (weights / (joint @ shares) @ joint) / len(counts), 1e-30)
    return shares


def _people(answers: pd.DataFrame, ease: Floats, outcome: NDArray[np.intp], shares: Floats) -> Floats:
    """Measure how one person's departures from the others covary across cases, and put that on the probit scale."""
    person = pd.factorize(answers["participant"])[0]
    answers = answers[person < MAX_PEOPLE]
    person = person[person < MAX_PEOPLE]
    case = pd.factorize(answers["case"])[0]
    votes = np.bincount(case)
    right = answers["correct"].to_numpy(dtype=float)
    residual = right - (np.bincount(case, right) / votes)[case]
    totals = []  # each of these lists has an entry for each outcome
    centring = []
    alone = []
    slopes = []
    for truth in (0, 1):
        these = (answers["outcome"] == truth).to_numpy()
        seen = sparse.csr_array((these / np.sqrt(votes[case]), (case, person)))
        centring.append(sparse.diags_array(np.bincount(person, these)) - seen.T @ seen)
        totals.append(np.bincount(person, residual * these))
        alone.append((np.sum(residual[these] ** 2), np.sum(1 - 1 / votes[case[these]])))
        weights = shares * (outcome == truth)
        slopes.append(weights @ np.exp(-(ease**2) / 2) / np.sqrt(2 * np.pi) / max(weights.sum(), 1e-12))
    covariance = np.zeros((2, 2))
    for a, b in np.ndindex(2, 2):
        squares, freedom = alone[a] if a == b else (0, 0)  # an answer with itself says nothing of the person
        pairs = centring[a].multiply(centring[b]).sum() - freedom
        if pairs > 0.5:
            covariance[a, b] = (totals[a] @ totals[b] - squares) / pairs / (slopes[a] * slopes[b])
    sizes, axes = np.linalg.eigh(covariance)
    return axes * sizes.clip(0, MAX_PERSONAL_SHARE) @ axes.T
