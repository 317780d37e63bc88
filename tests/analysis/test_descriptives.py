import pytest

import laybench
from analysis.export.format import Condition
from tests.analysis.exports import analysed
from tests.analysis.hypotheses.studies import design


@pytest.fixture(scope="module")
def described():
    study, trials = design()
    return analysed(study), trials[trials["condition"] == "told"]


@pytest.mark.parametrize(
    ("phase", "judge", "measure", "value"),
    [
        ("risk", "people", "correct", "answer == outcome"),
        ("risk", "Tool", "brier", "(risk - outcome) ** 2"),
        ("prices", "people", "absolute_error", "abs(answer - outcome)"),
        ("prices", "first answers", "absolute_error", "abs(first - outcome)"),
        ("prices", "Model", "absolute_error", "abs(advice - outcome)"),
        ("breeds", "people", "correct", "answer == outcome"),
        ("views", "people", "answer", "answer"),
        ("views", "people", "ask_sure", "ask_sure"),
    ],
)
def test_each_type_of_answer_is_described_by_arm_and_phase(described, phase, judge, measure, value):
    results, trials = described
    rows = results.tables["measures"]
    row = rows.query("condition == 'told' and phase == @phase and judge == @judge and measure == @measure").iloc[0]
    assert row["value"] == pytest.approx(trials[trials["phase"] == phase].infer_objects().eval(value).mean())
    assert row["low"] < row["value"] < row["high"]
    assert row[["trials", "people", "cases"]].tolist() == [12 * 14, 12, 14]


def test_each_option_has_its_share(described):
    results, trials = described
    shares = results.tables["measures"].query("condition == 'told' and measure == 'chose'").set_index("option")["value"]
    expected = trials.query("phase == 'breeds'")["answer"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx(expected.to_dict())


def test_opinions_are_not_graded_and_practice_is_left_out(described):
    results, trials = described
    measures = results.tables["measures"].groupby("phase")["measure"].agg(set)
    assert measures["views"] == {"answer", "seconds", "ask_sure"}
    assert "practice" not in measures
    risk = trials[trials["phase"] == "risk"]
    found = results.value(judge="told", metric="individual_mean_accuracy")
    assert found == pytest.approx((risk["answer"] == risk["outcome"]).mean())


def test_a_case_met_in_two_phases_gets_only_the_later_vote():
    study, trials = design(["practice", "risk"])
    arm = study.settings.conditions["told"]
    arm = Condition(phases={"practice": arm.phases["risk"], "risk": arm.phases["risk"]})
    crowd = analysed(study.set(conditions={"plain": arm, "told": arm})).crowds[1]
    votes = trials.query("phase == 'risk' and condition == 'told'").groupby("case")["answer"].mean()
    assert crowd.cases["score"].to_dict() == pytest.approx(votes.to_dict())


@pytest.mark.parametrize("phase", ["prices", "breeds", "views"])
def test_a_study_with_no_yes_or_no_gets_a_report_with_no_crowd(tmp_path, phase):
    result = laybench.analyze(design([phase])[0].write(tmp_path / "export"), out=tmp_path / "results")
    page = (tmp_path / "results/report.html").read_text()
    assert f"Answers in the phase {phase}" in page
    assert "Crowds" not in page
    assert result.estimates.query("metric == 'accuracy'").empty
