import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.calibration import calibration_curve
from statsmodels.stats import contingency_tables, multitest, proportion, weightstats

from analysis.calibration import calibration
from analysis.crowds.ttests import paired_t, unpaired_t
from analysis.inference import (
    Untestable,
    auc_interval,
    delong,
    equivalence,
    fisher,
    holm,
    mcnemar,
    smallest_margin,
    wilson,
)

SHARES = st.integers(1, 40).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_t_tests_match_scipy(alternative):
    a, b = np.random.default_rng(3).normal(size=(2, 9))
    for ours, oracle, second in [(paired_t, stats.ttest_rel, b), (unpaired_t, stats.ttest_ind, b[:5])]:
        test, theirs = ours(first=a, second=second, alternative=alternative), oracle(a, second, alternative=alternative)
        assert (test.statistic, test.df, test.p) == pytest.approx((theirs.statistic, theirs.df, theirs.pvalue))
        assert (test.low, test.high) == pytest.approx(tuple(oracle(a, second).confidence_interval()))


def test_rounding_error_is_not_taken_for_variation():
    with pytest.raises(Untestable, match="no variation"):
        paired_t(first=[0.62, 0.64, 0.7], second=[0.6, 0.62, 0.68])


@pytest.mark.parametrize("shift", [-0.4, 0.1])
def test_equivalence_matches_statsmodels_and_the_smallest_margin_just_passes(shift):
    a, b = np.random.default_rng(4).normal([[shift], [0]], size=(2, 30))
    known = {"error": stats.sem(a - b), "df": 29}
    test, smallest = equivalence((a - b).mean(), **known, margin=0.5), smallest_margin((a - b).mean(), **known)
    assert test.p == pytest.approx(weightstats.ttost_paired(a, b, -0.5, 0.5)[0])
    assert weightstats.ttost_paired(a, b, -smallest, smallest)[0] == pytest.approx(0.05)


def test_holm_matches_statsmodels():
    p = np.random.default_rng(5).random(12).round(1) ** 3
    assert holm(p) == pytest.approx(multitest.multipletests(p, method="holm")[1])


@given(st.lists(st.integers(0, 30), min_size=4, max_size=4).filter(lambda counts: counts[1] + counts[2]))
def test_mcnemar_matches_statsmodels(counts):
    test = mcnemar(first=np.repeat([1, 1, 0, 0], counts), second=np.repeat([1, 0, 1, 0], counts))
    assert test.p == pytest.approx(contingency_tables.mcnemar(np.reshape(counts, (2, 2))).pvalue)
    assert test.low <= test.difference <= test.high
    assert test.difference == pytest.approx((counts[1] - counts[2]) / sum(counts))


@given(SHARES, SHARES)
def test_shares_match_scipy_and_statsmodels(first, second):
    test = fisher(first=first, second=second)
    assert test.p == pytest.approx(stats.fisher_exact([[k, n - k] for k, n in (first, second)]).pvalue)
    assert (test.low, test.high) == pytest.approx(proportion.confint_proportions_2indep(*first, *second, "newcomb"))
    ends = proportion.proportion_confint(*first, method="wilson")
    assert wilson(count=first[0], total=first[1]) == pytest.approx(ends)


def test_delong_matches_the_definition_over_every_pair_of_cases():
    random = np.random.default_rng(6)
    outcome = random.random(60) < 0.4
    scores = random.integers(0, 5, (2, 60)) + outcome
    wins = (1 + np.sign(scores[:, outcome, None] - scores[:, None, ~outcome])) / 2
    covariance = np.cov(wins.mean(axis=2)) / outcome.sum() + np.cov(wins.mean(axis=1)) / (~outcome).sum()
    areas = wins.mean(axis=(1, 2))
    z = (areas[0] - areas[1]) / np.sqrt([1, -1] @ covariance @ [1, -1])
    test = delong(first=scores[0], second=scores[1], outcome=outcome)
    assert (test.statistic, test.p) == pytest.approx((z, 2 * stats.norm.sf(abs(z))))
    one = auc_interval(score=scores[0], outcome=outcome)
    assert one.high - one.low == pytest.approx(2 * 1.96 * np.sqrt(covariance[0, 0]), rel=0.03)


def test_calibration_matches_scikit_learn():
    random = np.random.default_rng(7)
    score = random.random(200)
    outcome = random.random(200) < score
    observed, predicted = calibration_curve(outcome, score, n_bins=5, strategy="quantile")
    table = calibration(score=score, outcome=outcome, bins=5)
    assert pytest.approx(np.array([observed, predicted])) == table[["observed", "score"]].to_numpy().T
