import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from analysis.effects.estimators import average_effects
from analysis.errors import InputError
from tests.analysis.effects.worlds import PerArm, econml_effect, world


def effects(frame, *, pull=0.6, **changes):
    given = {"outcome": frame["y"], "treated": frame["t"], "propensity": expit(pull * frame["x"])}
    given |= {"if_untreated": 3 * frame["x"], "if_treated": 3 * frame["x"] + 2}
    return average_effects(**given | changes).set_index("method")


def test_aipw_and_its_error_are_econmls_on_the_same_folds():
    frame, folds = world(pull=0.6), np.arange(1200) % 3
    x, t, y = frame[["x", "z"]].to_numpy(), frame["t"].to_numpy(), frame["y"].to_numpy()
    propensity = cross_val_predict(LogisticRegression(), x, t, cv=PredefinedSplit(folds), method="predict_proba")[:, 1]
    arms = np.empty((2, 1200))
    for test in folds == np.arange(3)[:, None]:
        model = PerArm(LinearRegression()).fit(np.column_stack([x, t])[~test], y[~test])
        arms[:, test] = [each.predict(x[test]) for each in model.models_]
    found = effects(frame, propensity=propensity, if_untreated=arms[0], if_treated=arms[1]).loc["aipw"]
    value, error = econml_effect(x, t, y, folds, propensity=LogisticRegression(), regression=LinearRegression())
    assert (found["value"], found["error"]) == pytest.approx((value, error), rel=1e-6)


@pytest.mark.parametrize(("method", "estimand"), [("naive", "ate"), ("ipw", "ate"), ("ipw", "att")])
def test_weighted_differences_are_statsmodels_clustered_regression(method, estimand):
    frame, person = world(pull=0.6), np.arange(1200) // 4
    e, t = expit(0.6 * frame["x"]), frame["t"]
    weight = 1 if method == "naive" else (t / e + (1 - t) / (1 - e)) * (e if estimand == "att" else 1)
    fit = sm.WLS(frame["y"], sm.add_constant(t), weight).fit(cov_type="cluster", cov_kwds={"groups": person})
    found = effects(frame, person=person, estimand=estimand).loc[method]
    assert found["value"] == pytest.approx(fit.params["t"])
    assert found["error"] == pytest.approx(fit.bse["t"], rel=1e-3)


def test_strata_is_the_mean_of_four_buckets_differences():
    frame = world(pull=0.6)
    means = frame.groupby([pd.qcut(frame["x"], 4), "t"])["y"].mean().unstack()
    assert effects(frame).loc["strata", "value"] == pytest.approx((means[1] - means[0]).mean())


def test_the_effect_on_the_treated_follows_its_formula():
    frame = world(pull=0.6)
    t, residual, odds = frame["t"], frame["y"] - 3 * frame["x"], np.exp(0.6 * frame["x"])
    expected = (t * residual - (1 - t) * odds * residual).sum() / t.sum()
    assert effects(frame, estimand="att").loc["aipw", "value"] == pytest.approx(expected)


@pytest.mark.parametrize("estimand", ["ate", "att"])
def test_aipw_is_right_unless_both_models_are_wrong(estimand):
    frame = world(40_000, pull=0.6)
    effect, flat = 2 + (frame["x"] > 0), np.full(len(frame), 0.5)
    truth = effect[(frame["t"] == 1) | (estimand == "ate")].mean()

    def miss(**changes):
        given = {"if_treated": 3 * frame["x"] + effect, "estimand": estimand} | changes
        return abs(effects(frame, **given).loc["aipw", "value"] - truth)

    assert miss(propensity=flat) < 0.05
    assert miss(if_untreated=flat, if_treated=flat) < 0.1
    assert miss(propensity=flat, if_untreated=flat, if_treated=flat) > 1


def test_repeating_each_persons_row_does_not_narrow_the_interval():
    frame = world(400, pull=0.6)
    repeated = frame.loc[frame.index.repeat(5)]
    once, often = effects(frame).loc["aipw"], effects(repeated, person=repeated.index).loc["aipw"]
    assert often[["value", "low", "high"]].tolist() == pytest.approx(once[["value", "low", "high"]].tolist())


def test_one_huge_weight_is_left_out_and_counted():
    frame = world(pull=0.6)
    propensity, odd = expit(0.6 * frame["x"]), frame["t"].idxmax()
    propensity[odd], frame.loc[odd, "y"] = 1e-6, 1000
    found = effects(frame, propensity=propensity)
    assert found["left_out"].tolist() == [0, 1, 1, 1]
    assert found.loc["aipw", "value"] == pytest.approx(2.5, abs=0.3)


def test_people_whom_a_rule_bars_are_left_out_though_the_model_gives_them_a_chance():
    frame = world(pull=0.6)
    frame.loc[barred := frame["x"] < -1.3, "t"] = 0
    assert barred.sum() <= effects(frame).loc["aipw", "left_out"] < barred.sum() + 15


def test_a_treatment_that_is_rare_for_everyone_has_overlap():
    frame = world(10_000).assign(t=np.arange(10_000) % 200 == 0)
    assert effects(frame, propensity=np.full(10_000, 0.005))["left_out"].sum() == 0


def test_no_number_rests_on_a_few_people():
    frame = world(pull=0.6)
    person = np.where((frame["t"] == 1) & (frame.index > 100), -1, frame.index)
    with pytest.raises(InputError, match="a few huge weights"):
        effects(frame, person=person)


def test_the_e_value_follows_the_risk_ratio():
    treated, row = np.repeat([1, 0], 500), np.arange(1000) % 500
    outcome, half = row < np.where(treated, 200, 100), np.full(1000, 0.5)
    given = {"propensity": half, "if_untreated": 0.4 * half, "if_treated": 0.8 * half}
    found = average_effects(outcome=outcome, treated=treated, **given).iloc[-1]
    low = sm.stats.Table2x2([[200, 300], [100, 400]]).riskratio_confint()[0]
    assert (found["risk_ratio"], found["e_value"]) == pytest.approx((2, 2 + 2**0.5))
    assert found["e_value_interval"] == pytest.approx(low + (low * (low - 1)) ** 0.5, rel=2e-3)


def test_an_arm_without_events_still_has_doubt():
    treated, half = np.repeat([1, 0], [20, 2000]), np.full(2020, 0.02)
    outcome = (np.arange(2020) % 50 == 49) * 1
    given = {"propensity": half / 2, "if_untreated": half, "if_treated": 0 * half}
    assert (average_effects(outcome=outcome, treated=treated, **given).dropna(subset="value")["high"] > 0.1).all()


@pytest.mark.parametrize("change", [{"propensity": [0.5]}, {"treated": np.full(1200, 2)}, {"estimand": "atc"}])
def test_bad_arguments_are_refused(change):
    with pytest.raises(InputError):
        effects(world(), **change)
