from functools import partial

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import accuracy_score, brier_score_loss, precision_score, recall_score, roc_auc_score

from analysis.errors import InputError
from analysis.metrics import METRICS, accuracy, auc, beta, d_prime

ORACLES = {
    "accuracy": accuracy_score,
    "false_positive_rate": fairlearn.false_positive_rate,
    "false_negative_rate": fairlearn.false_negative_rate,
    "positive_predictive_value": precision_score,
    "negative_predictive_value": partial(precision_score, pos_label=0),
    "auc": roc_auc_score,
    "brier": brier_score_loss,
}
CASES = st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.floats(0.1, 5)), max_size=30).map(
    lambda rows: [np.array(column) for column in zip((1, False, 1.0), (4, True, 1.0), *rows, strict=True)]
)


@pytest.mark.parametrize("name", ORACLES)
@given(cases=CASES)
def test_weighted_metrics_match_scikit_learn_and_fairlearn(name, cases):
    score, outcome, weights = cases
    predicted, score = score >= 3, score / 5
    judged = score if METRICS[name].reads == "score" else predicted * 1
    expected = ORACLES[name](outcome.astype(int), judged, sample_weight=weights)
    assert METRICS[name](predicted=predicted, score=score, outcome=outcome, weights=weights) == pytest.approx(expected)


def test_signal_detection_matches_the_normal_distribution():
    predicted, outcome = np.random.default_rng(1).integers(0, 2, (2, 60))
    hit, false_alarm = norm.ppf([recall_score(outcome, predicted), recall_score(1 - outcome, predicted)])
    assert d_prime(predicted=predicted, outcome=outcome) == pytest.approx(hit - false_alarm)
    assert beta(predicted=predicted, outcome=outcome) == pytest.approx(norm.pdf(hit) / norm.pdf(false_alarm))


def test_rates_of_zero_and_one_move_in_by_half_a_case():
    outcome = [1] * 10 + [0] * 5
    hit, false_alarm = norm.ppf([1 - 1 / 20, 1 / 10])
    assert d_prime(predicted=outcome, outcome=outcome) == pytest.approx(hit - false_alarm)
    assert beta(predicted=outcome, outcome=outcome) == pytest.approx(norm.pdf(hit) / norm.pdf(false_alarm))


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
@pytest.mark.parametrize("judges", [(), (3, 1)])
def test_a_batch_of_resamples_equals_resampling_one_at_a_time(metric, judges):
    random = np.random.default_rng(2)
    score, outcome = random.integers(0, 6, (*judges, 40)) / 5, random.integers(0, 2, 40)
    counts = random.multinomial(40, [1 / 40] * 40, size=5)
    batch = metric(predicted=score > 0.5, score=score, outcome=outcome, weights=counts)
    singly = [
        metric(predicted=np.repeat(each, n) > 0.5, score=np.repeat(each, n), outcome=np.repeat(outcome, n))
        for each in score.reshape(-1, 40)
        for n in counts
    ]
    assert batch.shape == (*judges[:1], 5)
    assert batch.ravel() == pytest.approx(singly)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
@pytest.mark.filterwarnings("error")
def test_an_undefined_metric_is_nan_without_a_warning(metric):
    assert np.isnan(metric(predicted=[], score=[], outcome=[]))
    if metric.name in {"auc", "d_prime", "beta", "false_positive_rate"}:
        assert np.isnan(metric(predicted=[1, 0], score=[1, 0], outcome=[1, 1]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"predicted": [0.7, 0.2]}, "other than 0 and 1"),
        ({"outcome": [1, np.nan]}, "other than 0 and 1"),
        ({"predicted": [1]}, "differ in length"),
        ({"weights": [1, -1]}, "negative"),
    ],
)
def test_input_that_would_give_a_wrong_number_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        accuracy(**{"predicted": [1, 0], "outcome": [1, 0]} | arguments)


def test_a_missing_score_is_not_ranked():
    with pytest.raises(InputError, match="missing"):
        auc(score=[1, np.nan], outcome=[0, 1])
