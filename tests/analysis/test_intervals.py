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


def test_from_five_blocks_means_and_differences_are_t_over_blocks():
    ours, theirs = answers_in(5), answers_in(5, seed=10, people=3)
    first, second = (crossed_mean(each["y"], each) for each in (ours, theirs))
    means = [each.groupby("block")["y"].mean() for each in (ours, theirs)]
    for test, expected in [
        (first.test(), stats.ttest_1samp(means[0], 0)),
        ((first - second).test(), stats.ttest_rel(*means)),
    ]:
        assert (test.low, test.high, test.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_under_five_blocks_the_variance_is_that_of_a_crossed_anova():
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
