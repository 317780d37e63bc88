"""The Newton steps behind `fit_logistic`, on a standardised matrix whose first column is the intercept."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.errors import InputError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MOST_STEPS = 100
CONVERGED = 1e-9  # the fall in deviance that the next step promises
ALIASED = 1e-9  # the share of a column's sum of squares that earlier columns leave unexplained
SAFE_STEP = 1.5  # a Newton step that moves no log odds by more than this always lowers the loss
BATCH_CELLS = 2**17  # fits × rows at a time, to stay in the processor's cache
PRODUCT_CELLS = 2**22


class Solution(NamedTuple):
    coefficients: Floats
    standard_errors: Floats
    deviances: Floats
    aliased: Flags
    separated: Flags


class Design:
    """A matrix, and its weighted cross-products for many weight vectors."""

    def __init__(self, x: Floats, fits: int) -> None:
        self.x = x
        self._upper = np.triu_indices(x.shape[1])
        worthwhile = fits >= 8 and len(x) * len(self._upper[0]) <= PRODUCT_CELLS
        self._products = x[:, self._upper[0]] * x[:, self._upper[1]] if worthwhile else None

    def grams(self, weights: Floats) -> Floats:
        grams = np.empty((len(weights), self.x.shape[1], self.x.shape[1]))
        if self._products is not None:
            rows, columns = self._upper
            grams[:, rows, columns] = grams[:, columns, rows] = weights @ self._products
            return grams
        for gram, each in zip(grams, weights, strict=True):
            present = np.flatnonzero(each)
            scaled = self.x[present]
            scaled *= np.sqrt(each[present])[:, None]
            np.matmul(scaled.T, scaled, out=gram)
        return grams


def solve(
    x: Floats, y: Floats, *, weights: NDArray, used: Flags, penalty: Floats, variances: Floats | None
) -> Solution:
    """Each column's penalty is `penalty` × its variance: as given, or else in that fit's rows."""
    design, size = Design(np.ascontiguousarray(x), len(weights)), max(8, BATCH_CELLS // len(y))
    batches = [slice(first, first + size) for first in range(0, len(weights), size)]
    parts = [_batch(design, y, weights[at].astype(float), used[at], penalty[at], variances) for at in batches]
    return Solution(*map(np.concatenate, zip(*parts, strict=True)))


def _batch(
    design: Design, y: Floats, weights: Floats, used: Flags, penalty: Floats, variances: Floats | None
) -> Solution:
    x, total, yes = design.x, weights.sum(axis=1), weights @ y
    if not ((yes > 0) & (weights @ (1 - y) > 0)).all():
        raise InputError("A model's training rows all have the same outcome. It needs more cases of the rarer one.")
    moments = design.grams(weights) / total[:, None, None]
    squares = np.diagonal(moments, axis1=1, axis2=2)
    spread = np.maximum(squares - moments[:, 0] ** 2, 0)
    ridge = penalty[:, None] * (spread if variances is None else variances)
    ridge[:, 0] = 0
    free = used & ~_aliased(moments, ridge / total[:, None], used)

    beta, separated, hessians = np.zeros(used.shape), np.zeros_like(used), np.empty_like(moments)
    beta[:, 0] = np.log(yes / (total - yes))
    reach, live = np.ptp(x, axis=0), np.arange(len(beta))
    odds = beta @ x.T
    for _ in range(MOST_STEPS):
        counts = weights[live]
        with np.errstate(over="ignore"):
            chance = 1 / (1 + np.exp(-odds))
        gradient = ((counts * (y - chance)) @ x - ridge[live] * beta[live]) * free[live]
        hessians[live] = _restrict(design.grams(counts * chance * (1 - chance)), ridge[live] + 1e-12, free[live])
        step = np.linalg.solve(hessians[live], gradient[..., None])[..., 0]
        going = np.vecdot(step, gradient) > CONVERGED
        separated[live] = ~going[:, None] & (np.abs(step) * reach > 0.1)
        change = step @ x.T
        if (risky := np.flatnonzero(np.abs(change).max(axis=1) > SAFE_STEP)).size:
            at = live[risky]
            length = _step_lengths(y, counts[risky], odds[risky], change[risky], ridge[at], beta[at], step[risky])
            step[risky] *= length
            change[risky] *= length
        beta[live] += step
        live, odds = live[going], (odds + change)[going]
        if not live.size:
            break
    else:
        raise InputError("A logistic regression did not converge. Look for a predictor with a few enormous values.")
    errors = np.sqrt(np.abs(np.diagonal(np.linalg.inv(hessians), axis1=1, axis2=2)))
    errors[~free | separated] = np.nan
    return Solution(beta, errors, _deviances(y, weights, beta @ x.T), used & ~free, separated)


def _aliased(moments: Floats, ridge: Floats, used: Flags) -> Flags:
    """Find the columns that add nothing to those before them, from the pivots of a Cholesky factor."""
    matrices = _restrict(moments.copy(), ridge, used)
    sizes = np.maximum(np.diagonal(matrices, axis1=1, axis2=2), 1e-12)
    factors = np.linalg.cholesky(_restrict(matrices, sizes * 1e-12, used))
    return np.diagonal(factors, axis1=1, axis2=2) ** 2 < ALIASED * sizes


def _restrict(matrices: Floats, ridge: Floats, free: Flags) -> Floats:
    """Add the ridge, and swap the rows and columns that are not free for the identity's, in place."""
    matrices *= free[:, :, None] & free[:, None, :]
    diagonal = np.arange(free.shape[1])
    matrices[:, diagonal, diagonal] += np.where(free, ridge, 1)
    return matrices


def _step_lengths(
    y: Floats, weights: Floats, odds: Floats, change: Floats, ridge: Floats, beta: Floats, step: Floats
) -> Floats:
    """Halve each step until it no longer raises the loss."""

    def loss(length: Floats) -> Floats:
        return _deviances(y, weights, odds + length * change) + np.vecdot(ridge, (beta + length * step) ** 2)

    length = np.ones((len(beta), 1))
    before = loss(0 * length)
    for _ in range(60):
        if not (worse := loss(length) > before * (1 + 1e-12)).any():
            break
        length[worse] /= 2
    return length


def _deviances(y: Floats, weights: Floats, odds: Floats) -> Floats:
    against = odds * (1 - 2 * y)
    return 2 * np.vecdot(weights, np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))
