"""The LASSO and the elastic net, at the cross-validated penalty or at a given number of items."""

from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from analysis.models.design import Floats
from analysis.models.elastic_net import follow_path, penalty_grid
from analysis.models.newton import Flags
from analysis.models.shorten.items import Choice, Items, Path

L1_RATIOS = (0.9, 0.7, 0.5, 0.3, 0.1)  # the elastic net's candidates
RIDGE_PENALTIES = np.geomspace(100, 1e-4, 31)
SUREST = np.log(1e5 - 1)  # as in glmnet, no held-out probability counts as nearer to 0 or 1 than 0.00001
REFINEMENTS = 4


def cross_validate(matrix: Floats, outcome: Floats, folds: Flags, penalties: Floats, l1_ratio: float) -> Path:
    """Follow the path on all rows and, in the same pass, without each of `folds`, which are held-out masks."""
    weights = np.vstack([np.ones(len(outcome)), ~folds])
    steps = follow_path(matrix, outcome, penalties, l1_ratio=l1_ratio, weights=weights)
    intercepts, coefficients = map(np.array, zip(*steps, strict=True))
    losses = np.empty((len(folds), len(penalties)))
    for fit, held in enumerate(folds, 1):
        odds = (coefficients[:, fit] @ matrix[held].T + intercepts[:, [fit]]).clip(-SUREST, SUREST)
        losses[fit - 1] = 2 * np.log1p(np.exp(odds * (1 - 2 * outcome[held]))).mean(axis=1)
    sizes = folds.sum(axis=1)
    deviances = np.average(losses, axis=0, weights=sizes)
    return Path(
        l1_ratio=l1_ratio,
        penalties=penalties,
        intercepts=intercepts[:, 0],
        coefficients=coefficients[:, 0],
        deviances=deviances,
        errors=np.sqrt(np.average((losses - deviances) ** 2, axis=0, weights=sizes) / max(len(folds) - 1, 1)),
    )


def tune(items: Items, folds: Flags, l1_ratio: float, size: int | None = None, one_error: bool = False) -> Choice:
    """The least penalty that keeps `size` items or, without a size, the one with the least cross-validated deviance.

    With `one_error` it is the greatest penalty whose deviance is within a standard error of that.
    """
    penalties = penalty_grid(items.matrix, items.outcome, l1_ratio) if l1_ratio else RIDGE_PENALTIES
    if size:
        wanted = _penalty_for(items, penalties, l1_ratio, size)
        penalties = np.union1d(penalties, [wanted])[::-1]
    path = cross_validate(items.matrix, items.outcome, folds, penalties, l1_ratio)
    at = int(path.deviances.argmin())
    if size:
        at = int((penalties == wanted).argmax())
    elif one_error:
        at = int((path.deviances <= path.deviances[at] + path.errors[at]).argmax())
    return path.point(at)


def least_deviance(choices: list[Choice]) -> Choice:
    """The best point on any of these choices' paths."""
    best = min((each.path for each in choices if each.path), key=lambda path: path.deviances.min())
    return best.point(int(best.deviances.argmin()))


def first_to_enter(items: Items, weights: NDArray, l1_ratio: float, size: int) -> Flags:
    """For each row of `weights`, the `size` items that are first on the path. Of a tie, the weightier ones."""
    spread = items.matrix.std(axis=0)
    sizes = np.zeros((len(weights), len(items.names)))
    penalties = penalty_grid(items.matrix, items.outcome, l1_ratio)
    penalties = np.append(penalties[0] ** 2 / penalties[8:0:-1], penalties)  # a resample's path may start higher
    for _, coefficients in follow_path(items.matrix, items.outcome, penalties, l1_ratio=l1_ratio, weights=weights):
        short = np.count_nonzero(sizes, axis=1) < size
        if not short.any():
            break
        sizes[short] = (np.abs(coefficients[short]) * spread) @ items.members.T
    return (np.argsort(np.argsort(-sizes, axis=1), axis=1) < size) & (sizes > 0)


def _penalty_for(items: Items, penalties: Floats, l1_ratio: float, size: int) -> float:
    """The last penalty before the path holds more than `size` items. Where the grid skips that size, look between."""
    for _ in range(REFINEMENTS):
        path = follow_path(items.matrix, items.outcome, penalties, l1_ratio=l1_ratio)
        counts = list(takewhile(lambda kept: kept <= size, (items.kept(each[0]).sum() for _, each in path)))
        last = max(len(counts) - 1, 0)
        wanted = float(penalties[last])
        if not counts or counts[-1] == size or len(counts) == len(penalties):
            break
        penalties = np.geomspace(wanted, penalties[last + 1], 12)
    return wanted if any(counts) else float(penalties[-1])  # if the very first items tie, too many is better than none
