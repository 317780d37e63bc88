"""Held-out predictions, from whichever candidate model has the lowest held-out loss."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import ThreadpoolController

from analysis.effects.overlap import Flags, Floats
from analysis.models.encoding import Encoding
from analysis.models.learners import LEARNERS
from analysis.models.parallel import run_all

TRAINING_ONLY = -1  # the fold of a row that is never predicted
PENALTIES = (1.0, 10.0, 100.0, 1000.0)
ROWS_PER_TREE = 20_000
WIDE = 40  # with more columns, L-BFGS in single precision beats exact Newton steps
SUREST = 1e-4  # a forest can say 0, and one miss would make its log loss infinite
NETWORK = {"early_stopping": False, "max_iter": 50, "tol": 1e-3, "n_iter_no_change": 3}  # stop on loss, not accuracy

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Candidate:
    """One of `LEARNERS`. `penalty` is the ridge of "logistic", which is linear regression for a continuous target."""

    learner: str
    penalty: float = 1.0

    def label(self, binary: bool = True) -> str:
        return LEARNERS[self.learner].label if binary or self.learner != "logistic" else "Linear regression"

    def make(self, *, binary: bool, rows: int, seed: int, columns: int = 0) -> Any:
        if self.learner == "logistic" and binary and columns > WIDE:
            return make_pipeline(StandardScaler(copy=False), LogisticRegression(C=1 / self.penalty, max_iter=500))
        settings: dict[str, dict[str, Any]] = {
            "logistic": {"penalty": self.penalty} if binary else {"ridge__alpha": self.penalty},
            "forest": {"max_samples": min(rows, ROWS_PER_TREE)},
            "network": NETWORK,
        }
        return LEARNERS[self.learner].make(seed=seed, continuous=not binary, **settings.get(self.learner, {}))


def candidates(learners: Sequence[str]) -> list[Candidate]:
    found = []
    for name in learners:
        if name == "logistic":
            found += [Candidate(name, penalty) for penalty in PENALTIES]
        else:
            found.append(Candidate(name))
    return found


@dataclass(frozen=True, kw_only=True)
class Target:
    """`values` to learn from the `rows` marked. Candidates are compared on folds that hold `enough` of those rows."""

    values: Floats
    rows: Flags
    binary: bool
    candidates: Sequence[Candidate]
    enough: float = np.inf


@dataclass(frozen=True, kw_only=True)
class Fit:
    """`predicted` is the `chosen` model's, for every row of a fold. `tried` has NaN outside the folds compared."""

    chosen: Candidate
    predicted: Floats
    tried: Mapping[Candidate, Floats]


class _Task(NamedTuple):
    """One model to fit, whose predictions for `fold` go into `predicted`."""

    target: Target
    candidate: Candidate
    fold: int
    predicted: Floats


class CrossFitter:
    """Predicts each fold from all other rows, which alone decide its encoding too."""

    def __init__(self, predictors: pd.DataFrame, folds: NDArray[np.intp], *, seed: int, jobs: int | None) -> None:
        self._tests = [folds == fold for fold in np.unique(folds[folds != TRAINING_ONLY])]
        if all(kind == np.float64 for kind in predictors.dtypes) and predictors.notna().all(axis=None):
            self._matrices = [_compact(predictors.to_numpy())] * len(self._tests)  # there is nothing to learn
        else:
            self._matrices = [_compact(Encoding.fit(predictors[~test]).transform(predictors)) for test in self._tests]
        self._seed = seed
        self._jobs = jobs

    def fit(self, targets: Mapping[Key, Target], description: str) -> dict[Key, Fit]:
        """Compare each target's candidates on its first folds, and then predict the other folds with the best."""
        compared = {key: self._folds_to_compare(target) for key, target in targets.items()}
        tried = {}
        tasks = []
        for key, target in targets.items():
            tried[key] = {candidate: np.full(len(target.rows), np.nan) for candidate in target.candidates}
            for candidate, predicted in tried[key].items():
                tasks += [_Task(target, candidate, fold, predicted) for fold in range(compared[key])]
        self._run(tasks, description)

        fits = {}
        tasks = []
        for key, target in targets.items():
            chosen = _best(tried[key], target)
            predicted = tried[key][chosen].copy()
            fits[key] = Fit(chosen=chosen, predicted=predicted, tried=tried[key])
            tasks += [_Task(target, chosen, fold, predicted) for fold in range(compared[key], len(self._tests))]
        self._run(tasks, description)
        return fits

    def _run(self, tasks: list[_Task], description: str) -> None:
        if not tasks:
            return
        arguments = [(task.target, task.candidate, task.fold) for task in tasks]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = run_all(self._predict, arguments, description, jobs=self._jobs, threads=True)
        for task, values in zip(tasks, found, strict=True):
            task.predicted[self._tests[task.fold]] = values

    def _folds_to_compare(self, target: Target) -> int:
        sizes = np.cumsum([(test & target.rows).sum() for test in self._tests])
        return min(int((sizes < target.enough).sum()) + 1, len(sizes))

    def _predict(self, target: Target, candidate: Candidate, fold: int) -> Floats:
        test = self._tests[fold]
        matrix = self._matrices[fold]
        train = ~test & target.rows
        values = target.values[train]
        if matrix.shape[1] == 0 or np.ptp(values) == 0:
            return np.full(test.sum(), values.mean())
        model = candidate.make(binary=target.binary, rows=len(values), seed=self._seed, columns=matrix.shape[1])
        with _openmp().limit(limits=1):  # each thread has a limit of its own
            model.fit(matrix[train], values)
            return model.predict_proba(matrix[test])[:, 1] if target.binary else model.predict(matrix[test])


def loss(predicted: Floats, values: Floats, *, binary: bool) -> float:
    """The mean log loss, or else squared error, over the rows that have a prediction.

    >>> round(loss(np.array([0.5, np.nan]), np.array([1.0, 0.0]), binary=True), 3)
    0.693
    """
    known = ~np.isnan(predicted)
    guess = predicted[known]
    truth = values[known]
    errors = -np.log(np.where(truth == 1, guess, 1 - guess).clip(SUREST)) if binary else (guess - truth) ** 2
    return float(errors.mean()) if errors.size else np.inf


def _compact(matrix: Floats) -> NDArray[np.floating]:
    """Every learner ignores a column's origin. Moving it saves the digits that single precision would lose."""
    if matrix.shape[1] <= WIDE:
        return np.ascontiguousarray(matrix)
    return np.ascontiguousarray(matrix - matrix[0], dtype=np.float32)


def _best(tried: Mapping[Candidate, Floats], target: Target) -> Candidate:
    rows = target.rows
    return min(tried, key=lambda each: loss(tried[each][rows], target.values[rows], binary=target.binary))


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
