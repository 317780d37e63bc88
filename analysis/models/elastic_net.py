"""Logistic regressions with the LASSO or elastic-net penalty: many fits at once, along a path of penalties.

Each minimises glmnet's loss, with every coefficient b taken on a column of unit variance in that fit's own rows:

    -mean log likelihood + penalty × Σ (l1_ratio × |b| + (1 - l1_ratio) / 2 × b²)

Each Newton step is solved exactly, by moving columns in and out of the set that is not zero. A cross-validated
path takes glum 3.4 about 5 times as long.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from analysis.errors import InputError
from analysis.models.design import MANY_FITS, Design, Floats
from analysis.models.newton import MOST_STEPS, SAFE_STEP, Flags, deviances, restrict

SETTLED = 1e-5  # the error in any log odds, which is at most a step's size × the distance from its Hessian
DRIFT = 0.25
TINY = 1e-10


def penalty_grid(matrix: Floats, outcome: Floats, l1_ratio: float) -> Floats:
    """glmnet's penalties, from the smallest that keeps no column, down to a thousandth of that or a hundredth."""
    spread = np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), np.inf)
    slopes = (outcome - outcome.mean()) @ (matrix - matrix.mean(axis=0)) / len(outcome) / spread
    shares = np.geomspace(1, 1e-4, 100)[:75] if len(matrix) >= matrix.shape[1] else np.geomspace(1, 0.01, 100)
    return max(np.abs(slopes).max(initial=0), TINY) / l1_ratio * shares


def follow_path(
    matrix: ArrayLike,
    outcome: ArrayLike,
    penalties: Iterable[float],
    *,
    l1_ratio: float = 1.0,
    weights: ArrayLike | None = None,
) -> Iterator[tuple[Floats, Floats]]:
    """For each penalty, the intercepts (fits,) and the coefficients (fits, columns), in the columns' own units.

    `weights` is (fits, rows). Give the penalties from large to small. Of identical columns, the LASSO takes the first.

    >>> path = follow_path([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1], [0.2, 0.1])
    >>> [coefficients.round(3).item() for _, coefficients in path]
    [0.0, 0.537]
    """
    x = np.asarray(matrix, dtype=float)
    y = np.asarray(outcome, dtype=float)
    counts = np.atleast_2d(np.ones(len(y)) if weights is None else weights)
    design = Design(x, y, len(counts) if len(counts) == 1 else max(len(counts), MANY_FITS))
    shares = design.merged(counts / counts.sum(axis=1, keepdims=True))
    yes = shares @ design.y
    no = shares @ (1 - design.y)
    if not ((yes > 0) & (no > 0)).all():
        raise InputError("A model's training rows all have the same outcome. It needs more cases of the rarer one.")
    moments = design.grams(shares)
    covariances = moments - moments[:, 0, :, None] * moments[:, 0, None, :]
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    allowed = variances > TINY
    spread = np.sqrt(np.where(allowed, variances, 0))
    if l1_ratio == 1:
        alike = np.abs(covariances) > (1 - TINY) * spread[:, :, None] * spread[:, None, :]
        allowed &= ~np.triu(alike & allowed[:, :, None], 1).any(axis=1)

    beta = np.zeros(allowed.shape)
    beta[:, 0] = np.log(yes / no)
    before = beta
    descent = _Descent(design, shares, allowed)
    for penalty in penalties:
        guess = 2 * beta - before  # the path is nearly straight from one penalty to the next
        guess[guess * beta <= 0] = 0
        lasso = penalty * l1_ratio * spread
        ridge = penalty * (1 - l1_ratio) * spread**2
        before = beta
        beta = descent.run(guess, lasso, ridge)
        coefficients = beta[:, 1:] / design.scale
        yield beta[:, 0] - coefficients @ design.centre, coefficients


