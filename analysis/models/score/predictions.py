"""Out-of-fold probabilities, and the linear model that all the rows give."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.models.cases import Cases, person_numbers
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.estimators import Logistic
from analysis.models.learners import LEARNERS, Learner
from analysis.models.logistic import LogisticFits, fit_logistic
from analysis.models.parallel import run_all
from analysis.models.predictors import Kind, read_predictors
from analysis.models.saved import LinearModel
from analysis.models.score.scores import Scores, linear_scores
from analysis.models.splits import fold_numbers, require_both_outcomes
from analysis.models.training import Rows, Tuning, fit, predict, seed_for, train
from analysis.report.words import series

PRIOR_SD = 2.5  # in log odds, for a yes-or-no term or for two standard deviations of a number


def out_of_fold(cases: Cases, learner: Learner, *, folds: int, seed: int, jobs: int | None = None) -> Scores:
    """Score every row of the table by a model that saw none of that person's rows.

    Rows that could not be learnt from, such as those with no outcome yet, get a score too.
    """
    require_both_outcomes(cases.outcome, cases.person, where=cases.table.name)
    case_folds = fold_numbers(strata=cases.outcome, person=cases.person, folds=folds, seed=seed)[0]
    fold_of_person = dict(zip(cases.person, case_folds, strict=True))
    people = pd.Series(person_numbers(cases.table, cases.columns.id))
    row_folds = people.map(fold_of_person).fillna(folds).astype(int)  # the rest are scored from all of the cases
    tasks = []
    for fold, unseen in read_predictors(cases.table, cases.kinds).groupby(row_folds):
        known = cases.take(case_folds != fold)
        training = _Training(known.predictors, known.kinds, known.outcome, known.person)
        tasks.append((learner.name, training, unseen, seed_for(seed, fold)))
    parts = run_all(_score_fold, tasks, "Scoring", jobs=jobs, threads=not learner.grid)
    probability = pd.concat([part.probability for part in parts]).sort_index()
    if not learner.linear:
        return Scores(probability)
    typical = pd.concat([part.typical for part in parts]).sort_index()
    contributions = pd.concat([part.contributions for part in parts]).sort_index()
    return Scores(probability, typical, contributions)


def final_model(cases: Cases, learner: Learner, *, seed: int) -> tuple[LinearModel, list[str]]:
    """Fit a linear learner to every case. The notes name any terms that have no ordinary coefficient."""
    encoding = Encoding.fit(cases.predictors)
    rows = Rows(encoding.transform(cases.predictors), cases.outcome, cases.person)
    pipeline, _ = train(learner, rows, Tuning(), seed=seed)
    _temper(pipeline[-1], rows)
    model = _linear_model(pipeline, encoding, cases.kinds)
    model.outcome = cases.columns.outcomes[0]
    model.description = f"{learner.label}, fitted to {len(cases):,} cases."
    return model, _oddities(pipeline[-1], np.array(encoding.names))


class _Training(NamedTuple):
    """The part of `Cases` that another process needs."""

    predictors: pd.DataFrame
    kinds: Mapping[str, Kind]
    outcome: Floats
    person: NDArray[np.intp]


def _score_fold(name: str, training: _Training, unseen: pd.DataFrame, seed: int) -> Scores:
    learner = LEARNERS[name]
    encoding = Encoding.fit(training.predictors)
    rows = Rows(encoding.transform(training.predictors), training.outcome, training.person)
    pipeline, settings = train(learner, rows, Tuning(), seed=seed)
    _temper(pipeline[-1], rows)
    if learner.linear:
        return linear_scores(_linear_model(pipeline, encoding, training.kinds), unseen)
    scores = predict(pipeline, encoding.transform(unseen))[0]
    if not hasattr(pipeline, "predict_proba"):
        scores = _platt_scaling(learner, rows, settings, seed).probabilities(scores[:, None])[0]
    return Scores(pd.Series(scores, unseen.index))


def _platt_scaling(learner: Learner, rows: Rows, settings: Mapping[str, Any], seed: int) -> LogisticFits:
    """Learn probabilities from margins that are themselves out of fold."""
    margins = np.zeros(len(rows.outcome))
    seen = np.zeros(len(rows.outcome), dtype=bool)
    for held in rows.folds(Tuning(), seed):
        model = fit(learner, rows.take(~held), seed=seed, **settings)
        margins[held] = predict(model, rows.matrix[held])[0]
        seen |= held
    return fit_logistic(margins[:, None], rows.outcome, weights=seen, penalty=1)


def _linear_model(pipeline: Any, encoding: Encoding, kinds: Mapping[str, Kind]) -> LinearModel:
    """A fitted linear learner, in the predictors' own units."""
    coefficients = pipeline[-1].coef_[0]
    intercept = pipeline[-1].intercept_[0]
    if len(pipeline) > 1:
        scaler = pipeline[0]
        coefficients = coefficients / scaler.scale_
        intercept -= coefficients @ scaler.mean_
    return LinearModel.build(encoding=encoding, kinds=kinds, intercept=intercept, coefficients=coefficients, outcome="")


def _temper(model: Any, rows: Rows) -> None:
    """Refit a separated logistic regression with a weak prior, or one odd case would make its like a certainty."""
    if type(model) is Logistic and model.fits_.separated.any():
        binary = np.isin(rows.matrix, (0, 1)).all(axis=0)
        scale = np.where(binary | model.fits_.aliased[0], 1, 2 * rows.matrix.std(axis=0))
        kept = ~model.fits_.aliased[0]
        fits = fit_logistic(rows.matrix / scale, rows.outcome, columns=kept, penalty=PRIOR_SD**-2, standardise=False)
        model.coef_ = fits.coefficients / scale
        model.intercept_ = fits.intercepts


def _oddities(model: Any, names: NDArray[np.str_]) -> list[str]:
    notes = []
    if type(model) is Logistic and model.fits_.aliased.any():
        notes.append(f"Left out of the model, as they repeat other terms: {series(names[model.fits_.aliased[0]])}.")
    if type(model) is Logistic and model.fits_.separated.any():
        notes.append(
            "These terms separate some cases perfectly, so the model has a weak ridge penalty, which keeps those "
            f"cases from scoring 0 or 1: {series(names[model.fits_.separated[0]])}."
        )
    return notes
