"""Choose columns by forward entry, and keep those that stay significant in bootstrap samples."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space
from scipy.special import chdtrc

from analysis.models.design import Floats
from analysis.models.logistic import LogisticFits, fit_logistic
from analysis.models.newton import ALIASED
from analysis.models.splits import bootstrap_weights

BATCH_CELLS = 2**23  # samples × rows whose weights are held at once
CASES_PER_TERM = 4  # of the rarer outcome
CERTAIN = 1e-6  # how near its outcome a separated row's probability comes


def most_terms(outcome: Floats) -> int:
    """Where entry must stop. With more terms, noise alone separates the outcomes and no test means anything."""
    return max(1, int(min(outcome.sum(), (1 - outcome).sum())) // CASES_PER_TERM)


def forward(matrix: Floats, outcome: Floats, *, enter: float) -> dict[int, float]:
    """Add the most significant column until none has p < `enter`. Gives each one's p at entry, in order of entry."""
    x = standardised(matrix)
    entered: dict[int, float] = {}
    while len(entered) < min(x.shape[1], most_terms(outcome)):
        best, p = best_entry(x, outcome, list(entered))
        if p >= enter or best in entered:
            break
        entered[best] = p
    return entered


def standardised(matrix: Floats) -> Floats:
    return (matrix - matrix.mean(axis=0)) / np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), np.inf)


def best_entry(x: Floats, outcome: Floats, entered: list[int], counts: NDArray | None = None) -> tuple[int, float]:
    """The `standardised` column that adds most to those `entered`, and its p, which is 1 if none adds anything.

    The test is Rao's score test, which needs no fit for a candidate and holds even for one that separates.
    """
    inside = x[:, entered]
    weights = np.ones(len(x)) if counts is None else counts
    chance = fit_logistic(inside, outcome, weights=weights, inference=False).probabilities(inside)[0]
    root = np.sqrt(weights * chance * (1 - chance))[:, None]
    basis = np.linalg.qr(np.column_stack([root, inside * root]))[0]
    weighted = x * root
    variance = np.einsum("ij,ij->j", weighted, weighted) - ((basis.T @ weighted) ** 2).sum(axis=0)
    statistics = ((weights * (outcome - chance)) @ x) ** 2 / np.where(variance > ALIASED * len(x), variance, np.inf)
    statistics[entered] = 0
    best = int(np.argmax(statistics >= statistics.max() * (1 - 1e-9)))  # of two copies, the first
    return best, float(chdtrc(1, statistics[best]))


def bootstrap_p_values(matrix: Floats, outcome: Floats, weights: NDArray) -> Floats:
    """Wald's p for each sample and column, or NaN where a sample cannot estimate it.

    Wald's test fails for a column that separates the outcomes, so that one gets the likelihood ratio test.
    """
    p = np.full((len(weights), matrix.shape[1]), np.nan)
    usable = _has_both(outcome, weights)
    if usable.any():
        weights = weights[usable]
        fits = _fit_at_limit(matrix, outcome, weights)
        found = fits.p_values
        for column in np.flatnonzero(fits.separated.any(axis=0)):
            at = fits.separated[:, column]
            without = _fit_at_limit(np.delete(matrix, column, axis=1), outcome, weights[at])
            found[at, column] = chdtrc(1, np.maximum(without.deviances - fits.deviances[at], 0))
        p[usable] = found
    return p


def bootstrap_rounds(
    matrix: Floats,
    outcome: Floats,
    person: NDArray[np.intp],
    columns: Sequence[int],
    *,
    samples: int,
    stay: float,
    keep: float,
    seed: int,
    advance: Callable[[int], None] = lambda _: None,
) -> tuple[list[int], list[dict[int, float]]]:
    """Drop the columns with p < `stay` in less than `keep` of the samples, and draw anew until a round drops none.

    Gives the columns kept, and for each round each column's share of samples.
    """
    kept = list(columns)
    rounds: list[dict[int, float]] = []
    size = max(20, BATCH_CELLS // len(outcome))
    while kept:
        significant = np.zeros(len(kept))
        for done in range(0, samples, size):
            weights = bootstrap_weights(
                person=person, samples=min(size, samples - done), seed=[seed, len(rounds), done]
            )
            significant += (bootstrap_p_values(matrix[:, kept], outcome, weights) < stay).sum(axis=0)
            advance(len(weights))
        rounds.append(dict(zip(kept, (significant / samples).tolist(), strict=True)))
        kept = [column for column, share in rounds[-1].items() if share >= keep]
        if len(kept) == len(rounds[-1]):
            break
    return kept, rounds


def _fit_at_limit(matrix: Floats, outcome: Floats, weights: NDArray) -> LogisticFits:
    """Fit the samples without the rows whose outcome is told for certain in all of them. Read only the tests.

    Such rows add nothing to any test, but slow every fit, whose coefficients would creep towards infinity.
    """
    drawn = weights.any(axis=0)
    whole = fit_logistic(matrix, outcome, weights=drawn, inference=False)
    if whole.separated.any():
        rest = drawn & (np.abs(whole.probabilities(matrix)[0] - outcome) > CERTAIN)
        if _has_both(outcome[rest], weights[:, rest]).all():
            x = np.column_stack([np.ones(len(matrix)), standardised(matrix)])
            unfixed = null_space(x[rest].T @ x[rest], rcond=ALIASED)
            rest = np.linalg.norm(x @ unfixed, axis=1) < 1e-6  # a row that is merely extreme comes back
            fits = fit_logistic(matrix[rest], outcome[rest], weights=weights[:, rest])
            return replace(fits, separated=fits.separated | whole.separated)
    return fit_logistic(matrix, outcome, weights=weights)


def _has_both(outcome: Floats, weights: NDArray) -> NDArray[np.bool_]:
    present = weights > 0
    return (present & (outcome == 1)).any(axis=1) & (present & (outcome == 0)).any(axis=1)
