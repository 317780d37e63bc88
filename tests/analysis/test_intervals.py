import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.proportion import proportion_confint

from analysis.crossed import crossed_mean
from analysis.crowds.estimates import reported
from analysis.errors import InputError
from analysis.evaluation import Judge
from analysis.metrics import METRICS
from analysis.resampling import Resampler, by_group
from benchmarks import hypothesis_coverage as coverage


@pytest.fixture(scope="module")
def cases():
    random = np.random.default_rng(8)
    outcome = random.integers(0, 2, 240)
    score = random.integers(0, 8, 240) + 2 * outcome
    return pd.DataFrame({"outcome": outcome, "score": score, "predicted": score > 4, "block": np.arange(240) % 4})


def answers_in(blocks, seed=9, people=6, size=10):
    random = np.random.default_rng(seed)
    block, person, case = np.indices((blocks, people, size)).reshape(3, -1)
    person, case = block * people + person, block * size + case
    effects = random.normal(size=blocks * people)[person] + np.random.default_rng(1).normal(size=blocks * size)[case]
    return pd.DataFrame({"block": block, "participant": person, "case": case, "y": random.normal(effects)})


def test_each_draw_is_the_metric_of_a_plain_resample(cases):
    resampler, metrics = Resampler(cases.index, resamples=2, seed=1), [METRICS[name] for name in reported()]
    random, some = np.random.default_rng(1), cases[:200]
    pooled, blocks = resampler.pooled(metrics, some), resampler.over_blocks(metrics, some)
    for draw in (1, 2):
        rows = random.integers(240, size=240)
        drawn = cases.iloc[rows[rows < 200]]
        for metric in metrics:
            assert pooled[metric.name].values[draw] == pytest.approx(metric(**drawn))
            if not metric.from_rates:
                assert blocks[metric.name].values[draw] == pytest.approx(
                    Judge("", drawn).per("block", metric.name).mean()
                )


def test_an_interval_by_group_matches_scipys_bootstrap(cases):
    found = by_group(metrics=["auc"], score=cases["score"], outcome=cases["outcome"], group=cases["block"] % 2)
    first = cases[cases["block"] % 2 == 0]
    yes, no = (first.loc[first["outcome"] == outcome, "score"] for outcome in (1, 0))

    def area(yes, no, axis):
        return stats.mannwhitneyu(yes, no, axis=axis).statistic / yes.shape[axis] / no.shape[axis]

    expected = stats.bootstrap((yes, no), area, n_resamples=2000, method="percentile", rng=1).confidence_interval
    assert found.loc[0, ["low", "high"]].tolist() == pytest.approx(list(expected), abs=0.012)


def test_no_errors_in_a_few_cases_is_not_certainty():
    found = by_group(metrics=["false_positive_rate"], predicted=[0] * 12, outcome=[0] * 12, group=["a"] * 12)
    expected = [0, 0, proportion_confint(0, 12, method="jeffreys")[1]]
    assert found.loc[0, ["value", "low", "high"]].tolist() == pytest.approx(expected, abs=0.002)


def test_more_resamples_than_memory_holds_are_refused():
    with pytest.raises(InputError, match="1,000 resamples or fewer"):
        Resampler(pd.RangeIndex(10**6))


@pytest.mark.parametrize("unit", ["participant", "case"])
def test_where_only_one_unit_repeats_a_difference_is_welchs_t_over_its_means(unit):
    other = "case" if unit == "participant" else "participant"
    answers = answers_in(1, people=12, size=12)
    answers[other] = 0 if unit == "participant" else answers.index
    sides = [answers[answers[unit] < 4], answers[answers[unit] >= 4]]
    expected = stats.ttest_ind(*(side.groupby(unit)["y"].mean() for side in sides), equal_var=False)
    test = (crossed_mean(sides[0]["y"], sides[0]) - crossed_mean(sides[1]["y"], sides[1])).test()
    assert test.statistic == pytest.approx(expected.statistic)
    assert test.p == pytest.approx(expected.pvalue, abs=0.05)


def test_a_difference_on_the_same_trials_is_the_mean_of_each_trials_difference():
    ours = answers_in(3)
    theirs = answers_in(3, seed=10)
    paired = crossed_mean(ours["y"] - theirs["y"], ours).test()
    assert vars((crossed_mean(ours["y"], ours) - crossed_mean(theirs["y"], theirs)).test()) == pytest.approx(
        vars(paired)
    )


def test_in_a_large_study_the_error_is_statsmodels_two_way_clustered_one():
    answers = answers_in(12, people=20, size=20).sample(frac=0.8, random_state=1)
    answers["arm"] = answers["participant"] % 2
    fit = ols("y ~ arm", answers).fit(
        cov_type="cluster", cov_kwds={"groups": answers[["participant", "case"]].to_numpy()}
    )
    first, second = (crossed_mean(arm["y"], arm, equal="answer") for _, arm in answers.groupby("arm"))
    test = (second - first).test()
    assert test.difference == pytest.approx(fit.params["arm"])
    assert test.error == pytest.approx(fit.bse["arm"], rel=0.01)


def test_where_everyone_judges_every_case_the_variance_is_that_of_a_crossed_anova():
    answers = answers_in(1)
    table = anova_lm(ols("y ~ C(case) + C(participant)", answers).fit())
    squares = table["mean_sq"].to_numpy() * [1, 1, -1]
    expected = squares.sum() / len(answers), squares.sum() ** 2 / (squares**2 / table["df"]).sum()
    assert crossed_mean(answers["y"], answers).variance() == pytest.approx(expected)


def test_cases_that_two_conditions_share_cancel_in_their_difference():
    def error(hardness):
        first, second = (crossed_mean(a["y"] + hardness * a["case"], a) for a in (answers_in(1), answers_in(1, 10)))
        return (first - second).test().error

    assert error(5) == pytest.approx(error(0))


def test_a_rare_outcome_in_twelve_cases_is_covered_as_promised():
    design = coverage.DESIGNS["Within people, 12 cases, rare outcome"]
    random = np.random.default_rng(3)
    held = [coverage.holds(coverage.simulate(design, random), coverage.truth(design)) for _ in range(400)]
    assert 0.92 < np.mean(held) < 0.98
