"""What moves the answers, and a crowd and a score together, against statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from statsmodels.formula.api import ols

from tests.analysis.exports import analysed, invent, said

TERMS = {"priors": "priors_sd", "sex": "sex[T.woman]", "name": "attribute_name[T.Jamal]"}


@pytest.fixture(scope="module")
def study():
    """People see only the priors and a name, and the score sees only sex. The outcome depends on priors and sex."""
    study = invent(conditions=["plain"], blocks=10, size=60, people=8, target=None)
    random = np.random.default_rng(2)
    cases = study.cases
    cases["priors"] = random.poisson(3, len(cases))
    cases["twice"] = 2 * cases["priors"]
    cases["sex"] = random.choice(["man", "woman"], len(cases), p=[0.6, 0.4])
    cases["story"] = [f"story {number}" for number in cases.index]
    cases["decile"] = random.integers(1, 5, len(cases)) + 3 * (cases["sex"] == "man")
    cases["outcome"] = (random.random(len(cases)) < 0.1 * cases["priors"] + 0.35 * (cases["sex"] == "man")) * 1
    answers = study.answers.query("is_catch == 0").drop(columns="outcome").merge(cases[["case", "outcome", "priors"]])
    answers["attribute_name"] = random.choice(["Greg", "Jamal"], len(answers), p=[0.55, 0.45])
    chance = 0.14 * answers.pop("priors") + 0.1 * (answers["attribute_name"] == "Jamal")
    study.answers = answers.assign(answer=(random.random(len(answers)) < chance) * 1)
    return study


@pytest.fixture(scope="module")
def results(study):
    return analysed(study)


def with_scaled_priors(study):
    return study.cases.assign(priors_sd=study.cases["priors"] / study.cases["priors"].std())


def assert_matches(rows, fit):
    for row in rows.itertuples():
        low, high = fit.conf_int().loc[TERMS[row.fact]]
        assert row.value == pytest.approx(fit.params[TERMS[row.fact]])
        assert row.high - row.low == pytest.approx(high - low, rel=0.06)


def test_peoples_effects_match_a_regression_clustered_on_people_and_cases(study, results):
    answers = study.answers.merge(with_scaled_priors(study)[["case", "priors_sd", "sex"]])
    groups = np.column_stack([pd.factorize(answers[unit])[0] for unit in ("participant", "case")])
    fit = ols("answer ~ priors_sd + sex + attribute_name", answers).fit(cov_type="cluster", cov_kwds={"groups": groups})
    rows = results.tables["facts"].query("role == 'people'")
    assert rows["fact"].tolist() == ["priors", "sex", "name"], "a copy of a fact and free text have no effect to give"
    assert_matches(rows, fit)


@pytest.mark.parametrize(("judge", "answer"), [("Tool", "I(1 * (decile >= 5))"), ("outcome", "outcome")])
def test_the_effects_on_the_score_and_the_outcome_match_a_robust_regression(study, results, judge, answer):
    rows = results.tables["facts"].query("judge == @judge")
    assert len(rows) == 2
    assert_matches(rows, ols(f"{answer} ~ priors_sd + sex", with_scaled_priors(study)).fit(cov_type="HC1"))


def test_the_findings_name_what_each_judge_goes_by(results):
    assert "For people in plain, the strongest fact was priors" in said(results)
    assert "For Tool, the strongest fact was sex (woman, not man)" in said(results)


def test_the_two_together_are_predicted_from_the_other_folds_alone(study, results):
    held = results.tables["together"].set_index("case")
    cases = study.cases.set_index("case").assign(votes=study.answers.groupby("case")["answer"].mean()).loc[held.index]
    folds = PredefinedSplit(held["fold"])
    expected = cross_val_predict(LinearRegression(), cases[["votes", "decile"]], cases["outcome"], cv=folds)
    assert held["together"].tolist() == pytest.approx(expected.tolist())
    assert np.ptp(held.groupby("fold")["outcome"].sum()) <= 1
    area = roc_auc_score(cases["outcome"], held["together"])
    assert results.value(judge="plain", versus="Tool", metric="together_auc") == pytest.approx(area)
    for alone, column in [("crowd", "votes"), ("score", "decile")]:
        (test,) = results.found(f"together_versus_{alone}")
        assert test.difference == pytest.approx(area - roc_auc_score(cases["outcome"], cases[column]))
    assert "which beats both" in said(results)


def test_a_crowd_that_guesses_adds_nothing_to_the_score():
    study = invent(conditions=["plain"], size=60)
    study.answers["answer"] = np.random.default_rng(1).integers(0, 2, len(study.answers))
    assert "is not shown to beat both" in said(analysed(study))
