import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC

from analysis.metrics import auc
from analysis.models import estimators
from analysis.models.learners import LEARNERS
from tests.analysis.models.samples import people

FRAME = people(500).assign(rare=lambda f: 1 * (f["id"] % 40 == 0), drugs=lambda f: 1 * (f["charge"] == "drugs"))
X = FRAME[["age", "priors", "rare", "drugs"]].to_numpy(dtype=float)
Y = FRAME["y"].to_numpy(dtype=float)


@pytest.mark.parametrize("settings", [{"min_samples_leaf": 3}, {"min_samples_leaf": 10, "max_samples": 200}])
def test_the_forest_is_scikit_learns_but_for_ties_between_splits(settings):
    ours = estimators.Forest(random_state=4, **settings).fit(X, Y).predict_proba(X)
    theirs = RandomForestClassifier(random_state=4, **settings).fit(X, Y).predict_proba(X)
    assert np.abs(ours - theirs).mean() < 0.001  # another seed gives over 0.01


@pytest.mark.parametrize("kernel_rows", [10, 6000])
def test_the_svm_is_scikit_learns(monkeypatch, kernel_rows):
    monkeypatch.setattr(estimators, "KERNEL_ROWS", kernel_rows)
    x = X / X.std(axis=0)
    ours = estimators.RadialSvm(C=4).fit(x, Y).decision_function(x)
    assert ours == pytest.approx(SVC(C=4, gamma="auto").fit(x, Y).decision_function(x), abs=0.005)


@pytest.mark.parametrize("name", ["svm", "boosting", "elastic-net"])
def test_a_shortcut_through_a_grid_scores_as_each_setting_alone_does(name):
    learner = LEARNERS[name]
    grid = list(ParameterGrid(dict(learner.grid)))
    for settings, scores in zip(grid, learner.score_grid(X[:350], Y[:350], X[350:], grid), strict=True):
        model = learner.make(seed=1, **settings).fit(X[:350], Y[:350])
        alone = model.decision_function(X[350:]) if name == "svm" else model.predict_proba(X[350:])[:, 1]
        assert auc(score=scores, outcome=Y[350:]) == pytest.approx(auc(score=alone, outcome=Y[350:]))
