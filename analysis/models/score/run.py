"""The two ways to score a table."""

from pathlib import Path

import pandas as pd

from analysis.direction import refuse_far_below_chance
from analysis.errors import InputError, option
from analysis.metrics import auc
from analysis.models.cases import Cases, load_cases, load_for
from analysis.models.columns import Columns
from analysis.models.near_perfect import refuse_near_perfect
from analysis.models.predictors import read_predictors
from analysis.models.saved import LinearModel
from analysis.models.score.report import add_accuracy, add_model, build_report, surprises
from analysis.models.score.scores import NewColumns, linear_scores
from analysis.report import Report
from analysis.report.words import count, series
from analysis.tables import Table


def apply_saved(table: Table, path: Path, columns: Columns, new: NewColumns, *, seed: int) -> Report:
    """Score every row. If `columns` names an outcome, judge the scores too."""
    model = LinearModel.read(path)
    new.refuse_taken(table, model.predictors)
    predictors = read_predictors(table, model.predictors)
    covered = model.covers(table)
    added = new.fill(linear_scores(model, predictors[covered])).reindex(predictors.index)
    report = build_report(table, added, method=f"It comes from the model in {path.name}.")
    if not covered.all():
        others = count(int((~covered).sum()), "row")
        whom = series([f"{name} {value}" for name, value in model.only_for.items()])
        report.note(f"Left without a score: {others}, as the model is only for cases with {whom}.")
    for note in surprises(table, predictors[covered], model):
        report.note(note)
    if columns.outcomes:
        cases = load_for(table, columns, model.predictors)
        if not covered[cases.rows].any():
            raise InputError(
                f"{table.name}: no row that the model is for has an outcome. Leave out {option('outcome')}."
            )
        cases = cases.take(covered[cases.rows])
        chances = cases.align(added[new.name])
        _refuse_inverted(cases, chances, path)
        refuse_near_perfect(cases, area=float(auc(score=chances, outcome=cases.outcome)))
        report.paragraph("If the model was fitted to any of these cases, the figures below flatter it.")
        add_accuracy(report, cases, chances, seed=seed)
    else:
        for note in table.notes:
            report.note(note)
    add_model(report, model)
    return report


def learn_and_score(
    table: Table, columns: Columns, name: str, new: NewColumns, *, folds: int, seed: int, jobs: int | None = None
) -> tuple[Report, LinearModel | None]:
    """Score every row out of fold. A linear learner also gives a model, fitted to all the cases, for new ones."""
    from analysis.models.learners import LEARNERS, find_learner  # scikit-learn is slow, and a saved model needs none
    from analysis.models.score.predictions import final_model, out_of_fold

    learner = find_learner(name)
    if new.contributions and not learner.linear:
        linear = ", ".join(each.name for each in LEARNERS.values() if each.linear)
        raise InputError(f"{option('contributions', True)} needs a linear learner. Choose from: {linear}.")
    cases = load_cases(table, columns)
    new.refuse_taken(table, cases.kinds)
    added = new.fill(out_of_fold(cases, learner, folds=folds, seed=seed, jobs=jobs))
    chances = cases.align(added[new.name])
    refuse_near_perfect(cases, area=float(auc(score=chances, outcome=cases.outcome)))
    method = f"{learner.label} gave it, trained in {folds} folds (seed {seed}) without the person being scored."
    report = build_report(table, added, method=method)
    add_accuracy(report, cases, chances, seed=seed)
    if not learner.linear:
        return report, None
    model, notes = final_model(cases, learner, seed=seed)
    add_model(report, model)
    for note in notes:
        report.note(note)
    return report, model


def _refuse_inverted(cases: Cases, chances: pd.Series, path: Path) -> None:
    if not cases.columns.yes:
        refuse_far_below_chance(
            f"On {cases.table.name}, the model in {path.name}",
            score=chances,
            outcome=cases.outcome,
            remedy=f"Say which value of the outcome is yes with {option('yes')}.",
        )
