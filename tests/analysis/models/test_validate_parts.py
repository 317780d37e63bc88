"""The statistics of `model validate`, against hmeasure, scikit-learn and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from hmeasure import h_score
from scipy.special import expit, logit
from scipy.stats import chi2
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis.models.splits import bootstrap_weights, fold_masks
from analysis.models.validate.fitting import tune
from analysis.models.validate.measures import h_measure, measure, top_measures, top_places
from analysis.models.validate.selection import bootstrap_p_values, bootstrap_rounds, forward


def draw(seed, rows=400, slopes=(1, -0.6, 0.25, 0.15, 0, 0)):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, len(slopes)))
    chance = expit(x @ slopes - 1)
    return x, (random.random(rows) < chance).astype(float), chance


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("severity", [None, 1.0, 0.2, 5.0])
def test_h_is_that_of_the_hmeasure_package(severity, digits):
    x, y, chance = draw(1)
    for score in (chance.round(digits), expit(x[:, 5]).round(digits)):
        ours = h_measure(score=score, outcome=y, severity=severity or y.mean() / (1 - y.mean()))
        assert ours == pytest.approx(h_score(y, score, severity_ratio=severity), abs=1e-10)


def test_the_other_measures_are_those_of_scikit_learn_and_statsmodels():
    _, y, chance = draw(2)
    chance = chance.round(2).clip(0.01, 0.99)
    found = measure(score=chance, probability=chance, outcome=y, severity=1, top=top_places(chance, 0.1))
    expected = {
        "auc": metrics.roc_auc_score(y, chance),
        "accuracy": metrics.accuracy_score(y, chance > 0.5),
        "rmse": metrics.root_mean_squared_error(y, chance),
        "average_precision": metrics.average_precision_score(y, chance),
        "calibration_slope": sm.Logit(y, sm.add_constant(logit(chance))).fit(disp=False).params[1],
    }
    three = expected["auc"] + expected["accuracy"] + 1 - expected["rmse"]
    expected |= {"sar": three / 3, "sharp": (three + expected["average_precision"] + h_score(y, chance, 1.0)) / 5}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_top_tenth_shares_ties_in_proportion():
    score = np.array([9] + [5] * 4 + [1] * 15)
    outcome = np.array([1, 1, 0, 0, 0] + [1] * 3 + [0] * 12, dtype=float)
    found = top_measures(top=top_places(score, 0.1), outcome=outcome)
    assert [found[f"top_{name}"] for name in ("hits", "hit_rate", "capture_rate", "lift")] == [1.25, 0.625, 0.25, 2.5]
    assert top_measures(top=top_places(np.ones(20), 0.1), outcome=outcome)["top_lift"] == pytest.approx(1)


def test_forward_entry_follows_the_score_tests_of_statsmodels():
    x, y, _ = draw(3)
    expected = {}
    while True:
        fit = sm.GLM(y, np.column_stack([np.ones(len(y)), x[:, list(expected)]]), sm.families.Binomial()).fit()
        p = {j: fit.score_test(exog_extra=x[:, [j]])[1].item() for j in range(6) if j not in expected}
        if min(p.values()) >= 0.1:
            break
        expected[min(p, key=p.get)] = min(p.values())
    entered = forward(np.column_stack([x, 3 * x[:, 0], np.ones(len(y))]), y, enter=0.1)
    assert list(entered) == list(expected)
    assert entered == pytest.approx(expected, rel=1e-4)


def test_bootstrap_p_values_are_those_of_statsmodels():
    x, y, _ = draw(4)
    weights = bootstrap_weights(person=np.arange(400) // 2, samples=12, seed=1)
    fits = [sm.Logit(y.repeat(w), sm.add_constant(x).repeat(w, axis=0)).fit(disp=False) for w in weights]
    assert bootstrap_p_values(x, y, weights) == pytest.approx(np.array([fit.pvalues[1:] for fit in fits]), abs=1e-5)


def test_a_separating_term_is_tested_by_the_likelihood_ratio():
    marked = np.repeat([1.0, 0], [8, 92])
    y = np.repeat([1.0, 0], [30, 70])
    gain = sm.Logit(y[8:], np.ones(92)).fit(disp=False).llf - sm.Logit(y, np.ones(100)).fit(disp=False).llf
    p = bootstrap_p_values(marked[:, None], y, np.array([np.ones(100), 1 - y]))
    assert p[0, 0] == pytest.approx(chi2.sf(2 * gain, 1), rel=1e-4)
    assert np.isnan(p[1, 0])


def test_weak_terms_are_dropped_and_the_rest_bootstrapped_again():
    x, y, _ = draw(5, slopes=(1, -0.8, 0, 0))
    kept, rounds = bootstrap_rounds(x, y, np.arange(400), range(4), samples=100, stay=0.05, keep=0.7, seed=1)
    assert kept == [0, 1]
    assert [list(shares) for shares in rounds] == [[0, 1, 2, 3], [0, 1]]


def test_ridge_tuning_is_that_of_scikit_learn():
    x, y, _ = draw(6)
    found = tune(x, y, np.arange(400), folds=4, seed=1).set_index("penalty")
    assert (found.index[0], found.index[-1]) == (1e-8, 500)
    assert found["auc"][found["chosen"]].item() == found["auc"].max()
    for penalty in (1, 500):
        model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-10))
        held = fold_masks(strata=y, person=np.arange(400), folds=4, seed=1)
        aucs = [metrics.roc_auc_score(y[m], model.fit(x[~m], y[~m]).decision_function(x[m])) for m in held]
        assert found["auc"][penalty] == pytest.approx(np.mean(aucs))


def test_a_lone_predictor_is_not_shrunk_merely_because_every_ridge_ranks_alike():
    x, y, _ = draw(7)
    assert tune(x[:, :1], y, np.arange(400), folds=10, seed=1).query("chosen")["penalty"].item() <= 10


def test_rows_that_two_terms_settle_between_them_change_no_other_test():
    x, y, _ = draw(8, slopes=(1, 0.2))
    wide = np.arange(400) < 120
    narrow = np.arange(400) < 100
    y[wide & ~narrow] = 0
    x[200, 0] = 40
    y[200] = 1  # extreme, but not separated
    weights = bootstrap_weights(person=np.arange(400), samples=10, seed=1)
    rest = narrow | ~wide
    found = bootstrap_p_values(np.column_stack([x, wide, narrow]), y, weights)
    for p, w in zip(found, weights, strict=True):
        design = sm.add_constant(np.column_stack([x, narrow]))
        limit, without = (sm.Logit(y.repeat(n), design.repeat(n, axis=0)).fit(disp=False) for n in (w * rest, w))
        assert p[:3] == pytest.approx([*limit.pvalues[1:3], chi2.sf(2 * (limit.llf - without.llf), 1)], abs=1e-5)


def test_entry_stops_before_noise_separates_the_outcomes():
    x = np.random.default_rng(0).normal(size=(120, 80))
    y = np.repeat([1.0, 0], [12, 108])
    assert len(forward(x, y, enter=0.1)) == 3


def test_a_sample_that_is_separated_by_a_hair_does_not_stop_the_bootstrap():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 9))
    y = (x[:, :6].sum(axis=1) + 0.3 * random.normal(size=200) > 0).astype(float)
    entered = list(forward(x, y, enter=0.1))
    kept, _ = bootstrap_rounds(x, y, np.arange(200), entered, samples=200, stay=0.05, keep=0.7, seed=1)
    assert sorted(kept) == [0, 1, 2, 3, 4, 5]
