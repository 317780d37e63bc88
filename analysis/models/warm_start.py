"""A shortcut for fits that differ only in their weights, and so lie near the fit to their mean weights.

Each starts there with its own Hessian, and goes on by BFGS steps, which need only gradients. A fit that is aliased,
wanders far or does not settle is left for Newton's method to do from nothing. So the start, which has seen every row,
leaves no trace: whatever is solved here has one finite optimum.

The splits and bootstraps of benchmarks/models.py take 1.6 to 2.9 times as long without it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from analysis.models.design import Design, Floats
from analysis.models.newton import Flags, aliased, restrict

MOST_STEPS = 30
SETTLED = 1e-6  # a bound on how far the last step moves any log odds
FAR = 8  # the most by which one column may move a log odds from the start
CACHED_CELLS = 2**16  # fits × rows at a time


def solve_nearby(design: Design, weights: Floats, ridge: Floats, free: Flags, start: Floats) -> tuple[Floats, Flags]:
    """Each fit's coefficients, and whether they are its optimum. `free` marks the columns that `start` uses."""
    chance = expit(design.x @ start)
    hessians = design.grams(weights * (chance * (1 - chance)))
    sound = ~aliased(hessians, ridge, free).any(axis=1)
    live = np.flatnonzero(sound)
    beta = np.tile(start, (len(weights), 1))
    solved = np.zeros_like(sound)
    inverses = np.linalg.inv(restrict(hessians[live], ridge[live], free[live]))
    observed = weights @ (design.x * design.y[:, None])
    gradient = ((observed - weights @ (design.x * chance[:, None]) - ridge * beta) * free)[live]
    for _ in range(MOST_STEPS):
        step = (inverses @ gradient[..., None])[..., 0]
        beta[live] += step
        solved[live] = np.abs(step) @ design.reach + np.abs(step[:, 0]) < SETTLED
        going = ~solved[live] & ((np.abs(beta[live] - start) * design.reach).max(axis=1) < FAR)
        if not going.any():
            break
        if not going.all():
            live = live[going]
            step = step[going]
            gradient = gradient[going]
            inverses = inverses[going]
        after = (observed[live] - _expected(design, weights, beta, live) - ridge[live] * beta[live]) * free[live]
        _update(inverses, step, gradient - after)
        gradient = after
    return beta, solved


def _expected(design: Design, weights: Floats, beta: Floats, live: NDArray[np.intp]) -> Floats:
    """Σ weight × probability × x for each live fit, a block of rows at a time."""
    total = np.zeros((len(live), beta.shape[1]))
    against = -beta[live]
    which = slice(None) if len(live) == len(weights) else live
    size = max(256, CACHED_CELLS // len(live))
    for first in range(0, len(design.x), size):
        x = design.x[first : first + size]
        cells = against @ x.T
        with np.errstate(over="ignore"):
            np.exp(cells, out=cells)
        cells += 1
        total += np.divide(weights[which, first : first + size], cells, out=cells) @ x
    return total


def _update(inverses: NDArray[np.floating], step: Floats, fall: Floats) -> None:
    """The BFGS update of each inverse Hessian, in place, from a step and the fall in the gradient along it."""
    curvature = np.vecdot(step, fall)[:, None]
    unit = np.divide(step, curvature, out=np.zeros_like(step), where=curvature > 0)
    image = (inverses @ fall[..., None])[..., 0]
    other = (curvature + np.vecdot(fall, image)[:, None]) * unit / 2 - image
    inverses += np.stack([unit, other], axis=2) @ np.stack([other, unit], axis=1)
