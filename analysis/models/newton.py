"""The Newton steps behind `fit_logistic`. Coefficients here are those of a `Design`'s columns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.errors import InputError
from analysis.models.design import MANY_FITS, Design, Floats

Flags = NDArray[np.bool_]

MOST_STEPS = 100
SETTLED = 1e-4  # a step that moves no log odds by more than this leaves an error of about its square
FLAT = 1e-8  # the fall in deviance that a step promises, below which a separated fit is at its limit
ALIASED = 1e-9  # the share of a column's sum of squares that earlier columns leave unexplained
SAFE_STEP = 1.5  # a step that moves no log odds by more than this always lowers the loss
LEAP = 4
BATCH_CELLS = 2**16  # fits × rows at a time, to stay in the processor's cache


class Solution(NamedTuple):
    coefficients: Floats
    standard_errors: Floats
    deviances: Floats
    aliased: Flags
    separated: Flags


def solve(design: Design, *, weights: NDArray, used: Flags, penalty: Floats, variances: Floats | None) -> Solution:
    """Each column's penalty is `penalty` × its variance: as given, or else in that fit's rows.

    Fits that differ only in weights start from the fit to their mean weights. That changes no finite optimum. A
    separated fit has none, so it starts again from nothing, lest other fits' rows leave a trace in it.
    """

    def fit(at: slice | NDArray[np.intp], start: Floats | None) -> Solution:
        which = np.arange(len(weights))[at]
        batches = np.array_split(which, -(-len(which) // max(16, BATCH_CELLS // len(design.y))))
        parts = [_batch(design, design.merged(weights[b]), used[b], penalty[b], variances, start) for b in batches]
        return Solution(*map(np.concatenate, zip(*parts, strict=True)))

    if len(weights) < MANY_FITS or (used != used[0]).any() or np.ptp(penalty):
        return fit(slice(None), None)
    pooled = _batch(design, design.merged(weights.mean(axis=0)[None]), used[:1], penalty[:1], variances, None)
    if pooled.separated.any():
        return fit(slice(None), None)
    found = fit(slice(None), pooled.coefficients[0])
    if (again := np.flatnonzero(found.separated.any(axis=1))).size:
        for whole, part in zip(found, fit(again, None), strict=True):
            whole[again] = part
    return found


def _batch(
    design: Design, weights: Floats, used: Flags, penalty: Floats, variances: Floats | None, start: Floats | None
) -> Solution:
    x, y = design.x, design.y
    yes, no = weights @ y, weights @ (1 - y)
    if not ((yes > 0) & (no > 0)).all():
        raise InputError("A model's training rows all have the same outcome. It needs more cases of the rarer one.")
    moments = design.grams(weights) / (yes + no)[:, None, None]
    spread = np.maximum(np.diagonal(moments, axis1=1, axis2=2) - moments[:, 0] ** 2, 0)
    ridge = penalty[:, None] * (spread if variances is None else variances)
    ridge[:, 0] = 0
    free = used & ~_aliased(moments, ridge / (yes + no)[:, None], used)

    beta, separated, hessians = np.zeros(used.shape), np.zeros_like(used), np.empty_like(moments)
    beta[:, 0] = np.log(yes / no)
    if start is not None:
        beta[(free | (start == 0)).all(axis=1)] = start
    live, counts = np.arange(len(beta)), weights
    for _ in range(MOST_STEPS):
        chance = -beta[live] @ x.T
        with np.errstate(over="ignore"):
            np.exp(chance, out=chance)
        chance += 1
        np.reciprocal(chance, out=chance)
        residuals = y - chance
        residuals *= counts
        gradient = (residuals @ x - ridge[live] * beta[live]) * free[live]
        curvature = np.subtract(1, chance, out=residuals)
        curvature *= chance
        curvature *= counts
        hessians[live] = _restrict(design.grams(curvature), ridge[live] + 1e-12, free[live])
        step = np.linalg.solve(hessians[live], gradient[..., None])[..., 0]
        change = step @ x.T
        moved, promised = np.maximum(change.max(axis=1), -change.min(axis=1)), np.vecdot(step, gradient)
        going = (moved > SETTLED) & (promised > FLAT)
        separated[live] = ~going[:, None] & (np.abs(step) * design.reach > 0.1)
        creeping = going & (moved > 0.9) & (promised < 0.1)  # as a separated column does, one log odds at a time
        if (doubtful := creeping | (moved > SAFE_STEP)).any():
            at = live[doubtful]
            step[doubtful] *= _lengths(
                design, counts[doubtful], ridge[at], beta[at], step[doubtful], creeping[doubtful]
            )
        beta[live] += step
        if not going.any():
            break
        if not going.all():
            live, counts = live[going], counts[going]
    else:
        raise InputError("A logistic regression did not converge. Look for a predictor with a few enormous values.")
    errors = np.sqrt(np.abs(np.diagonal(np.linalg.inv(hessians), axis1=1, axis2=2)))
    errors[~free | separated] = np.nan
    return Solution(beta, errors, _deviances(design, weights, beta), used & ~free, separated)


def _aliased(moments: Floats, ridge: Floats, used: Flags) -> Flags:
    """Find the columns that add nothing to those before them, from the pivots of a Cholesky factor."""
    matrices = _restrict(moments.copy(), ridge, used)
    sizes = np.maximum(np.diagonal(matrices, axis1=1, axis2=2), 1e-12)
    factors = np.linalg.cholesky(_restrict(matrices, sizes * 1e-12, used))
    return np.diagonal(factors, axis1=1, axis2=2) ** 2 < ALIASED * sizes


def _restrict(matrices: Floats, ridge: Floats, free: Flags) -> Floats:
    """Add the ridge, and swap the rows and columns that are not free for the identity's, in place."""
    if not free.all():
        matrices *= free[:, :, None] & free[:, None, :]
    diagonal = np.arange(free.shape[1])
    matrices[:, diagonal, diagonal] += np.where(free, ridge, 1)
    return matrices


def _lengths(design: Design, weights: Floats, ridge: Floats, beta: Floats, step: Floats, creeping: Flags) -> Floats:
    """Lengthen a creeping step if that does better, and halve any step until it no longer raises the loss."""

    def loss(length: Floats | float) -> Floats:
        moved = beta + length * step
        return _deviances(design, weights, moved) + np.vecdot(ridge, moved**2)

    length, before, after = np.ones((len(beta), 1)), loss(0), loss(1)
    if creeping.any():
        further = loss(LEAP)
        leaping = creeping & (further < after)
        length[leaping], after[leaping] = LEAP, further[leaping]
    for _ in range(60):
        if not (worse := after > before * (1 + 1e-12)).any():
            break
        length[worse] /= 2
        after = loss(length)
    return length


def _deviances(design: Design, weights: Floats, beta: Floats) -> Floats:
    against = beta @ design.x.T
    against *= 1 - 2 * design.y
    return 2 * np.vecdot(weights, np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))