class _Descent:
    """Newton's method. On a large table, a fit keeps its Hessian until its log odds have drifted from where it was."""

    def __init__(self, design: Design, shares: Floats, allowed: Flags) -> None:
        (rows, columns) = design.x.shape
        fits = len(shares)
        self._design = design
        self._shares = shares
        self._allowed = allowed
        self._grams = np.empty((fits, columns, columns))
        self._odds = np.full((fits, rows), np.inf)
        self._slack = DRIFT if columns > 40 and rows > 8 * columns else 0

    def run(self, beta: Floats, lasso: Floats, ridge: Floats) -> Floats:
        """Take steps from `beta`, in place, halving any long one until it lowers the loss."""
        design = self._design

        def loss(at: np.ndarray, point: Floats) -> Floats:
            penalties = np.vecdot(lasso[at], np.abs(point)) + np.vecdot(ridge[at], point**2) / 2
            return deviances(design, self._shares[at], point) / 2 + penalties

        live = np.arange(len(beta))
        counts = self._shares
        diagonal = np.arange(beta.shape[1])
        for _ in range(MOST_STEPS):
            now = beta[live]
            odds = now @ design.x.T
            chance = expit(odds)
            drift = np.abs(odds - self._odds[live]).max(axis=1)
            stale = drift > self._slack
            if stale.any():
                self._grams[live[stale]] = design.grams((counts * chance * (1 - chance))[stale])
                self._odds[live[stale]] = odds[stale]
                drift[stale] = 0
            slopes = (counts * (design.y - chance)) @ design.x - ridge[live] * now
            hessians = self._grams[live]
            hessians[:, diagonal, diagonal] += ridge[live] + TINY
            step = _best_point(hessians, slopes, now, lasso[live], self._allowed[live]) - now
            moved = np.abs(step @ design.x.T).max(axis=1)
            long = np.flatnonzero(moved + 2 * drift > SAFE_STEP)
            if long.size:
                ceiling = loss(live[long], now[long]) * (1 + 1e-12)
                for _ in range(60):
                    worse = loss(live[long], now[long] + step[long]) > ceiling
                    if not worse.any():
                        break
                    step[long[worse]] /= 2
            beta[live] += step
            going = (moved * (moved + drift) > SETTLED) & (np.vecdot(step, _times(hessians, step)) > 1e-14)
            if not going.any():
                return beta
            if not going.all():
                live = live[going]
                counts = counts[going]
        raise InputError("A penalised regression did not converge. Look for a predictor with a few enormous values.")


def _best_point(hessians: Floats, slopes: Floats, start: Floats, lasso: Floats, allowed: Flags) -> Floats:
    """Minimise the quadratic that has these slopes at `start`, plus Σ lasso × |b|.

    Solve with the signs held. Go as far towards that as keeps them, and drop the column that reaches zero. On arriving,
    let in the columns whose slopes exceed their penalties. The loss never rises, so this ends.
    """
    found = np.empty_like(start)
    live = np.arange(len(start))
    point = start.copy()
    targets = slopes + _times(hessians, start)
    bars = np.where(allowed, lasso + TINY, np.inf)
    signs = np.where(np.abs(slopes) > bars, np.sign(slopes), 0)
    signs = np.where(start != 0, np.sign(start), signs)
    signs[:, 0] = 1
    for _ in range(MOST_STEPS + 10 * start.shape[1]):
        active = signs != 0
        used = np.flatnonzero(active.any(axis=0))
        goal = np.zeros_like(point)
        system = restrict(hessians[:, used][:, :, used], np.zeros(1), active[:, used])
        goal[:, used] = np.linalg.solve(system, ((targets - lasso * signs) * active)[:, used, None])[..., 0]
        crossing = (goal * signs < 0) & (lasso > 0)
        reach = np.divide(point, point - goal, out=np.ones_like(point), where=crossing)
        length = reach.min(axis=1, keepdims=True)
        stopped = crossing.any(axis=1, keepdims=True)
        point += length * (goal - point)
        leaving = crossing & (reach <= length)
        point[leaving] = 0
        signs[leaving] = 0
        slopes = targets - _times(hessians, point)
        entering = ~active & ~stopped & (np.abs(slopes) > bars)
        signs[entering] = np.sign(slopes[entering])
        found[live] = point
        going = (stopped | entering).any(axis=1)
        if not going.any():
            break
        live = live[going]
        hessians = hessians[going]
        targets = targets[going]
        lasso = lasso[going]
        bars = bars[going]
        signs = signs[going]
        point = point[going]
    return found


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
