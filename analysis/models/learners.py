"""The learners, with their tuning grids. Each takes a matrix from `Encoding.transform`, and scales it if it must."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from analysis.errors import InputError, suggest
from analysis.models.elastic_net import follow_path
from analysis.models.logistic import fit_logistic


class Logistic(ClassifierMixin, BaseEstimator):
    """`fit_logistic` as a scikit-learn classifier."""

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    def fit(self, matrix: ArrayLike, outcome: ArrayLike, sample_weight: ArrayLike | None = None) -> "Logistic":
        self.fits_ = fit_logistic(matrix, outcome, weights=sample_weight, penalty=self.penalty)
        self.classes_ = np.array([0, 1])
        self.coef_ = self.fits_.coefficients
        self.intercept_ = self.fits_.intercepts
        return self

    def predict_proba(self, matrix: ArrayLike) -> NDArray[np.float64]:
        chance = expit(np.asarray(matrix, dtype=float) @ self.coef_[0] + self.intercept_[0])
        return np.column_stack([1 - chance, chance])

    def predict(self, matrix: ArrayLike) -> NDArray[np.intp]:
        return self.predict_proba(matrix).argmax(axis=1)


class ElasticNet(Logistic):
    """One point of `follow_path` as a scikit-learn classifier."""

    def __init__(self, penalty: float = 0.01, l1_ratio: float = 0.5) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio

    def fit(self, matrix: ArrayLike, outcome: ArrayLike, sample_weight: ArrayLike | None = None) -> "ElasticNet":
        path = follow_path(matrix, outcome, [self.penalty], l1_ratio=self.l1_ratio, weights=sample_weight)
        self.classes_ = np.array([0, 1])
        (self.intercept_, self.coef_) = next(path)
        return self


@dataclass(frozen=True, kw_only=True)
class Learner:
    """`classifier` and `regressor` make a model with sensible settings. `grid` holds the classifier's alternatives."""

    name: str
    label: str
    classifier: Callable[[], Any]
    regressor: Callable[[], Any] | None = None
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    scaled: bool = False
    linear: bool = False  # its log odds are `coef_` × the matrix + `intercept_`

    def make(self, *, seed: int, continuous: bool = False, **settings: Any) -> Any:
        """An unfitted scikit-learn pipeline. Every classifier but the SVM has `predict_proba`."""
        build = self.regressor if continuous else self.classifier
        if build is None:
            raise InputError(f"{self.label} cannot predict a continuous outcome. Choose another learner.")
        model = build()
        model.set_params(**({"random_state": seed} if "random_state" in model.get_params() else {}), **settings)
        return make_pipeline(StandardScaler(), model) if self.scaled else make_pipeline(model)


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            name="logistic",
            label="Logistic regression",
            classifier=Logistic,
            regressor=lambda: make_pipeline(StandardScaler(), Ridge(alpha=1e-6)),
            linear=True,
        ),
        Learner(name="lda", label="LDA", classifier=LinearDiscriminantAnalysis, scaled=True, linear=True),
        Learner(
            name="knn",
            label="k-NN",
            classifier=lambda: KNeighborsClassifier(15),
            grid={"n_neighbors": [5, 15, 45, 135]},
            scaled=True,
        ),
        Learner(
            name="svm", label="SVM", classifier=lambda: SVC(kernel=rbf_kernel), grid={"C": [0.25, 1, 4]}, scaled=True
        ),
        Learner(
            name="forest",
            label="Random forest",
            classifier=lambda: RandomForestClassifier(min_samples_leaf=10),
            regressor=lambda: RandomForestRegressor(min_samples_leaf=10, max_features=0.33),
            grid={"min_samples_leaf": [3, 10]},
        ),
        Learner(
            name="boosting",
            label="Gradient boosting",
            classifier=lambda: HistGradientBoostingClassifier(max_depth=3, early_stopping=False),
            regressor=lambda: HistGradientBoostingRegressor(max_depth=3, early_stopping=False),
            grid={"max_depth": [1, 3], "max_iter": [50, 150]},
        ),
        Learner(
            name="elastic-net",
            label="Elastic net",
            classifier=ElasticNet,
            grid={"penalty": [0.001, 0.01, 0.1], "l1_ratio": [0.1, 0.55, 1]},
            linear=True,
        ),
        Learner(
            name="network",
            label="Neural network",
            classifier=lambda: MLPClassifier((32,), alpha=1, early_stopping=True, learning_rate_init=0.01),
            scaled=True,
        ),
    )
}


def find_learner(name: str) -> Learner:
    key = name.strip().casefold()
    if key not in LEARNERS:
        raise InputError(f'"{name}" is not a learner. {suggest(name, LEARNERS)}')
    return LEARNERS[key]
