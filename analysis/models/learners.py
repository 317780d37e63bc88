"""The learners, with their tuning grids. Each takes a matrix from `Encoding.transform`, and scales it if it must."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis.errors import InputError, suggest
from analysis.models.design import Floats
from analysis.models.elastic_net import follow_path
from analysis.models.estimators import ElasticNet, Forest, Logistic, RadialSvm, svm_margins_by_cost

Settings = Mapping[str, Any]
GridScorer = Callable[[Floats, Floats, Floats, Sequence[Settings]], list[Floats]]

BOOSTING_LEAF = 20  # rows, which is scikit-learn's default


@dataclass(frozen=True, kw_only=True)
class Learner:
    """`classifier` and `regressor` make a model with sensible settings. `grid` holds the classifier's alternatives.

    `score_grid` is a shortcut to fitting each of them. From a matrix, its outcome, some unseen rows and the settings,
    it gives each setting's scores of those rows.
    """

    name: str
    label: str
    classifier: Callable[[], Any]
    regressor: Callable[[], Any] | None = None
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    score_grid: GridScorer | None = None
    scaled: bool = False
    linear: bool = False  # its log odds are `coef_` × the matrix + `intercept_`

    def make(self, *, seed: int, continuous: bool = False, **settings: Any) -> Any:
        """An unfitted scikit-learn pipeline. Every classifier but the SVM has `predict_proba`."""
        build = self.regressor if continuous else self.classifier
        if build is None:
            raise InputError(f"{self.label} cannot predict a continuous outcome. Choose another learner.")
        model = build()
        if hasattr(model, "random_state"):
            settings["random_state"] = seed
        model.set_params(**settings)
        return make_pipeline(StandardScaler(), model) if self.scaled else make_pipeline(model)


def _score_svms(matrix: Floats, outcome: Floats, unseen: Floats, grid: Sequence[Settings]) -> list[Floats]:
    scaler = StandardScaler().fit(matrix)
    costs = [settings["C"] for settings in grid]
    return list(svm_margins_by_cost(scaler.transform(matrix), outcome, scaler.transform(unseen), costs))


def _score_boosting(matrix: Floats, outcome: Floats, unseen: Floats, grid: Sequence[Settings]) -> list[Floats]:
    """A model of fewer trees is the start of one of more, and no tree can split on a column that is nearly all 0."""
    usable = np.count_nonzero(matrix, axis=0) >= BOOSTING_LEAF
    usable[0] = True  # since a model needs a column
    most = max(settings["max_iter"] for settings in grid)
    stages = {}
    for depth in {settings["max_depth"] for settings in grid}:
        model = LEARNERS["boosting"].classifier().set_params(max_depth=depth, max_iter=most, random_state=0)
        model.fit(matrix[:, usable], outcome)
        stages[depth] = list(model.staged_decision_function(unseen[:, usable]))
    return [stages[settings["max_depth"]][settings["max_iter"] - 1].ravel() for settings in grid]


def _score_elastic_nets(matrix: Floats, outcome: Floats, unseen: Floats, grid: Sequence[Settings]) -> list[Floats]:
    """The penalties of one mix lie on one path."""
    penalties = sorted({settings["penalty"] for settings in grid}, reverse=True)
    scores = {}
    for ratio in {settings["l1_ratio"] for settings in grid}:
        path = follow_path(matrix, outcome, penalties, l1_ratio=ratio)
        for penalty, (intercepts, coefficients) in zip(penalties, path, strict=True):
            scores[ratio, penalty] = expit(unseen @ coefficients[0] + intercepts[0])
    return [scores[settings["l1_ratio"], settings["penalty"]] for settings in grid]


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
            name="svm", label="SVM", classifier=RadialSvm, grid={"C": [0.25, 1, 4]}, score_grid=_score_svms, scaled=True
        ),
        Learner(
            name="forest",
            label="Random forest",
            classifier=Forest,
            regressor=lambda: RandomForestRegressor(min_samples_leaf=10, max_features=0.33),
            grid={"min_samples_leaf": [3, 10]},
        ),
        Learner(
            name="boosting",
            label="Gradient boosting",
            classifier=lambda: HistGradientBoostingClassifier(max_depth=3, early_stopping=False),
            regressor=lambda: HistGradientBoostingRegressor(max_depth=3, early_stopping=False),
            grid={"max_depth": [1, 3], "max_iter": [50, 150]},
            score_grid=_score_boosting,
        ),
        Learner(
            name="elastic-net",
            label="Elastic net",
            classifier=ElasticNet,
            grid={"penalty": [0.001, 0.01, 0.1], "l1_ratio": [0.1, 0.55, 1]},
            score_grid=_score_elastic_nets,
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
