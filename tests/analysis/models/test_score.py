import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from analysis.errors import InputError
from analysis.models.encoding import Encoding
from analysis.models.learners import LEARNERS
from analysis.models.saved import LinearModel
from analysis.models.score.predictions import final_model, out_of_fold
from analysis.models.training import Rows, Tuning, train
from laybench import model_score
from tests.analysis.models.samples import as_cases, people


def test_a_saved_model_scores_new_cases_as_statsmodels_does(laybench):
    frame = people()
    new = people(30, seed=1).drop(columns="y")
    frame.to_csv("cases.csv", index=False)
    new.assign(charge=new["charge"].str.upper()).to_csv("new.csv", index=False, sep=";", decimal=",")
    laybench("model", "score", "cases.csv", "--outcome", "y", "--predictors", "age,noise,charge")
    laybench("model", "score", "new.csv", "--model", "results/score/model.json", "--column", "p")
    scored = pd.read_csv("results/applied/scored.csv")
    assert scored["p"].to_numpy() == pytest.approx(
        smf.logit("y ~ age + noise + charge", frame).fit(disp=0).predict(new)
    )
    assert scored["noise"].tolist() == new["noise"].tolist()
    assert pd.read_csv("results/score/scored.csv").drop(columns="risk").equals(frame)

    def refusal(frame, *options):
        frame.to_csv("bad.csv", index=False)
        return laybench("model", "score", "bad.csv", "--model", "results/score/model.json", *options, ok=False)

    assert "holds model.json" in refusal(new, "--out", "results/score")
    assert 'has no column "age"' in refusal(new.drop(columns="age"))
    assert "is new to the model" in refusal(new.assign(charge=new["charge"].str[0]))
    assert "a name that is free" in refusal(new, "--column", "Age")


@pytest.mark.parametrize("name", ["logistic", "svm", "knn"])
def test_out_of_fold_scores_are_probabilities_that_never_saw_the_person(name):
    """Everyone appears three times, and the outcome is a coin toss, so a model that had seen them would do well."""
    frame = people(300).assign(y=np.random.default_rng(2).integers(0, 2, 300))
    frame = pd.concat([frame] * 3, ignore_index=True)
    frame.loc[:99, "y"] = np.nan
    chances = out_of_fold(as_cases(frame, id="id"), LEARNERS[name], folds=3, seed=1, jobs=1).probability.to_numpy()
    assert ((chances >= 0) & (chances <= 1)).all()
    assert chances[:300] == pytest.approx(chances[600:])
    assert 0.4 < roc_auc_score(frame["y"][600:], chances[600:]) < 0.6


def test_the_number_of_cores_changes_nothing():
    cases = as_cases(people(150))
    one, two = (out_of_fold(cases, LEARNERS["elastic-net"], folds=2, seed=1, jobs=jobs) for jobs in (1, 2))
    assert one.probability.equals(two.probability)


@pytest.mark.parametrize("name", ["lda", "elastic-net"])
def test_a_saved_model_is_the_learner_in_the_predictors_own_units(name):
    cases = as_cases(people())
    matrix = Encoding.fit(cases.predictors).transform(cases.predictors)
    fitted, _ = train(LEARNERS[name], Rows(matrix, cases.outcome, cases.person), Tuning(), seed=1)
    model, _ = final_model(cases, LEARNERS[name], seed=1)
    assert model.probabilities(cases.table) == pytest.approx(fitted.predict_proba(matrix)[:, 1])


def test_separation_and_collinearity_are_named():
    frame = people().assign(months=lambda f: f["age"] * 12, flag=lambda f: f["y"] * (f["id"] < 20))
    _, (collinear, separated) = final_model(as_cases(frame), LEARNERS["logistic"], seed=1)
    assert "repeat other terms: months" in collinear
    assert "0 or 1: flag" in separated


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "version"), ({"intercept": "NaN"}, "intercept"), ({"predictors": {}}, "does not suit")],
)
def test_a_damaged_model_is_refused(tmp_path, change, message):
    model, _ = final_model(as_cases(people()), LEARNERS["logistic"], seed=1)
    (tmp_path / "model.json").write_text(json.dumps(model.model_dump() | change))
    with pytest.raises(InputError, match=message):
        LinearModel.read(tmp_path / "model.json")


def test_a_saved_models_contributions_are_statsmodels_terms_less_the_typical_case(tmp_path):
    frame = people()
    model_score(frame, outcome="y", predictors="age,charge", out=tmp_path / "fitted")
    scored = model_score(
        frame[frame["charge"] == "drugs"][:1], model=tmp_path / "fitted", contributions=True
    ).scored.iloc[0]
    slopes = smf.logit("y ~ age + C(charge, Treatment('theft'))", frame).fit(disp=0).params
    age = frame.query("charge == 'drugs'")["age"].iloc[0]
    assert scored["risk_from_age"] == pytest.approx(slopes["age"] * (age - frame["age"].median()))
    assert scored["risk_from_charge"] == pytest.approx(slopes.filter(like="T.drugs").item())


@pytest.mark.parametrize("learner", ["logistic", "lda", "elastic-net"])
def test_out_of_fold_contributions_add_up_to_the_score(learner):
    frame = people().assign(age=lambda f: f["age"].mask(f["id"] % 9 == 0))
    options = {"predictors": "age,priors,charge", "column": "p", "folds": 2, "jobs": 1}
    scored = model_score(frame, outcome="y", learner=learner, contributions=True, **options).scored
    parts = scored.filter(regex="^p_")
    assert list(parts) == ["p_typical", "p_from_age", "p_from_priors", "p_from_charge"]
    assert expit(parts.sum(axis="columns")).tolist() == pytest.approx(scored["p"].tolist())


def test_contributions_need_a_linear_learner_and_free_names():
    with pytest.raises(InputError, match="needs a linear learner"):
        model_score(people(), outcome="y", learner="forest", contributions=True)
    with pytest.raises(InputError, match='new column named "risk_from_age"'):
        model_score(people().assign(risk_from_age=1), outcome="y", contributions=True)
