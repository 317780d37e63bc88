from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis.errors import InputError
from analysis.models import estimators
from analysis.models.columns import Columns
from analysis.models.compare.features import load_sets
from analysis.models.compare.run import Protocol, compare
from analysis.models.compare.summary import corrected_t_test, mean_curve, split_aucs
from analysis.models.results import ROC_GRID
from analysis.models.splits import held_out
from analysis.models.subsets import search_subsets
from analysis.models.training import Tuning
from tests.analysis.models.samples import as_cases, as_table, people

COLUMNS = Columns(outcomes=["y"], group="race", baseline="old_score")
EVERY_STEP = Protocol(splits=1, tuning=Tuning(folds=2, smote=True))


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(estimators, "TREES", 15)


def test_logistic_aucs_and_curves_match_scikit_learn():
    frame = people()
    found = compare(*load_sets(as_table(frame), COLUMNS), Protocol(learners=["logistic"], splits=3))
    x = pd.get_dummies(frame[["age", "priors", "noise", "charge"]], drop_first=True)
    y = frame["y"]
    for mask, (ours, baseline) in zip(found.tested, split_aucs(found).to_numpy(), strict=True):
        model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(x[~mask], y[~mask])
        assert ours == pytest.approx(roc_auc_score(y[mask], model.decision_function(x[mask])))
        assert baseline == pytest.approx(roc_auc_score(y[mask], frame["old_score"][mask]))
    area = np.trapezoid(mean_curve(found.models[0]), ROC_GRID)
    assert area == pytest.approx(split_aucs(found)["logistic"].mean(), abs=0.005)


def test_with_a_shuffled_outcome_every_pipeline_scores_chance():
    random = np.random.default_rng(5)
    frame = people(1000)
    noise = {f"n{index}": random.normal(size=1000).round(4) for index in range(20)}
    frame = frame.assign(**noise, y=random.permutation(frame["y"] * (frame["age"] < 50)))
    cases, sets = load_sets(as_table(frame), COLUMNS, select=True)
    aucs = split_aucs(compare(cases, sets[1:], replace(EVERY_STEP, splits=2), jobs=1)).mean()
    assert len(aucs) == 8
    assert aucs.between(0.41, 0.59).all()


def test_no_learner_or_step_sees_a_test_row():
    cases, sets = load_sets(
        as_table(people(500).assign(age=lambda f: f["age"].mask(f["id"] % 7 == 0))), COLUMNS, select=True
    )
    before = compare(cases, sets[1:], EVERY_STEP, jobs=1)
    kept, spoilt = np.array_split(np.flatnonzero(before.tested[0]), 2)
    predictors = cases.predictors.copy()
    predictors.loc[spoilt, ["age", "priors", "noise"]] = 1e4
    after = compare(replace(cases, predictors=predictors), sets[1:], EVERY_STEP, jobs=1)
    for first, second in zip(before.models, after.models, strict=True):
        unspoilt = first.cases["row"].isin(kept)
        assert first.cases["score"][unspoilt].tolist() == pytest.approx(second.cases["score"][unspoilt].tolist())
    assert split_aucs(before).iloc[0].min() > 0.6


def test_selection_keeps_the_signal_and_only_one_of_two_twins():
    frame = people(1500).assign(months=lambda f: f["age"] * 12 + f["id"] % 12)
    cases, sets = load_sets(as_table(frame), COLUMNS, select=True)
    selected = compare(cases, sets, Protocol(learners=["lda"], splits=4)).selected["predictor"].value_counts()
    assert selected["priors"] == selected.get("age", 0) + selected.get("months", 0) == 4
    assert selected.get("noise", 0) < 4


def test_the_papers_four_feature_sets():
    _, sets = load_sets(as_table(people()), COLUMNS, demographics=["age,race"], select=True)
    assert [each.name for each in sets] == ["all", "all + demographics", "selected", "selected + demographics"]
    assert (sets[3].candidates, sets[3].fixed) == (("priors", "noise", "charge"), ("age", "race"))


def test_overlapping_splits_are_not_tested_as_independent():
    differences = np.random.default_rng(0).normal(0.01, 0.02, 100)
    expected = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 100 / 4)
    assert corrected_t_test(differences, test_share=0.2).statistic == pytest.approx(expected)


def test_the_subset_search_matches_scikit_learn_and_has_a_limit():
    cases = as_cases(people(), predictors=["age,priors,noise"])
    tested = held_out(strata=cases.outcome, person=cases.person, splits=10, seed=1)
    found = search_subsets(cases.predictors, cases.outcome, tested).set_index("predictors")
    x = cases.predictors[["age", "priors"]]
    y = cases.outcome
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    accuracy = np.mean([model.fit(x[~mask], y[~mask]).score(x[mask], y[mask]) for mask in tested])
    assert (len(found), found.index[-1]) == (7, "noise")
    assert found.loc["age + priors", "accuracy"] == pytest.approx(accuracy)
    with pytest.raises(InputError, match="up to 12 predictors"):
        search_subsets(pd.DataFrame(np.zeros((400, 13))), y, tested)


def test_the_command_joins_outcomes_and_writes_the_results_folder(laybench, tmp_path):
    frame = people()
    frame.drop(columns="y").to_csv("cases.csv", index=False, sep=";", decimal=",")
    frame[["id", "y"]][1:].to_csv("later.csv", index=False)
    options = "--id id --outcome y --join later.csv --group race --baseline old_score --learners logistic,lda"
    output = laybench(
        "model", "compare", "cases.csv", *options.split(), "--set", "two=age,priors", "--set", "none=noise"
    )
    assert "In cases.csv but not in later.csv: 1 id (1)." in output
    folder = tmp_path / "results" / "compare"
    found = pd.read_csv(folder / "estimates.csv").set_index(["judge", "group", "metric", "method"])["value"]
    assert found["lda (two)", "all", "auc", "splits"] > 0.7 > found["lda (none)", "all", "auc", "splits"]
    assert 0 < found["old_score", "Black", "false_positive_rate", "splits"] < 1
    assert set(pd.read_csv(folder / "tests.csv")["versus"]) == {"old_score"}
    assert (folder / "figures" / "roc.png").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outcome age", "is not yes or no"),
        ("--outcome y --learners logistc", 'Did you mean "logistic"?'),
        ("--outcome y --time age", "--time and --horizon go together"),
        ("--outcome y --set age", "needs a name of its own"),
        ("--outcome y --predictors y", "gives away the outcome"),
        ("--outcome y --join cases.csv", "--join needs --id"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(laybench, tmp_path, options, message):
    people().to_csv("cases.csv", index=False)
    assert message in laybench("model", "compare", "cases.csv", *options.split(), "--out", "out", ok=False)
    assert not (tmp_path / "out").exists()
