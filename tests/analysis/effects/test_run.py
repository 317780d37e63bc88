import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from analysis.effects.conditional import conditional_effects
from analysis.effects.run import Predictions, estimate_effects
from analysis.errors import InputError
from tests.analysis.effects.worlds import LINEAR, nsw, sample_of, world


@pytest.fixture
def run(tmp_path):
    def run(frame, *, folds=None, predictions=None, **choices):
        sample = sample_of(frame, tmp_path, **LINEAR | choices)
        return estimate_effects(sample, folds=folds, predictions=predictions, jobs=1)

    return run


def aipw(results, group="all", outcome="y"):
    return results.effects.set_index(["outcome", "group", "method"]).loc[(outcome, group, "aipw")]


def test_the_nsw_interval_holds_the_experiments_effect(run):
    results = run(nsw(), treatment="treat", outcomes=["re78"])
    assert round(results.effects["value"][0]) == 1794
    assert 0 < aipw(results, outcome="re78")["low"] < 1794 < aipw(results, outcome="re78")["high"]


def test_cps_controls_support_the_effect_on_the_treated_but_not_the_average(run):
    found = aipw(run(nsw("cps"), treatment="treat", outcomes=["re78"], estimand="att"), outcome="re78")
    assert found["low"] < 1269 < 1794 < found["high"] < 3000
    with pytest.raises(InputError, match=r"(?s)overlap is too poor.*re75.*estimand=.att"):
        run(nsw("cps"), treatment="treat", outcomes=["re78"])


def test_a_flexible_model_is_chosen_where_a_line_misses_the_confounding(run):
    random, frame = np.random.default_rng(1), world(1500)
    frame["t"] = (random.random(1500) < np.where(frame["x"].abs() > 0.7, 0.8, 0.2)) * 1
    frame["y"] = (frame["t"] + 3 * (frame["x"].abs() > 0.7) + random.normal(size=1500)).round(4)
    results = run(frame, propensity_model="best", outcome_model="best", folds=np.arange(1500) % 2)
    assert results.parts["all"].propensity_fit.chosen.learner != "logistic"
    assert aipw(results)["low"] < 1 < aipw(results)["high"] < 1.4 < aipw(run(frame))["low"]


def test_a_wide_table_gives_the_effect_whatever_a_columns_origin(run):
    noise = pd.DataFrame(np.random.default_rng(2).integers(3, size=(1200, 45))).add_prefix("n")
    frame = world(pull=0.5).join(noise)
    found = aipw(run(frame))
    assert found["low"] < 2.5 < found["high"]
    assert aipw(run(frame.assign(x=frame["x"] + 1e8)))["value"] == pytest.approx(found["value"], abs=1e-3)


def test_a_fold_is_predicted_without_its_own_outcomes(run):
    frame, folds = world(), np.arange(1200) % 4
    changed = frame.assign(y=frame["y"] + 0.01 * (folds == 3))
    first, second = (run(each, folds=folds).parts["all"].scored["y"].if_treated for each in (frame, changed))
    assert ((first == second) == (folds == 3)).all()


def test_a_persons_rows_share_a_fold(run):
    frame = world(300)
    doubled = frame.loc[frame.index.repeat(2)].reset_index(names="who")
    propensity = run(doubled, columns={"id": "who"}).parts["all"].propensity
    assert propensity[::2] == pytest.approx(propensity[1::2])
    with pytest.raises(InputError, match="one person has rows in several folds"):
        run(doubled, columns={"id": "who"}, folds=np.arange(600) % 2)


def test_a_callers_predictions_are_used_as_given(run):
    frame = world(pull=0.5)
    frame.loc[0, "y"] = np.nan
    e, m, t, y = expit(0.5 * frame["x"]), 3 * frame["x"], frame["t"], frame["y"]
    results = run(frame, predictions=Predictions(propensity=e, if_untreated={"y": m}, if_treated={"Y": m + 2}))
    assert aipw(results)["value"] == pytest.approx((2 + t * (y - m - 2) / e - (1 - t) * (y - m) / (1 - e)).mean())
    with pytest.raises(InputError, match="each of the 1,200 rows"):
        run(frame, predictions=Predictions(propensity=e[1:]))


def test_by_gives_wholly_separate_models_and_skips_a_tiny_group(run):
    men, women = world(seed=1), world(600, seed=2, pull=-1)
    frame = pd.concat([men.assign(sex="m"), women.assign(sex="f"), world(12).assign(sex="x")])
    results = run(frame, by="sex")
    assert aipw(results, "f")["value"] == pytest.approx(aipw(run(women))["value"])
    assert np.isnan(aipw(results, "x")["value"]) and "it takes 10 people" in aipw(results, "x")["withheld"]
    assert aipw(results)["left_out"] >= 12 and aipw(results)["low"] < 2.5 < aipw(results)["high"]


def test_no_two_groups_share_a_name(run):
    frame = world().assign(site=np.resize(["all", "low", "risk=low"], 1200), risk=np.resize(["all", "low"], 1200))
    effects = run(frame, by="site", within="risk").effects
    assert effects["group"].nunique() == 12 and not effects.duplicated(["outcome", "group", "method"]).any()
    assert {"all", "all (site)", "low", "risk=low", "risk=all", "low & risk=low"} < set(effects["group"])


def test_a_score_is_cut_into_thirds_and_adjusted_for(run):
    results = run(world(3000), within="x", columns={"predictors": ["z"]})
    lowest, _, highest = results.sample.levels
    assert [aipw(results, level)["value"] for level in (lowest, highest)] == pytest.approx([2, 3], abs=0.25)


def test_an_outcome_with_gaps_gets_the_propensity_of_its_own_rows(run):
    frame = world(3000, pull=0.5)
    frame["late"] = frame["y"].mask((frame["t"] == 1) & (frame["z"] > 0) & (frame.index % 4 > 0))
    found = run(frame, outcomes=["y", "late"]).effects.set_index(["outcome", "method"])["value"]
    assert found["late", "ipw"] == pytest.approx(found["y", "ipw"], abs=0.2)


@pytest.mark.parametrize(
    ("spelling", "start"),
    [("%Y", "2015"), ("%Y-%m-%d 09:30", "2015"), ("%d/%m/%Y", "2015-01-01"), ("%b %d, %Y", "2015")],
)
def test_a_split_in_time_estimates_on_later_rows_from_other_people(run, spelling, start):
    dates = pd.date_range("2015-01-01", periods=1200) - pd.Timedelta(days=700)
    frame = world().assign(day=dates.strftime(spelling), who=np.arange(1200) % 1150)
    results = run(frame, date="day", test_from=start, columns={"id": "who"})
    assert results.effects.loc[0, ["treated", "untreated"]].sum() == 500
    assert len(results.sample.cases) == 1150 and list(results.sample.cases.predictors) == ["x", "z"]


def test_dates_that_could_be_read_two_ways_are_refused(run):
    with pytest.raises(InputError, match="is ambiguous"):
        run(world().assign(day=np.resize(["01/09/2015", "09/01/2015"], 1200)), date="day", test_from="2015-06-01")


def test_the_causal_forest_finds_where_the_effect_changes(run):
    found = conditional_effects(run(world(2000, pull=0.5)), vary=["x", "z"], jobs=1)
    along = found[found["predictor"] == "x"]
    assert along["value"].iloc[[1, -2]].tolist() == pytest.approx([2, 3], abs=0.4)
    assert np.ptp(found.loc[found["predictor"] == "z", "value"]) < np.ptp(along["value"])
    assert ((found["low"] < found["value"]) & (found["value"] < found["high"])).all()
