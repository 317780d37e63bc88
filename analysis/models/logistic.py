"""Many logistic regressions at once, by Newton's method.

The fits share one matrix. They differ in the weights of its rows (a split, a fold or a bootstrap sample), in which of
its columns they use, or in their ridge penalty.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, ndtr

from analysis.errors import InputError
from analysis.models.design import MANY_FITS, Design, Floats
from analysis.models.newton import Flags, deviances, newton, standard_errors
from analysis.models.warm_start import solve_nearby

BATCH_CELLS = 2**21  # fits × rows at a time
NEWTON_FITS = 32


@dataclass(frozen=True, kw_only=True)
class LogisticFits:
    """Arrays shaped (fits,) or (fits, columns), in the columns' own units.

    An `aliased` column is constant, or a combination of earlier ones, in that fit's rows, and has the coefficient 0.
    A `separated` column tells some cases' outcomes for certain, so its best coefficient is infinite: it gets one large
    enough for the predictions to be at their limit. Both have NaN for a standard error, as has a column left out.
    """

    intercepts: Floats
    coefficients: Floats
    standard_errors: Floats
    deviances: Floats  # -2 log likelihood, without the penalty
    aliased: NDArray[np.bool_]
    separated: NDArray[np.bool_]

    @property
    def p_values(self) -> Floats:
        """Two-sided Wald tests, which hold for unpenalised fits. Test a separated column by `deviances` instead."""
        return 2 * ndtr(-np.abs(self.coefficients / self.standard_errors))

    def log_odds(self, matrix: ArrayLike) -> Floats:
        """Shaped (fits, rows)."""
        return self.coefficients @ np.asarray(matrix, dtype=float).T + self.intercepts[:, None]

    def probabilities(self, matrix: ArrayLike) -> Floats:
        return expit(self.log_odds(matrix))


def fit_logistic(
    matrix: ArrayLike,
    outcome: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    columns: ArrayLike | None = None,
    penalty: ArrayLike = 0.0,
    standardise: bool = True,
    inference: bool = True,
) -> LogisticFits:
    """Minimise -Σ weight × log likelihood + penalty / 2 × Σ coefficient², with a free intercept.

    `weights` is (fits, rows), `columns` is a mask shaped (fits, columns), and `penalty` is (fits,). Leave out the
    first axis of any that all fits share. `penalty` is scikit-learn's 1 / C. With `standardise` it falls on the
    coefficients of columns scaled to unit variance in that fit's own rows. Without `inference`, standard errors and
    deviances are NaN, which saves time.

    >>> fits = fit_logistic([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1], weights=[[1] * 6, [1, 1, 2, 1, 1, 1]])
    >>> np.exp(fits.coefficients).round(3).tolist()
    [[4.0], [2.0]]
    """
    x = np.asarray(matrix, dtype=float)
    y = np.asarray(outcome, dtype=float)
    if not np.isfinite(x).all() or not np.isin(y, (0, 1)).all():
        raise InputError("A logistic regression needs finite predictors and outcomes of 0 or 1. Encode them first.")
    counts = np.atleast_2d(np.ones(len(y)) if weights is None else weights)
    used = np.atleast_2d(np.ones(x.shape[1]) if columns is None else columns).astype(bool)
    ridge = np.atleast_1d(np.asarray(penalty, dtype=float))
    (fits,) = np.broadcast_shapes(counts.shape[:1], used.shape[:1], ridge.shape)
    design = Design(x, y, fits)
    solver = _Solver(design, standardise=standardise, inference=inference)
    counts = np.broadcast_to(counts, (fits, len(y)))
    ridge = np.broadcast_to(ridge, fits)
    used = np.column_stack([np.ones(fits, dtype=bool), np.broadcast_to(used, (fits, x.shape[1]))])
    if fits >= MANY_FITS and (used == used[0]).all() and not np.ptp(ridge):
        solver.start_from(counts.mean(axis=0), used[0], ridge[0])
    size = int(np.clip(BATCH_CELLS // max(len(design.y), design.x.shape[1] ** 2), 8, 128))
    batches = [slice(start, start + size) for start in range(0, fits, size)]
    parts = [solver.solve(counts[batch], used[batch], ridge[batch]) for batch in batches]
    beta, errors, deviance, free, separated = map(np.concatenate, zip(*parts, strict=True))
    coefficients = beta[:, 1:] / design.scale
    return LogisticFits(
        intercepts=beta[:, 0] - coefficients @ design.centre,
        coefficients=coefficients,
        standard_errors=np.where(free & ~separated, errors, np.nan)[:, 1:] / design.scale,
        deviances=deviance,
        aliased=(used & ~free)[:, 1:],
        separated=separated[:, 1:],
    )


def recalibrate(score: ArrayLike, *, training: ArrayLike, outcome: ArrayLike) -> Floats:
    """Turn a score into a probability, by a logistic regression of the training rows' outcome on their score."""
    fit = fit_logistic(np.reshape(training, (-1, 1)), outcome)
    return fit.probabilities(np.reshape(score, (-1, 1)))[0]


def balanced(weights: ArrayLike, outcome: ArrayLike) -> Floats:
    """Reweight each fit's rows so that the two outcomes count equally, and the total stays the same."""
    counts = np.asarray(weights, dtype=float)
    yes = np.asarray(outcome) == 1
    share = (counts @ yes / counts.sum(axis=-1))[..., None]
    return counts * np.where(yes, 0.5 / share, 0.5 / (1 - share))


class _Solver:
    """Takes the shortcut for the fits that allow it, and Newton's method for the rest."""

    def __init__(self, design: Design, *, standardise: bool, inference: bool) -> None:
        self._design = design
        self._standardise = standardise
        self._inference = inference
        self._start: tuple[Floats, Flags] | None = None

    def start_from(self, weights: Floats, used: Flags, penalty: float) -> None:
        beta, _, _, free, separated = self.solve(weights[None], used[None], np.array([penalty]))
        self._start = None if separated.any() else (beta[0], free[0])

    def solve(self, counts: NDArray, used: Flags, penalty: Floats) -> tuple[Floats, Floats, Floats, Flags, Flags]:
        design = self._design
        weights = self._design.merged(counts)
        if not (weights @ np.column_stack([design.y, 1 - design.y]) > 0).all():
            raise InputError("A model's training rows all have the same outcome. It needs more cases of the rarer one.")
        ridge = self._ridge(weights, penalty)
        beta = np.zeros(used.shape)
        free = used.copy()
        separated = np.zeros_like(used)
        solved = np.zeros(len(used), dtype=bool)
        if self._start:
            free[:] = self._start[1]
            beta, solved = solve_nearby(design, weights, ridge, free, self._start[0])
        rest = np.flatnonzero(~solved)
        if rest.size:
            for at in np.array_split(rest, math.ceil(rest.size / NEWTON_FITS)):
                beta[at], free[at], separated[at] = newton(design, weights[at], ridge[at], used[at])
        if not self._inference:
            return beta, np.full_like(beta, np.nan), np.full(len(beta), np.nan), free, separated
        errors = standard_errors(design, weights, ridge, beta, free)
        return beta, errors, deviances(design, weights, beta), free, separated

    def _ridge(self, weights: Floats, penalty: Floats) -> Floats:
        """The penalty on each of the design's columns."""
        x = self._design.x
        variances = np.append(0, self._design.scale**-2.0)
        if self._standardise and penalty.any():
            total = weights.sum(axis=1, keepdims=True)
            variances = np.maximum(weights @ x**2 / total - (weights @ x / total) ** 2, 0)
            variances[:, 0] = 0
        return penalty[:, None] * variances
