"""Our own scikit-learn classifiers. Each is the model that scikit-learn or glmnet would fit, with less work.

They take a matrix of finite floats and an outcome of 0 and 1, and do not check either.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from analysis.models.design import Floats, distinct_rows
from analysis.models.elastic_net import follow_path
from analysis.models.logistic import fit_logistic

CLASSES = np.array([0, 1])
KERNEL_ROWS = 6_000  # up to here, the SVM's whole kernel matrix is worked out at once
BLOCK = 400  # rows to predict at a time
TREES = 100


class _Probabilistic(ClassifierMixin, BaseEstimator):
    def probability(self, matrix: Floats) -> Floats:
        raise NotImplementedError

    def predict_proba(self, matrix: ArrayLike) -> Floats:
        chance = self.probability(np.asarray(matrix, dtype=float))
        return np.column_stack([1 - chance, chance])

    def predict(self, matrix: ArrayLike) -> NDArray[np.intp]:
        return self.predict_proba(matrix).argmax(axis=1)


class Logistic(_Probabilistic):
    """`fit_logistic` as a classifier."""

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    def fit(self, matrix: ArrayLike, outcome: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.fits_ = fit_logistic(matrix, outcome, weights=sample_weight, penalty=self.penalty)
        self.classes_ = CLASSES
        self.coef_ = self.fits_.coefficients
        self.intercept_ = self.fits_.intercepts
        return self

    def probability(self, matrix: Floats) -> Floats:
        return expit(matrix @ self.coef_[0] + self.intercept_[0])


class ElasticNet(Logistic):
    """One point of `follow_path` as a classifier."""

    def __init__(self, penalty: float = 0.01, l1_ratio: float = 0.5) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio

    def fit(self, matrix: ArrayLike, outcome: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        path = follow_path(matrix, outcome, [self.penalty], l1_ratio=self.l1_ratio, weights=sample_weight)
        self.classes_ = CLASSES
        self.intercept_, self.coef_ = next(path)
        return self


class Forest(_Probabilistic):
    """`RandomForestClassifier`, with the same draws. On a small table, that spends most of its time on checks.

    For an outcome of 0 and 1, a regression tree's splits are Gini's, and it has the fewest checks.
    """

    def __init__(self, min_samples_leaf: int = 10, max_samples: int | None = None, random_state: int = 0) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, matrix: ArrayLike, outcome: ArrayLike) -> Self:
        x = np.asfortranarray(matrix, dtype=np.float32)
        y = np.asarray(outcome, dtype=float)
        random = np.random.RandomState(self.random_state)
        self.classes_ = CLASSES
        self.trees_ = []
        for seed in random.randint(np.iinfo(np.int32).max, size=TREES):
            random.seed(seed)  # which is far quicker than making a generator
            drawn = np.bincount(random.randint(len(y), size=self.max_samples or len(y)), minlength=len(y))
            random.seed(seed)
            tree = DecisionTreeRegressor(
                min_samples_leaf=self.min_samples_leaf, max_features="sqrt", random_state=random
            )
            self.trees_.append(tree.fit(x, y, sample_weight=drawn.astype(float), check_input=False).tree_)
        return self

    def probability(self, matrix: Floats) -> Floats:
        x = np.ascontiguousarray(matrix, dtype=np.float32)
        return np.mean([tree.predict(x)[:, 0] for tree in self.trees_], axis=0)


class RadialSvm(ClassifierMixin, BaseEstimator):
    """`SVC(gamma="auto")`. Equal rows are fitted as one row with a weight, which is the same problem, only smaller."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, matrix: Floats, outcome: Floats) -> Self:
        self.classes_ = CLASSES
        self.vectors_, self.duals_, self.intercepts_ = _solve_svms(matrix, outcome, [self.C])
        return self

    def decision_function(self, matrix: Floats) -> Floats:
        return _margins(matrix, self.vectors_, self.duals_, self.intercepts_)[0]


def svm_margins_by_cost(matrix: Floats, outcome: Floats, unseen: Floats, costs: Sequence[float]) -> Floats:
    """`RadialSvm`'s margins on the `unseen` rows for each C, from one kernel matrix."""
    return _margins(unseen, *_solve_svms(matrix, outcome, costs))


def _solve_svms(matrix: Floats, outcome: Floats, costs: Sequence[float]) -> tuple[Floats, Floats, Floats]:
    """The support vectors, their weights shaped (costs, vectors), and the intercepts."""
    first, codes = distinct_rows(np.column_stack([matrix, outcome]))
    x = matrix[first]
    precomputed = len(x) <= KERNEL_ROWS
    given = _kernel(x, x) if precomputed else x
    duals = np.zeros((len(costs), len(x)))
    intercepts = np.empty(len(costs))
    for index, cost in enumerate(costs):
        svm = SVC(C=cost, kernel="precomputed" if precomputed else "rbf", gamma="auto")
        svm.fit(given, outcome[first], sample_weight=np.bincount(codes))
        duals[index, svm.support_] = svm.dual_coef_[0]
        intercepts[index] = svm.intercept_[0]
    supporting = duals.any(axis=0)
    return x[supporting], duals[:, supporting], intercepts


def _margins(matrix: Floats, vectors: Floats, duals: Floats, intercepts: Floats) -> Floats:
    """Shaped (costs, rows). Equal rows are worked out once, so that they tie exactly."""
    first, codes = distinct_rows(matrix)
    blocks = np.array_split(matrix[first], 1 + len(first) // BLOCK)
    margins = np.concatenate([_kernel(block, vectors) @ duals.T for block in blocks]) + intercepts
    return margins[codes].T


def _kernel(first: Floats, second: Floats) -> Floats:
    """exp(-|a - b|² / columns) for each row a of `first` and b of `second`.

    Two more columns on each side make one product give 2ab - |a|² - |b|².
    """
    left = np.column_stack([2 * first, -np.vecdot(first, first), np.ones(len(first))]) / first.shape[1]
    right = np.column_stack([second, np.ones(len(second)), -np.vecdot(second, second)])
    exponents = left @ right.T
    return np.exp(exponents, out=exponents)
