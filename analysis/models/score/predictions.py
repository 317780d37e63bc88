"""Out-of-fold probabilities, and the linear model that all the rows give."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.models.cases import Cases, people
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.learners import LEARNERS, Learner, Logistic
from analysis.models.logistic import fit_logistic
from analysis.models.parallel import run_all
from analysis.models.predictors import read_predictors
from analysis.models.saved import LinearModel
from analysis.models.splits import fold_numbers, require_both_outcomes
from analysis.models.training import Rows, Tuning, fit, judge, seed_for, train
from analysis.report.words import series

PRIOR_SD = 2.5  # in log odds, for a yes-or-no term or for two standard deviations of a number


def out_of_fold(cases: Cases, learner: Learner, *, folds: int, seed: int, jobs: int | None = None) -> Floats:
    """A probability for every row of the table, from a model that saw none of that person's rows.

    Rows that could not be learnt from, such as those with no outcome yet, get one too.
    """
    require_both_outcomes(cases.outcome, cases.person, where=cases.table.name)
    numbers = fold_numbers(strata=cases.outcome, person=cases.person, folds=folds, seed=seed)[0]
    everyone = pd.Series(people(cases.table, cases.columns.id, np.zeros(len(cases.table), dtype=bool)))
    fold_of = everyone.map(dict(zip(cases.person, numbers, strict=True))).fillna(folds).to_numpy(dtype=int)
    predictors = read_predictors(cases.table, cases.kinds)
    wanted = np.unique(fold_of)
    tasks = []
    for fold in wanted:
        known = cases.take(numbers != fold)
        unseen = predictors[fold_of == fold]
        tasks.append((learner.name, known.predictors, known.outcome, known.person, unseen, seed_for(seed, fold)))
    parts = run_all(_predict, tasks, "Scoring", jobs=jobs, threads=not learner.grid)
    chances = np.empty(len(cases.table))
    for fold, part in zip(wanted, parts, strict=True):
        chances[fold_of == fold] = part
    return chances


def final_model(cases: Cases, learner: Learner, *, seed: int) -> tuple[LinearModel, list[str]]:
    """Fit a linear learner to every case. The notes name any terms that have no ordinary coefficient."""
    encoding = Encoding.fit(cases.predictors)
    rows = Rows(encoding.transform(cases.predictors), cases.outcome, cases.person)
    pipeline, _ = train(learner, rows, Tuning(), seed=seed)
    _temper(pipeline[-1], rows)
    coefficients = pipeline[-1].coef_[0]
    intercept = pipeline[-1].intercept_[0]
    if len(pipeline) > 1:
        coefficients = coefficients / pipeline[0].scale_
        intercept -= coefficients @ pipeline[0].mean_
    model = LinearModel.build(
        encoding=encoding,
        kinds=cases.kinds,
        intercept=intercept,
        coefficients=coefficients,
        outcome=cases.columns.outcomes[0],
        description=f"{learner.label}, fitted to {len(cases):,} cases.",
    )
    return model, _oddities(pipeline[-1], np.array(encoding.names))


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


def _predict(
    name: str, predictors: pd.DataFrame, outcome: Floats, person: NDArray[np.intp], unseen: pd.DataFrame, seed: int
) -> Floats:
    encoding = Encoding.fit(predictors)
    learner = LEARNERS[name]
    rows = Rows(encoding.transform(predictors), outcome, person)
    model, settings = train(learner, rows, Tuning(), seed=seed)
    _temper(model[-1], rows)
    scores = judge(model, encoding.transform(unseen))[0]
    if hasattr(model, "predict_proba"):
        return scores
    margins = np.zeros(len(outcome))
    seen = np.zeros(len(outcome), dtype=bool)
    for held in rows.folds(Tuning(), seed):  # Platt's scaling, on margins that are themselves out of fold
        margins[held] = judge(fit(learner, rows.take(~held), seed=seed, **settings), rows.matrix[held])[0]
        seen |= held
    return fit_logistic(margins[:, None], outcome, weights=seen, penalty=1).probabilities(scores[:, None])[0]
