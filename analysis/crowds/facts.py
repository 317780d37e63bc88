"""How much each fact of a case moves people's answers, a score's, and the outcome itself.

Each is regressed on all the facts at once by least squares, so an effect is in the unit of the answer, with the other
facts held fixed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.questions import Question, questions
from analysis.crowds.rows import Row
from analysis.export.format import CASE_COLUMNS
from analysis.export.reader import Export
from analysis.hypotheses.measures import as_numbers
from analysis.hypotheses.trials import ADVICE, Trials
from analysis.inference import Estimate, mean_interval
from analysis.metrics import Values
from analysis.report.words import amount
from analysis.resampling import FEWEST_CASES

COLUMNS = ["question", "answer_type", "judge", "role", "fact", "change", "value", "low", "high", "cases"]
OUTCOME = "outcome"
ATTRIBUTE = "attribute_"
MOST_LEVELS = 8
CASES_PER_TERM = 5
MOST_TERMS = 60
MISSING_WORDS = ("", "NA")


class Term(NamedTuple):
    """A column of the regression. `values` turns each value of the fact into the column's."""

    column: str
    change: str
    values: pd.Series


def fact_effects(trials: Trials) -> pd.DataFrame:
    rows = []
    facts = case_facts(trials.export)
    for question in questions(trials):
        if question.trial.answer != "choice":
            place = {"question": question.name, "answer_type": question.trial.answer}
            rows += [place | row for row in _of_question(trials, question, facts)]
    return pd.DataFrame(rows, columns=COLUMNS)


def case_facts(export: Export) -> pd.DataFrame:
    """The columns of the cases that are neither an outcome nor a score."""
    settings = export.settings
    others = {*CASE_COLUMNS, *settings.forecasts.values(), *(score.column for score in settings.scores.values())}
    others |= {trial.outcome for trial in settings.trials if trial.outcome}
    return export.cases.set_index("case")[[column for column in export.cases if column not in others]]


def _of_question(trials: Trials, question: Question, facts: pd.DataFrame) -> Iterator[Row]:
    answers = question.answers
    cases = answers.drop_duplicates("case")
    facts = facts.loc[cases["case"]]
    of_cases = pd.DataFrame(index=facts.index)
    for term in (term for column in facts for term in _terms(facts[column])):
        of_cases[term.column, term.change] = facts[term.column].map(term.values)
    if of_cases.shape[1] > min(MOST_TERMS, len(cases) / CASES_PER_TERM):
        of_cases = of_cases.iloc[:, :0]
    drawn = [term for column in answers if column.startswith(ATTRIBUTE) for term in _terms(answers[column])]

    for condition, theirs in answers.groupby("condition", sort=False):
        design = of_cases.loc[theirs["case"]]
        for term in drawn:
            design[term.column.removeprefix(ATTRIBUTE), term.change] = theirs[term.column].map(term.values).to_numpy()
        for row in _effects(design, theirs, of_cases.shape[1]):
            yield row | {"judge": condition, "role": "model" if condition in trials.export.models else "people"}

    others = {judge: ("score", trials.answered_by(cases, judge)) for judge in trials.judges if judge != ADVICE}
    others[OUTCOME] = OUTCOME, cases.assign(answer=cases["outcome"]).dropna(subset="answer")
    for judge, (role, theirs) in others.items():
        each_once = theirs.assign(participant=theirs["case"])  # only the cases are a sample
        for row in _effects(of_cases.loc[theirs["case"]], each_once, of_cases.shape[1]):
            yield row | {"judge": judge, "role": role}


def _terms(values: pd.Series) -> list[Term]:
    """A number has one term, per standard deviation. A category has one for each level but the commonest."""
    column = str(values.name)
    sizes = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    levels = sizes.index.to_series()
    numbers = as_numbers(levels)
    known = ~levels.isin(MISSING_WORDS)
    if known.sum() > 2 and numbers[known].notna().all():
        filled = numbers.fillna(values.map(numbers).median())
        spread = values.map(filled).std()
        return [Term(column, f"+1 SD of {amount(spread)}", filled / spread)] if spread else []
    if len(levels) > MOST_LEVELS:
        return []
    names = levels.where(known, "missing")
    return [Term(column, f"{names[level]}, not {names.iloc[0]}", 1.0 * (levels == level)) for level in levels[1:]]


def _effects(design: pd.DataFrame, answers: pd.DataFrame, case_terms: int) -> Iterator[Row]:
    """Each coefficient is a mean of the answers' influences on it, so it gets the interval of any other mean."""
    cases = answers["case"].nunique()
    if design.empty or cases < CASES_PER_TERM * case_terms:
        return
    terms = design.to_numpy(float)
    terms = terms - terms.mean(axis=0)
    products = terms.T @ terms
    kept = _independent(products)
    terms = terms[:, kept]
    levers = terms @ np.linalg.inv(products[np.ix_(kept, kept)])
    given = answers["answer"].to_numpy(float)
    coefficients = given @ levers
    residuals = given - given.mean() - terms @ coefficients
    units = pd.DataFrame({unit: pd.factorize(answers[unit])[0] for unit in ("participant", "case")})
    fitted = (cases - 1) / (cases - 1 - case_terms) if case_terms else 1  # residuals are smaller than errors

    for place, coefficient, lever in zip(kept, coefficients, levers.T, strict=True):
        if place < case_terms and _rests_on_few(design.iloc[:, place]):
            continue
        variance, df = crossed_mean(len(given) * lever * residuals, units, equal="answer").variance()
        estimate = Estimate(float(coefficient))
        if variance > 0:
            estimate = mean_interval(coefficient, error=np.sqrt(variance * fitted), df=df)
        fact, change = design.columns[place]
        yield {"fact": fact, "change": change, **vars(estimate), "cases": cases}


def _independent(products: Values) -> list[int]:
    """The terms that vary, and are not a combination of those before them."""
    kept: list[int] = []
    for place in range(len(products)):
        tried = [*kept, place]
        if np.linalg.matrix_rank(products[np.ix_(tried, tried)], tol=1e-6, hermitian=True) == len(tried):
            kept = tried
    return kept


def _rests_on_few(term: pd.Series) -> bool:
    """Whether nearly all the cases, by which it is indexed, have the same value."""
    of_each_case = term[~term.index.duplicated()]
    return len(of_each_case) - of_each_case.value_counts().iloc[0] < 2 * FEWEST_CASES
