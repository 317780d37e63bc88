"""Many logistic regressions at once, by Newton's method.

The fits share one matrix. They differ in the weights of its rows (a split, a fold or a bootstrap sample), in which of
its columns they use, or in their ridge penalty.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, ndtr

from analysis.errors import InputError
from analysis.models.design import Design, Floats
from analysis.models.newton import solve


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
) -> LogisticFits:
    """Minimise -Σ weight × log likelihood + penalty / 2 × Σ coefficient², with a free intercept.

    `weights` is (fits, rows), `columns` is a mask shaped (fits, columns), and `penalty` is (fits,). Leave out the
    first axis of any that all fits share. `penalty` is scikit-learn's 1 / C. With `standardise` it falls on the
    coefficients of columns scaled to unit variance in that fit's own rows.

    >>> fits = fit_logistic([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1], weights=[[1] * 6, [1, 1, 2, 1, 1, 1]])
    >>> np.exp(fits.coefficients).round(3).tolist()
    [[4.0], [2.0]]
    """
    x, y = np.asarray(matrix, dtype=float), np.asarray(outcome, dtype=float)
    if not np.isfinite(x).all() or not np.isin(y, (0, 1)).all():
        raise InputError("A logistic regression needs finite predictors and outcomes of 0 or 1. Encode them first.")
    counts = np.atleast_2d(np.ones(len(y)) if weights is None else weights)
    used = np.atleast_2d(np.ones(x.shape[1]) if columns is None else columns).astype(bool)
    ridge = np.atleast_1d(np.asarray(penalty, dtype=float))
    (fits,) = np.broadcast_shapes(counts.shape[:1], used.shape[:1], ridge.shape)
    design = Design(x, y, fits)
    centre, scale = design.centre, design.scale
    found = solve(
        design,
        weights=np.broadcast_to(counts, (fits, len(y))),
        used=np.column_stack([np.ones(fits, dtype=bool), np.broadcast_to(used, (fits, x.shape[1]))]),
        penalty=np.broadcast_to(ridge, fits),
        variances=None if standardise else np.append(0, scale**-2.0),
    )
    coefficients = found.coefficients[:, 1:] / scale
    return LogisticFits(
        intercepts=found.coefficients[:, 0] - coefficients @ centre,
        coefficients=coefficients,
        standard_errors=found.standard_errors[:, 1:] / scale,
        deviances=found.deviances,
        aliased=found.aliased[:, 1:],
        separated=found.separated[:, 1:],
    )


def balanced(weights: ArrayLike, outcome: ArrayLike) -> Floats:
    """Reweight each fit's rows so that the two outcomes count equally, and the total stays the same."""
    counts, yes = np.asarray(weights, dtype=float), np.asarray(outcome) == 1
    share = (counts @ yes / counts.sum(axis=-1))[..., None]
    return counts * np.where(yes, 0.5 / share, 0.5 / (1 - share))
