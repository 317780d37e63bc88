import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from analysis.crowds import analyze
from analysis.errors import InputError
from analysis.inference import equivalence, t_test
from analysis.power import plan
from analysis.power.studies import Blocks, Studies, draw_studies, measure
from tests.analysis.exports import invent
from tests.analysis.pilots import as_export, draw, gaps


@pytest.fixture(scope="module")
def pilot():
    return as_export(*draw(np.random.default_rng(1), blocks=20, people=8))


@pytest.fixture(scope="module")
def planned(pilot):
    return plan(pilot, difference=0.03, blocks=[10, 20], per_block=[4, 16]).table


def test_with_no_true_difference_about_one_study_in_twenty_rejects(planned):
    assert planned["false_rate"].between(0.04, 0.065).all()


def test_at_the_margin_about_one_study_in_twenty_shows_equivalence(pilot):
    table = plan(pilot, difference=0.05, margin=0.05, blocks=[30], per_block=[4]).table
    assert table["power"].between(0.04, 0.065).all()


@pytest.mark.parametrize("people", [4, 16])
def test_the_plan_foresees_the_error_of_new_studies_with_smaller_and_larger_crowds(planned, people):
    fresh = gaps(*draw(np.random.default_rng(2), blocks=2000, people=people))
    for row in planned.query("blocks == 20 and per_block == @people").itertuples():
        assert row.error == pytest.approx(fresh[row.versus, row.unit].mean(axis=1).std() / np.sqrt(20), rel=0.15)


def test_power_over_blocks_is_that_of_the_noncentral_t(planned):
    for row in planned.query("over == 'blocks'").itertuples():
        effect = 0.03 / (row.error * np.sqrt(row.blocks))
        assert row.power == pytest.approx(TTestPower().power(effect, row.blocks, 0.05), abs=0.02)


@pytest.mark.parametrize("df", [4, np.inf])
def test_each_run_is_decided_as_the_report_decides(df):
    random = np.random.default_rng(3)
    studies = Studies(noise=random.normal(0, 0.02, 200), error=random.uniform(0.005, 0.03, 200), df=df)
    runs = list(zip(studies.noise + 0.01, studies.error, strict=True))
    assert studies.rejected(difference=0.01).tolist() == [t_test(d, error=e, df=df).p < 0.05 for d, e in runs]
    assert studies.rejected(difference=0.01, margin=0.05).tolist() == [
        equivalence(d, error=e, df=df, margin=0.05).p < 0.05 for d, e in runs
    ]


def test_a_simulated_study_is_measured_as_the_report_measures_it(planned):
    study = draw(np.random.default_rng(6), blocks=6, people=4)
    reported = analyze(as_export(*study), margin=0.05, resamples=100).tests.query("judge == 'plain'").set_index("test")
    tests = {
        ("Tool", "crowd"): "equivalence",
        ("Tool", "individuals"): "individuals_versus_algorithm",
        ("told", "crowd"): "between_conditions",
        ("told", "individuals"): "individuals_between_conditions",
    }
    overs = planned.groupby(["versus", "unit"])["over"].first()
    for key, gap in gaps(*study).items():
        estimate, error, df = measure(
            Blocks(means=gap.mean(axis=1), squares=(gap**2).mean(axis=1), size=50), overs[key]
        )
        aim = {"margin": 0.05} if tests[key] == "equivalence" else {}
        ours = (equivalence if aim else t_test)(estimate, error=error, df=df, **aim)
        assert ours.difference == pytest.approx(reported.loc[tests[key], "difference"])
        if key[1] == "crowd":  # the report tests individuals over people and cases, which blocks only approximate
            assert [ours.p, ours.df] == pytest.approx(reported.loc[tests[key], ["p", "df"]].tolist())


def test_the_error_over_cases_is_the_bootstraps():
    random = np.random.default_rng(4)
    cases = random.choice([-1.0, 0, 0, 0, 1], (1, 50))
    pool = Blocks(means=cases.mean(axis=1), squares=(cases**2).mean(axis=1), size=50)
    expected = stats.bootstrap([np.tile(cases[0], 6)], np.mean, n_resamples=5000, method="basic", rng=random)
    studies = draw_studies(pool, blocks=6, runs=1, over="cases", random=random)
    assert studies.error[0] == pytest.approx(expected.standard_error, rel=0.03)


def test_a_design_has_the_same_power_in_any_table(pilot, planned):
    alone = plan(pilot, difference=0.03, blocks=[20], per_block=[4], comparisons=[("plain", "Tool")]).table
    assert alone["power"].tolist() == planned.query("blocks == 20 and per_block == 4")["power"].tolist()[:2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"comparisons": [("plain", "tol")]}, "Did you mean"),
        ({"comparisons": [("Tool", "plain")]}, "a condition first"),
        ({"blocks": [2, 10]}, "Use 5 or more"),
    ],
)
def test_an_impossible_plan_is_refused(pilot, options, message):
    with pytest.raises(InputError, match=message):
        plan(pilot, **options)


def test_a_pilot_with_one_vote_per_case_says_what_it_lacks():
    with pytest.raises(InputError, match="two or more valid participants"):
        plan(as_export(*draw(np.random.default_rng(5), blocks=2, people=1)))


def test_the_command_plans_for_the_studys_margin_and_pays_the_excluded_too(laybench, tmp_path):
    study = invent(conditions=["plain"], target=2).set(currency="GBP", margin=0.06)
    people = study.participants.assign(base_cents=100, bonus_cents=50)
    people.loc[[0, 4], "exclusion"] = "failed_catch"
    people.loc[[8, 12], ["status", "base_cents", "bonus_cents"]] = "started", None, None
    study.participants = people
    said = laybench("power", study.write(tmp_path / "pilot"), "--blocks", "6,12", "--per-block", 3)
    table = pd.read_csv(tmp_path / "results/pilot-power/power.csv").query("blocks == 12")
    # 16 started, 14 were paid 1.50, and 12 were valid.
    assert table[["participants", "recruits", "cost", "margin"]].to_numpy().tolist() == [[36, 48, 63, 0.06]] * 2
    assert "equivalence within 6 points" in said and "Cost (GBP)" in said
    assert (tmp_path / "results/pilot-power/figures/power-by-cost.png").is_file()


def test_without_pay_the_cost_is_unknown_until_it_is_given(pilot, planned):
    assert planned["cost"].isna().all()
    table = plan(pilot, pay=2, fee=0.25, blocks=[10], per_block=[2], runs=100).table
    assert table["cost"].tolist() == [50, 50, 100, 100]


def test_the_command_refuses_points_for_fractions_and_never_replaces_the_pilot(laybench, tmp_path):
    folder = invent().write(tmp_path / "pilot")
    assert "Write 3 points as 0.03" in laybench("power", folder, "--difference", 3, ok=False)
    assert "not a valid integer" in laybench("power", folder, "--blocks", "5,x", ok=False)
    assert "holds an export" in laybench("power", folder, "--out", folder, ok=False)
