import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from analysis.direction import refuse_far_below_chance
from analysis.errors import InputError


def is_refused(score, outcome):
    try:
        refuse_far_below_chance("It", score=score, outcome=outcome, remedy="")
    except InputError:
        return True
    return False


def test_the_guard_follows_scipys_mann_whitney_test():
    random = np.random.default_rng(0)
    verdicts = []
    for size in [12, 40, 2000] * 20:
        outcome = np.arange(size) % 2
        score = (random.normal(size=size) - random.uniform(-0.3, 1) * outcome).round()
        yes = score[outcome == 1]
        no = score[outcome == 0]
        test = mannwhitneyu(yes, no, alternative="less", method="asymptotic", use_continuity=False)
        expected = test.statistic / len(yes) / len(no) < 0.4 and test.pvalue < 0.025
        assert is_refused(score, outcome) == expected
        verdicts.append(expected)
    assert 10 < sum(verdicts) < 50


@pytest.mark.parametrize(("score", "outcome"), [([], []), ([1, 1], [0, 1]), ([1, 2], [1, 1]), ([np.nan, 1], [1, 0])])
def test_too_little_to_go_on_passes(score, outcome):
    assert not is_refused(score, outcome)
