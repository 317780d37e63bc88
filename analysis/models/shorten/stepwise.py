"""Stepwise logistic regression: terms enter by the score test, and leave by the likelihood ratio test."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from analysis.models.design import Floats
from analysis.models.logistic import fit_logistic
from analysis.models.newton import Flags
from analysis.models.shorten.items import Choice, Items
from analysis.models.validate.selection import best_entry, standardised

ENTER = 0.05
LEAVE = 0.10


def stepwise(items: Items, size: int | None = None) -> Choice:
    """With a `size`, terms only enter, whatever their p, until that many items are in."""
    x = standardised(items.matrix)
    outcome = items.outcome
    used = np.zeros(x.shape[1], dtype=bool)
    used[_forward(items, x, outcome, size) if size else _both_ways(x, outcome)] = True
    fit = fit_logistic(items.matrix, outcome, columns=used)
    separated = tuple(np.array(items.encoding.names)[fit.separated[0]])
    if separated:
        fit = fit_logistic(items.matrix, outcome, columns=used, penalty=1)
    return Choice(intercept=fit.intercepts[0], coefficients=fit.coefficients[0], separated=separated)


def first_forward(items: Items, weights: NDArray, size: int) -> Flags:
    """For each row of `weights`, the first `size` items to enter."""
    x = standardised(items.matrix)
    used = np.zeros((len(weights), items.matrix.shape[1]))
    for marks, counts in zip(used, weights, strict=True):
        drawn = counts > 0
        marks[_forward(items, np.asfortranarray(x[drawn]), items.outcome[drawn], size, counts[drawn])] = 1
    return items.kept(used)


def _forward(items: Items, x: Floats, outcome: Floats, size: int, counts: NDArray | None = None) -> list[int]:
    entered: list[int] = []
    while items.members[:, entered].any(axis=1).sum() < size:
        best, p = best_entry(x, outcome, entered, counts)
        if p == 1:
            break
        entered.append(best)
    return entered


def _both_ways(x: Floats, outcome: Floats) -> list[int]:
    entered: list[int] = []
    seen = set()  # the two tests can disagree, and would then go round in a circle
    while frozenset(entered) not in seen:
        seen.add(frozenset(entered))
        best, p = best_entry(x, outcome, entered)
        if p < ENTER:
            entered.append(best)
        while entered:
            without = ~np.eye(len(entered) + 1, len(entered), dtype=bool)  # the last fit leaves out nothing
            deviances = fit_logistic(x[:, entered], outcome, columns=without).deviances
            weakest = int(deviances[:-1].argmin())
            if chdtrc(1, max(deviances[weakest] - deviances[-1], 0)) <= LEAVE:
                break
            del entered[weakest]
    return entered
