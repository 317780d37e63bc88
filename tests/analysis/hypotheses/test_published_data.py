"""The reference figures are from pandas, statsmodels' errors clustered on people and cases, and lme4."""

import pandas as pd
import pytest

import laybench
from analysis.export.reader import read_export
from analysis.hypotheses import mixed
from analysis.hypotheses.schema import parse_hypotheses
from analysis.hypotheses.testing import hypothesis_table, run_hypotheses
from analysis.hypotheses.trials import Trials
from analysis.sample import select_participants
from tests.conftest import missing


def run(folder, **hypotheses):
    export = read_export(folder)
    trials = Trials(export, select_participants(export, seed=2018))
    return run_hypotheses(trials, parse_hypotheses(hypotheses, source="the test"))


def test_fogliato_2021(reference_data):
    names = {"participant": "id", "case": "index", "outcome": "outcome", "condition": "setting", "phase": "survey_part"}
    names |= {"first_answer": "qb_h", "answer": "qb_hr", "advice": "qb_r", "position": "order_question"}
    results = run(
        laybench.import_table(reference_data / "fogliato-2021/predictions.csv", **names),
        anchoring={
            "measure": "agrees_with_advice",
            "compare": {"condition": ["Anchor", "No anchor"]},
            "where": {"phase": 2},
        },
        revision={"measure": "correct", "compare": {"stage": [2, 1]}},
        advice={"measure": "correct", "compare": {"judge": ["people", "advice"]}, "where": {"stage": 2}},
    )
    anchoring, revision, advice = hypothesis_table(results).itertuples()
    assert anchoring.difference == pytest.approx(0.000279, abs=5e-7)
    assert anchoring.se == pytest.approx(0.0186, abs=5e-5)
    assert (revision.first, revision.second, advice.second) == pytest.approx((0.5758, 0.5671, 0.6657), abs=5e-5)


def test_poursabzi_2021_through_the_commands(laybench, reference_data, tmp_path):
    options = "--participant worker_id --case q_id --outcome actual_price --condition condition --scale number "
    options += "--first-answer user_init_pred --answer final_pred --advice model_pred --missing actual_price=none"
    laybench("import", "table", reference_data / "poursabzi-2021/answers.csv", *options.split(), "--out", "export")
    text = '[hypotheses.clear]\nmeasure = "weight_of_advice"\ncompare = { condition = ["C1", "C0"] }\n'
    (tmp_path / "mine.toml").write_text(text)
    assert "Exploratory" in laybench("analyze", "export", "--hypotheses", "mine.toml", "--out", "results")

    found = pd.read_csv("results/hypotheses.csv")
    assert ",".join(found) == "hypothesis,measure,first,second,difference,se,low,high,p,p_holm,people,cases,declared"
    assert found["difference"].item() == pytest.approx(0.056970, abs=5e-7)
    assert found["se"].item() == pytest.approx(0.0164, rel=0.04)  # statsmodels' is a little low with only 12 cases
    measures = pd.read_csv("results/measures.csv")
    weights = measures.query("measure == 'weight_of_advice'").sort_values("condition")["value"]
    assert weights.tolist() == pytest.approx([0.5006, 0.5576, 0.5462, 0.5692, 0.5716], abs=5e-5)
    errors = measures.query("measure == 'absolute_error'").eval("total = value * trials").groupby("judge")
    means = (errors["total"].sum() / errors["trials"].sum()).drop(["crowd", "baseline"]).to_dict()
    assert means == pytest.approx({"first answers": 0.4730, "people": 0.4159, "advice": 0.4034}, abs=5e-5)


def test_showing_race_in_dressel_and_farid_2018(reference_data):
    gap = {"measure": "says_yes", "compare": {"condition": ["race", "no-race"]}, "by": {"group": ["Black", "White"]}}
    (result,) = run(laybench.import_dressel_farid(reference_data / "dressel-farid"), gap=gap)
    assert len(result.trials) == 36_280
    assert result.test.difference == pytest.approx(0.031180, abs=5e-7)
    assert result.test.error == pytest.approx(0.0102, abs=1e-4)
    if not mixed.is_installed():
        missing("GPBoost is not installed.")
    fit = mixed.fit_mixed(result.trials)
    assert (fit["estimate"], fit["se"]) == pytest.approx((0.2291, 0.0573), abs=0.002)  # glmer
