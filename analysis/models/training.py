"""Oversample, tune and fit a learner. Everything here is given training rows only."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid

from analysis.metrics import auc
from analysis.models.design import Floats
from analysis.models.learners import LEARNERS, Learner
from analysis.models.splits import fold_masks, held_out

SVM_ROWS = 15_000  # the SVM's time grows with the square of the rows, so it learns from a sample of this many


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Repeated cross-validation, on a sample of about `most_rows` if there are more."""

    folds: int = 3
    repeats: int = 1
    most_rows: int | None = 2_000
    smote: bool = False


@dataclass(frozen=True)
class Rows:
    """Encoded cases."""

    matrix: Floats
    outcome: Floats
    person: NDArray[np.intp]

    def take(self, mask: NDArray[np.bool_]) -> "Rows":
        return Rows(self.matrix[mask], self.outcome[mask], self.person[mask])

    def sample(self, size: int | None, seed: int) -> "Rows":
        """About `size` rows, or as many more as it takes to hold 100 of the rarer outcome."""
        if size is None:
            return self
        rarer = min(self.outcome.sum(), (1 - self.outcome).sum())
        share = max(size / len(self.outcome), 100 / max(rarer, 1))
        if share >= 1:
            return self
        return self.take(held_out(strata=self.outcome, person=self.person, splits=1, share=share, seed=seed)[0])

    def folds(self, tuning: Tuning, seed: int) -> NDArray[np.bool_]:
        """The held-out masks of the folds that have both outcomes on both sides."""
        folds = min(tuning.folds, len(np.unique(self.person)))
        masks = fold_masks(strata=self.outcome, person=self.person, folds=folds, repeats=tuning.repeats, seed=seed)
        sides = [side @ outcome > 0 for side in (masks, ~masks) for outcome in (self.outcome, 1 - self.outcome)]
        return masks[np.all(sides, axis=0)]


def train(learner: Learner, rows: Rows, tuning: Tuning, *, seed: int) -> tuple[Any, dict[str, Any]]:
    """A fitted model, and the settings from its grid with the best mean AUC over folds."""
    if not rows.matrix.shape[1]:  # no predictor varies in these rows, so all that there is to learn is the base rate
        return fit(LEARNERS["logistic"], rows, seed=seed), {}
    smallest = len(rows.outcome) // 2
    grid = [each for each in ParameterGrid(dict(learner.grid)) if each.get("n_neighbors", 0) <= max(smallest, 5)]
    totals = np.zeros(len(grid))
    if len(grid) > 1:
        sample = rows.sample(tuning.most_rows, seed)
        for held in sample.folds(tuning, seed):
            inner = sample.take(~held)
            tested = sample.take(held)
            inner = oversample(inner, seed) if tuning.smote else inner
            scores = _score_grid(learner, inner, tested.matrix, grid, seed)
            totals += auc(score=np.array(scores), outcome=tested.outcome)
    settings = grid[int(totals.argmax())]
    return fit(learner, oversample(rows, seed) if tuning.smote else rows, seed=seed, **settings), settings


def _score_grid(learner: Learner, rows: Rows, unseen: Floats, grid: list[dict[str, Any]], seed: int) -> list[Floats]:
    """Each setting's scores of the unseen rows."""
    if not learner.score_grid:
        return [predict(fit(learner, rows, seed=seed, **settings), unseen)[0] for settings in grid]
    rows = _affordable(learner, rows, seed)
    with _unchecked():
        return learner.score_grid(rows.matrix, rows.outcome, unseen, grid)


def _affordable(learner: Learner, rows: Rows, seed: int) -> Rows:
    return rows.sample(SVM_ROWS, seed) if learner.name == "svm" else rows


def _unchecked() -> AbstractContextManager[None]:
    """An encoded matrix is finite and the settings are ours, so scikit-learn need not check them for every tree."""
    return config_context(assume_finite=True, skip_parameter_validation=True)


def fit(learner: Learner, rows: Rows, *, seed: int, **settings: Any) -> Any:
    rows = _affordable(learner, rows, seed)
    if "n_neighbors" in settings:
        settings["n_neighbors"] = min(settings["n_neighbors"], len(rows.outcome))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), _unchecked():
        return learner.make(seed=seed, **settings).fit(rows.matrix, rows.outcome)


def predict(model: Any, matrix: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """A score that ranks the cases, and a yes or no for each. The score is a probability unless the model is an SVM."""
    if hasattr(model, "predict_proba"):
        chance = model.predict_proba(matrix)[:, 1]
        return chance, chance > 0.5
    margin = model.decision_function(matrix)
    return margin, margin > 0


def oversample(rows: Rows, seed: int) -> Rows:
    """SMOTE: invent cases of the rarer outcome, between near neighbours, until the two are equally common."""
    from imblearn.over_sampling import SMOTE

    neighbours = int(min(6, rows.outcome.sum(), (1 - rows.outcome).sum())) - 1
    if neighbours < 1:
        return rows
    scale = np.where(np.ptp(rows.matrix, axis=0) > 0, rows.matrix.std(axis=0), 1)
    matrix, outcome = SMOTE(k_neighbors=neighbours, random_state=seed).fit_resample(rows.matrix / scale, rows.outcome)
    invented = rows.person.max() + 1 + np.arange(len(outcome) - len(rows.outcome))
    return Rows(matrix * scale, outcome, np.append(rows.person, invented))


def seed_for(*path: int) -> int:
    """A seed of its own for one split or fold."""
    return int(np.random.SeedSequence(path).generate_state(1)[0])
