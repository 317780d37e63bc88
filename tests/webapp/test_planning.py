"""Power from a study file alone, and effects that `simulate` plants."""

import math

import pytest
from statsmodels.stats.power import TTestPower

import laybench
from analysis.crossed import Variance
from analysis.errors import InputError
from analysis.export.reader import read_export
from analysis.hypotheses.schema import Hypothesis
from analysis.hypotheses.testing import Contrast
from analysis.power.hypotheses import chance_of_finding, sampled_trials
from tests.support.studies import write_study
from webapp import power
from webapp.simulation import planting, trial_run

ARMS = {"condition": ["detailed", "plain"]}
ONE_BLOCK = {"design": {"block_size": 8}, "catch": None}
SCALE = {"name": "trust", "text": "How much?", "type": "scale", "low": 1, "high": 5}
NUMBER = {"answer": "number", "low": -20, "high": 40, "bonus": None}
NUMERIC = {"scores": {"Tool": {"cutoff": None}}}


@pytest.fixture(autouse=True)
def _small_trial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trial_run, "FEWEST_PEOPLE", 120)
    monkeypatch.setattr(power, "PILOT_TRIALS", 0)
    monkeypatch.setattr(planting, "MOST_TRIALS", 0)


def study(folder, hypothesis, trial=None, **changes):
    hypotheses = {"main": {"compare": ARMS, **hypothesis}}
    return write_study(folder, hypotheses=hypotheses, trial={"target": 50, **(trial or {})}, **ONE_BLOCK, **changes)


@pytest.mark.parametrize(("expect", "sides"), [("different", "two-sided"), ("higher", "larger")])
def test_power_is_that_of_a_t_test(expect, sides):
    hypothesis = Hypothesis(measure="answer", compare=ARMS, expect=expect)
    expected = TTestPower().power(0.4, nobs=30, alpha=0.05, alternative=sides)
    assert chance_of_finding(0.4, Variance(1 / 30, 29), hypothesis) == pytest.approx(expected)


def test_a_study_file_of_one_block_is_planned_with_no_pilot(laybench, tmp_path):
    path = study(tmp_path, {"measure": "correct", "expect": "higher"})
    said = " ".join(laybench("power", path, "--difference", 0.1).split())
    assert "With its 100 valid participants, the study has" in said
    assert "SIMULATED" in said
    assert (tmp_path / "results/small-simulated-power/power.csv").is_file()
    assert "Give the true difference for main" in laybench("power", path, ok=False)
    assert "Give --difference 0.1" in laybench("power", path, "--difference", -0.1, ok=False)
    assert "Write 3 points as 0.03" in laybench("power", path, "--difference", 5, ok=False)
    assert 'Did you mean "main"' in laybench("power", path, "--hypothesis", "mian", ok=False)


def test_the_plan_foresees_the_standard_error_of_a_reply_that_is_uniform_on_five_points(tmp_path):
    path = study(tmp_path, {"measure": "survey_trust"}, survey=[SCALE | {"required": True}])
    sizes = laybench.power(path, difference=0.5, per_block=[50, 200]).power.set_index("per_block")
    assert sizes.loc[50, "error"] == pytest.approx(math.sqrt(2 * 2 / 50), rel=0.12)
    assert sizes.loc[200, "error"] == pytest.approx(sizes.loc[50, "error"] / 2, rel=0.02)
    assert sizes.index[sizes["power"] >= 0.8].min() == pytest.approx(127, rel=0.25)  # as for d = 0.354


def test_a_pilots_export_plans_its_hypothesis_too(tmp_path):
    pilot = laybench.simulate(study(tmp_path, {"measure": "seconds"}))
    found = Contrast.of(sampled_trials(read_export(pilot), Hypothesis(measure="seconds", compare=ARMS))).test().error
    planned = laybench.power(pilot, hypothesis="main", difference=1).power.set_index("per_block")
    assert planned.loc[50, "error"] == pytest.approx(found, rel=0.1)  # a negative variance of cases counts as none


@pytest.mark.parametrize(
    ("hypothesis", "difference", "trial", "changes"),
    [
        ({"measure": "correct"}, 0.25, {}, {}),
        ({"measure": "brier"}, -0.12, {"answer": "probability"}, {}),
        ({"measure": "probability", "compare": {"group": ["Red", "Blue"]}, "by": ARMS}, 0.25, {"answer": "both"}, {}),
        ({"measure": "switched_to_advice"}, 0.5, {"advice": "after"}, {}),
        ({"measure": "weight_of_advice"}, 0.3, {**NUMBER, "advice": "after"}, NUMERIC),
        ({"measure": "absolute_error"}, 6, NUMBER, NUMERIC),
        ({"measure": "requested"}, -0.35, {"advice": "on_request"}, {}),
        ({"measure": "seconds", "compare": {"survey_gender": ["Woman", "Man"]}}, 4, {}, {}),
        ({"measure": "survey_trust"}, 1.3, {}, {"survey": [SCALE]}),
        ({"measure": "ask_trust"}, -1, {"ask": [SCALE]}, {}),
    ],
)
def test_a_planted_effect_is_recovered(tmp_path, monkeypatch, hypothesis, difference, trial, changes):
    monkeypatch.setattr(trial_run, "FEWEST_PEOPLE", 60)
    trial = trial | {"target": 25}
    simulated = laybench.simulate(study(tmp_path, hypothesis, trial, **changes), difference=difference)
    declared = Hypothesis(**{"compare": ARMS, **hypothesis})
    test = Contrast.of(sampled_trials(read_export(simulated), declared)).test()
    assert test.p < 0.05
    assert abs(test.difference - difference) < 3 * test.error


def test_an_effect_that_bots_cannot_show_is_refused(tmp_path):
    with pytest.raises(InputError, match="more than bots can show"):
        laybench.simulate(study(tmp_path, {"measure": "correct"}), difference=0.8)
