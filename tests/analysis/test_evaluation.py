import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from analysis.errors import InputError
from analysis.evaluation import Evaluation, Judge
from analysis.inference import auc_interval, delong

RANDOM = np.random.default_rng(3)
OUTCOME = np.arange(200) % 2
SCORE = RANDOM.normal(OUTCOME)
OTHER = RANDOM.normal(OUTCOME / 2)
GROUP = np.array(["small"] * 8 + ["large"] * 150 + ["middle"] * 40 + [None] * 2)


def judge(name="tool", score=SCORE, **more):
    return Judge.from_arrays(name, outcome=OUTCOME, score=score, predicted=score > 0.5, group=GROUP, **more)


def table(evaluation, *metrics, **options):
    return evaluation.estimates(metrics, **options).set_index(["group", "metric"])


def test_each_figure_matches_scikit_learn_and_has_its_count():
    found = table(Evaluation([judge()], resamples=100), "auc", "false_negative_rate")
    large = GROUP == "large"
    missed = 1 - recall_score(OUTCOME[large], SCORE[large] > 0.5)
    assert found.index.unique("group").tolist() == ["all", "large", "middle", "small"]
    assert found.loc[("all", "auc"), ["value", "cases"]].tolist() == pytest.approx([roc_auc_score(OUTCOME, SCORE), 200])
    assert found.loc[("large", "false_negative_rate"), ["value", "cases"]].tolist() == pytest.approx([missed, 75])


@pytest.mark.parametrize("tested", [None, np.ones((3, 200), dtype=bool)])
def test_a_small_group_keeps_its_count_and_has_no_figure(tested):
    method = "pooled" if tested is None else "splits"
    found = table(Evaluation([judge(tested=tested)], resamples=100), "auc", "false_positive_rate", method=method)
    assert found.loc["small", "value"].isna().all()
    assert found.loc["small", "cases"].tolist() == [8, 4]


def test_many_rows_of_a_few_people_are_too_few():
    found = table(Evaluation([judge(person=np.arange(200) // 10)], resamples=100), "accuracy")
    assert found["value"].isna().tolist() == [False, False, True, True]


def test_an_auc_has_delongs_interval_and_test_with_people_as_clusters():
    person = np.arange(200) // 4
    evaluation = Evaluation([judge(person=person), judge("other", OTHER, person=person)], resamples=100)
    expected = auc_interval(score=SCORE, outcome=OUTCOME, person=person)
    assert evaluation.estimates(["auc"]).loc[0, ["low", "high"]].tolist() == [expected.low, expected.high]
    assert evaluation.auc_test("tool", "other") == delong(first=SCORE, second=OTHER, outcome=OUTCOME, person=person)


def test_over_splits_a_figure_is_the_mean_of_each_splits_test_rows():
    tested = RANDOM.random((5, 200)) < 0.3
    scores = RANDOM.normal(OUTCOME, size=(5, 200))
    each = [roc_auc_score(OUTCOME[mask], score[mask]) for score, mask in zip(scores, tested, strict=True)]
    found = table(Evaluation([judge(score=scores, tested=tested)]), "auc", method="splits").loc[("all", "auc")]
    assert found[["value", "low", "high"]].tolist() == pytest.approx([np.mean(each), *np.percentile(each, [2.5, 97.5])])
    assert found["cases"] == tested.any(axis=0).sum()


def test_a_score_with_no_cut_off_has_only_an_auc():
    evaluation = Evaluation([Judge.from_arrays("tool", outcome=OUTCOME, score=SCORE)], resamples=100)
    assert evaluation.estimates(["auc", "accuracy"])["metric"].tolist() == ["auc"]


@pytest.mark.parametrize(
    ("judge_name", "metric", "group", "remedy"),
    [("tol", "auc", "all", "tool"), ("tool", "acuracy", "all", "accuracy"), ("tool", "auc", "larg", "large")],
)
def test_an_unknown_name_is_an_error(judge_name, metric, group, remedy):
    with pytest.raises(InputError, match=f'Did you mean "{remedy}"'):
        Evaluation([judge()], resamples=100).draws(judge_name, [metric], group=group)
