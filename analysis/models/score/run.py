"""The two ways to score a table."""

from pathlib import Path

import numpy as np

from analysis.errors import InputError
from analysis.models.cases import load_cases, load_for
from analysis.models.columns import Columns
from analysis.models.predictors import read_predictors
from analysis.models.saved import LinearModel
from analysis.models.score.report import add_accuracy, add_model, build_report, surprises
from analysis.report import Report
from analysis.report.words import count, series
from analysis.tables import Table


def apply_saved(table: Table, path: Path, columns: Columns, *, column: str) -> Report:
    """Score every row. If `columns` names an outcome, judge the scores too."""
    model = LinearModel.read(path)
    predictors = read_predictors(table, model.predictors)
    covered = model.covers(table)
    chances = np.where(covered, model.probabilities(predictors), np.nan)
    report = build_report(table, chances, column=column, method=f"It comes from the model in {path.name}.")
    others = int((~covered).sum())
    if others:
        whom = series([f"{name} {value}" for name, value in model.only_for.items()])
        report.note(f"Left without a score: {count(others, 'row')}, as the model is only for cases with {whom}.")
    for note in surprises(table, predictors[covered], model):
        report.note(note)
    if columns.outcomes:
        report.paragraph("If the model was fitted to any of these cases, the figures below flatter it.")
        cases = load_for(table, columns, model.predictors)
        if not covered[cases.rows].any():
            raise InputError(f"{table.name}: no row that the model is for has an outcome. Leave out --outcome.")
        add_accuracy(report, cases.take(covered[cases.rows]), chances, column=column)
    add_model(report, model)
    return report


def learn_and_score(
    table: Table, columns: Columns, name: str, *, column: str, folds: int, seed: int, jobs: int | None = None
) -> tuple[Report, LinearModel | None]:
    """Score every row out of fold. A linear learner also gives a model, fitted to all the cases, for new ones."""
    from analysis.models.learners import find_learner  # scikit-learn is slow to load, and a saved model needs none
    from analysis.models.score.predictions import final_model, out_of_fold

    learner = find_learner(name)
    cases = load_cases(table, columns)
    chances = out_of_fold(cases, learner, folds=folds, seed=seed, jobs=jobs)
    method = f"{learner.label} gave it, trained in {folds} folds (seed {seed}) without the person being scored."
    report = build_report(table, chances, column=column, method=method)
    add_accuracy(report, cases, chances, column=column)
    if not learner.linear:
        return report, None
    model, notes = final_model(cases, learner, seed=seed)
    add_model(report, model)
    for note in notes:
        report.note(note)
    return report, model
