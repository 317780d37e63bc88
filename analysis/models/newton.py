"""Newton's method for a batch of logistic regressions. Coefficients here are those of a `Design`'s columns."""

import numpy as np
from numpy.typing import NDArray

from analysis.errors import InputError
from analysis.models.design import Design, Floats

Flags = NDArray[np.bool_]

MOST_STEPS = 100
SETTLED = 1e-4  # a step that moves no log odds by more than this leaves an error of about its square
FLAT = 1e-8  # the fall in deviance that a step promises, below which a separated fit is at its limit
ALIASED = 1e-9  # the share of a column's sum of squares that earlier columns leave unexplained
SAFE_STEP = 1.5  # a step that moves no log odds by more than this always lowers the loss
LEAP = 4
JITTER = 1e-12


def newton(design: Design, weights: Floats, ridge: Floats, used: Flags) -> tuple[Floats, Flags, Flags]:
    """Each fit's coefficients, the columns that it could estimate, and those of them that separate its cases."""
    x = design.x
    y = design.y
    free = used & ~aliased(design.grams(weights), ridge, used)
    beta = np.zeros(used.shape)
    separated = np.zeros_like(used)
    beta[:, 0] = np.log((weights @ y) / (weights @ (1 - y)))
    live = np.arange(len(beta))
    for _ in range(MOST_STEPS):
        chance = _chances(design, beta[live])
        gradient = ((weights * (y - chance)) @ x - ridge[live] * beta[live]) * free[live]
        step = np.linalg.solve(_hessians(design, weights, chance, ridge[live], free[live]), gradient[..., None])[..., 0]
        moved = np.abs(step @ x.T).max(axis=1)
        promised = np.vecdot(step, gradient)
        going = (moved > SETTLED) & (promised > FLAT)
        separated[live] = ~going[:, None] & (np.abs(step) * design.reach > 0.1)
        creeping = going & (moved > 0.9) & (promised < 0.1)  # as a separated column does, one log odds at a time
        odd = creeping | (moved > SAFE_STEP)
        if odd.any():
            step[odd] *= _lengths(design, weights[odd], ridge[live[odd]], beta[live[odd]], step[odd], creeping[odd])
        beta[live] += step
        if not going.any():
            return beta, free, separated
        if not going.all():
            live = live[going]
            weights = weights[going]
    if (deviances(design, weights, beta[live]) < 0.01).all():  # every case is told apart, by a very thin margin
        separated[live] = free[live]
        return beta, free, separated
    raise InputError("A logistic regression did not converge. Look for a predictor with a few enormous values.")


def standard_errors(design: Design, weights: Floats, ridge: Floats, beta: Floats, free: Flags) -> Floats:
    inverses = np.linalg.inv(_hessians(design, weights, _chances(design, beta), ridge, free))
    return np.sqrt(np.abs(np.diagonal(inverses, axis1=1, axis2=2)))


def deviances(design: Design, weights: Floats, beta: Floats) -> Floats:
    against = beta @ design.x.T
    against *= 1 - 2 * design.y
    losses = np.minimum(against, 700)
    against -= losses  # so far out that the loss is linear, and exp would overflow
    against += np.log1p(np.exp(losses, out=losses), out=losses)
    return 2 * np.vecdot(weights, against)


def aliased(grams: Floats, ridge: Floats, used: Flags) -> Flags:
    """Find the columns that add nothing to those before them, from the pivots of a Cholesky factor."""
    matrices = restrict(grams.copy(), ridge, used)
    sizes = np.maximum(np.diagonal(matrices, axis1=1, axis2=2), JITTER)
    factors = np.linalg.cholesky(restrict(matrices, sizes * JITTER * 10, used))
    return np.diagonal(factors, axis1=1, axis2=2) ** 2 < ALIASED * sizes


def restrict(matrices: Floats, ridge: Floats, free: Flags) -> Floats:
    """Add the ridge, and swap the rows and columns that are not free for the identity's, in place."""
    if not free.all():
        matrices *= free[:, :, None] & free[:, None, :]
    diagonal = np.arange(free.shape[1])
    matrices[:, diagonal, diagonal] += np.where(free, ridge, 1)
    return matrices


def _chances(design: Design, beta: Floats) -> Floats:
    cells = -beta @ design.x.T
    with np.errstate(over="ignore"):
        np.exp(cells, out=cells)
    cells += 1
    return np.reciprocal(cells, out=cells)


def _hessians(design: Design, weights: Floats, chance: Floats, ridge: Floats, free: Flags) -> Floats:
    curvature = 1 - chance
    curvature *= chance
    curvature *= weights
    grams = design.grams(curvature)
    return restrict(grams, ridge + JITTER * (1 + np.diagonal(grams, axis1=1, axis2=2) / 100), free)


def _lengths(design: Design, weights: Floats, ridge: Floats, beta: Floats, step: Floats, creeping: Flags) -> Floats:
    """Lengthen a creeping step if that does better, and halve any step until it no longer raises the loss."""

    def loss(length: Floats | float) -> Floats:
        moved = beta + length * step
        return deviances(design, weights, moved) + np.vecdot(ridge, moved**2)

    length = np.ones((len(beta), 1))
    before = loss(0)
    after = loss(1)
    if creeping.any():
        further = loss(LEAP)
        leaping = creeping & (further < after)
        length[leaping] = LEAP
        after[leaping] = further[leaping]
    for _ in range(60):
        worse = after > before * (1 + 1e-12)
        if not worse.any():
            break
        length[worse] /= 2
        after = loss(length)
    return length
