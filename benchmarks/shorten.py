"""The LASSO and elastic-net paths with their 10-fold cross-validation, against scikit-learn.

Each side gets one core, the same folds and the same penalties, with columns scaled in each fold's own rows. The peer is
the fastest solver and tolerance whose coefficients (per standard deviation) are right to 0.001, warm-started where the
solver allows. Times are CPU seconds. The last columns are the largest differences between the two sides' results.
"""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from analysis.models.design import Floats
from analysis.models.elastic_net import penalty_grid
from analysis.models.newton import Flags
from analysis.models.shorten.penalised import cross_validate
from analysis.models.splits import fold_masks

SIZES = [(258, 38), (428, 24), (3000, 20), (2000, 100)]  # training rows and items
TOLERANCES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 1e-6)
RIGHT = 1e-3


def ratings(rows: int, items: int) -> tuple[Floats, Floats]:
    random = np.random.default_rng(rows)
    x = np.digitize(0.6 * random.normal(size=(rows, 1)) + random.normal(size=(rows, items)), [-0.3, 0.8]).astype(float)
    return x, (random.logistic(size=rows) < x[:, :6].sum(axis=1) * 0.3 - 2.4).astype(float)


def peer_path(x: Floats, y: Floats, penalties: Floats, l1_ratio: float, solver: str, tolerance: float) -> Floats:
    """A row for each penalty: the intercept, and then the coefficients in the columns' own units."""
    mean = x.mean(axis=0)
    spread = x.std(axis=0)
    rows = []
    scaled = (x - mean) / spread
    model = LogisticRegression(l1_ratio=l1_ratio, solver=solver, tol=tolerance, max_iter=5000, random_state=1)
    model.set_params(warm_start=True, intercept_scaling=1000)  # liblinear penalises the intercept, but then hardly
    for penalty in penalties:
        model.C = 1 / (penalty * len(y))
        coefficients = model.fit(scaled, y).coef_[0] / spread
        rows.append([model.intercept_[0] - coefficients @ mean, *coefficients])
    return np.array(rows)


def peer_deviances(x: Floats, y: Floats, folds: Flags, *settings) -> Floats:
    total = 0
    for held in folds:
        path = peer_path(x[~held], y[~held], *settings)
        total += 2 * np.logaddexp(0, (path[:, 1:] @ x[held].T + path[:, :1]) * (1 - 2 * y[held])).sum(axis=1)
    return total / len(y)


def accurate_peers(x: Floats, y: Floats, penalties: Floats, l1_ratio: float, truth: Floats) -> Iterator[tuple]:
    for solver in ("liblinear", "saga") if l1_ratio == 1 else ("saga",):
        for tolerance in TOLERANCES:
            start = time.process_time()
            path = peer_path(x, y, penalties, l1_ratio, solver, tolerance)
            gap = np.abs((path[:, 1:] - truth) * x.std(axis=0)).max()
            if gap < RIGHT:
                yield time.process_time() - start, solver, tolerance, gap
                break


def main() -> None:
    print(
        f"{'rows × items':>12} {'α':>4} {'Laybench':>9} {'peer':>7} {'ratio':>6}  {'solver':<17} coefficient deviance"
    )
    for rows, items in SIZES:
        x, y = ratings(rows, items)
        folds = fold_masks(strata=y, person=np.arange(rows), folds=10, seed=1)
        for l1_ratio in (1.0, 0.3):
            penalties = penalty_grid(x, y, l1_ratio)
            start = time.process_time()
            path = cross_validate(x, y, folds, penalties, l1_ratio)
            ours = time.process_time() - start
            theirs, solver, tolerance, gap = min(accurate_peers(x, y, penalties, l1_ratio, path.coefficients))
            start = time.process_time()
            deviances = peer_deviances(x, y, folds, penalties, l1_ratio, solver, tolerance)
            theirs += time.process_time() - start
            print(
                f"{f'{rows} × {items}':>12} {l1_ratio:4} {ours:9.2f} {theirs:7.2f} {theirs / ours:5.1f}x  "
                f"{f'{solver} {tolerance:g}':<17} {gap:11.0e} {np.abs(deviances - path.deviances).max():8.0e}",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
