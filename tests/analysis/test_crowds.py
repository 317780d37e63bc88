from itertools import count

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
from scipy import stats
from sklearn.metrics import accuracy_score, roc_auc_score

from analysis.crowds import analyze
from analysis.crowds.ttests import Untestable, paired_t, unpaired_t
from analysis.export.format import Score
from analysis.export.reader import read_export
from tests.analysis.exports import invent

RATES = {
    "accuracy": accuracy_score,
    "false_positive_rate": false_positive_rate,
    "false_negative_rate": false_negative_rate,
}


@pytest.fixture
def run(tmp_path):
    numbers = count()
    return lambda study, **options: analyze(read_export(study.write(tmp_path / str(next(numbers)))), **options)


def votes(study, condition):
    """The cases with a plain count of one crowd's votes."""
    answers = study.answers.query("condition == @condition and is_catch == 0")
    cases = study.cases.merge(answers.groupby("case")["answer"].agg(yes="sum", voters="size").reset_index())
    return cases.assign(crowd=(2 * cases["yes"] > cases["voters"]) * 1, tool=(cases["decile"] >= 5) * 1)


def block_accuracy(cases, column):
    return (cases[column] == cases["outcome"]).groupby(cases["block"]).mean()


def found(results, query):
    (row,) = results.tests.query(query).itertuples()
    return pytest.approx((row.statistic, row.df, row.p))


def figures(test):
    return test.statistic, test.df, test.pvalue


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_t_tests_match_scipy(alternative):
    a, b = np.random.default_rng(3).normal(size=(2, 9))
    for ours, theirs in [
        (paired_t(first=a, second=b, alternative=alternative), stats.ttest_rel(a, b, alternative=alternative)),
        (
            unpaired_t(first=a, second=b[:5], alternative=alternative),
            stats.ttest_ind(a, b[:5], alternative=alternative),
        ),
    ]:
        assert (ours.statistic, ours.df, ours.p) == pytest.approx(figures(theirs))


def test_rounding_error_is_not_taken_for_variation():
    with pytest.raises(Untestable, match="no variation"):
        paired_t(first=[0.62, 0.64, 0.7], second=[0.6, 0.62, 0.68])


def test_rates_and_tests_by_group_match_fairlearn_and_scipy(run):
    study = invent(groups=["North", "South", "West"], size=60)
    results, cases = run(study), votes(study, "told")
    data = {"metrics": RATES, "y_true": cases["outcome"], "y_pred": cases["crowd"]}
    pooled = MetricFrame(**data, sensitive_features=cases["group"]).by_group
    blocks = MetricFrame(**data, sensitive_features=cases[["group", "block"]]).by_group
    for metric in RATES:
        for group in study.settings.groups:
            which = {"judge": "told", "metric": metric, "group": group}
            assert results.value(**which, method="pooled") == pytest.approx(pooled.loc[group, metric])
            assert results.value(**which, method="blocks") == pytest.approx(blocks.loc[group, metric].mean())
        expected = stats.ttest_ind(blocks.loc["South", metric], blocks.loc["West", metric])
        assert figures(expected) == found(results, f"judge == 'told' and metric == '{metric}' and group == 'South'")


def test_overall_figures_match_a_plain_count(run):
    study = invent()
    results, cases = run(study), votes(study, "plain")
    each = study.participants.query("condition == 'plain'")
    hit, false_alarm = stats.norm.ppf(cases.pivot_table("crowd", "block", "outcome").mean()[[1, 0]])
    expected = {
        ("accuracy", "pooled"): accuracy_score(cases["outcome"], cases["crowd"]),
        ("auc", "pooled"): roc_auc_score(cases["outcome"], cases["yes"]),
        ("d_prime", "blocks"): hit - false_alarm,
        ("beta", "blocks"): stats.norm.pdf(hit) / stats.norm.pdf(false_alarm),
        ("individual_mean_accuracy", "pooled"): each["accuracy"].mean(),
        ("individual_median_accuracy", "pooled"): each["accuracy"].median(),
        ("individual_median_accuracy", "blocks"): each.groupby("block")["accuracy"].median().mean(),
    }
    assert (cases["yes"] == 2).any(), "the study should have tied votes"
    assert {key: results.value(judge="plain", metric=key[0], method=key[1]) for key in expected} == pytest.approx(
        expected
    )


def test_a_half_finished_study_compares_judges_on_the_cases_that_they_share(run):
    study = invent(blocks=5).keep("block != 5 and (condition == 'plain' or block != 1)")
    study.cases.loc[study.cases.index % 7 == 0, "decile"] = None
    results, plain, told = run(study), votes(study, "plain"), votes(study, "told")
    scored = told.dropna(subset="decile")
    answers = study.answers.query("condition == 'told' and case in @scored.case")
    medians = answers.groupby(["block", "participant"])["correct"].mean().groupby("block").median()
    tool = block_accuracy(scored, "tool")

    expected = stats.ttest_rel(block_accuracy(plain, "crowd").drop(1), block_accuracy(told, "crowd"))
    assert figures(expected) == found(results, "test == 'between_conditions'")
    expected = stats.ttest_rel(block_accuracy(scored, "crowd"), tool, alternative="less")
    assert figures(expected) == found(results, "test == 'crowd_below_algorithm' and judge == 'told'")
    expected = stats.ttest_rel(medians, tool, alternative="less")
    assert figures(expected) == found(results, "test == 'individuals_below_algorithm' and judge == 'told'")
    agreement = results.value(judge="told", metric="agreement_with_algorithm", method="pooled", versus="Tool")
    assert agreement == pytest.approx((scored["crowd"] == scored["tool"]).mean())
    assert results.scores[0].cases.index.tolist() == plain.dropna(subset="decile")["case"].tolist()
    for words in ("2 of 5 blocks, with nobody in 2", "no score for 18 cases", "cover different cases"):
        assert words in " ".join(results.notes)


def test_the_excluded_and_unfinished_change_nothing(run):
    study = invent(people=7)
    number = study.participants["participant"].str[-1]
    study.participants.loc[number == "4", "exclusion"] = "failed_catch"
    study.participants.loc[number == "5", "status"] = "started"
    study.participants.loc[number == "6", "status"] = "withdrawn"
    results = run(study)
    counts = results.participants["reason"].value_counts().to_dict()
    assert counts == {"": 32, "failed_catch": 8, "unfinished": 8, "withdrawn": 8}
    pd.testing.assert_frame_equal(
        results.estimates, run(study.keep("status == 'finished' and exclusion == ''")).estimates
    )


def test_a_surplus_is_trimmed_by_the_seed_whatever_the_order_of_rows(run):
    def kept(study, seed):
        people = run(study, seed=seed).participants.query("analysed")
        assert set(people.groupby(["condition", "block"]).size()) == {3}
        return set(people["participant"])

    study = invent(people=6, target=3, size=4)
    first = kept(study, 1)
    study.participants = study.participants[::-1]
    assert kept(study, 1) == first != kept(study, 2)


def test_without_a_target_everyone_is_kept(run):
    assert run(invent(target=None, size=4)).participants["analysed"].all()


def test_a_revised_answer_replaces_the_first(run):
    study = invent()
    study.answers = pd.concat([study.answers.assign(stage=2, answer=study.answers["outcome"]), study.answers])
    results = run(study)
    assert results.value(judge="plain", metric="individual_mean_accuracy", method="pooled") == 1
    assert np.isfinite(results.value(judge="plain", metric="d_prime", method="blocks"))


def test_an_empty_answer_is_not_a_no(run):
    study = invent()
    study.answers["answer"] = study.answers["answer"].where(study.answers["correct"] == 1)
    results = run(study)
    assert results.value(judge="plain", metric="accuracy", method="pooled") == 1
    assert "empty answers" in " ".join(results.notes)


def test_every_condition_meets_every_score(run):
    study = invent(conditions=["a", "b", "c"])
    study.set(scores={"Low": Score(column="decile", cutoff=5), "High": Score(column="decile", cutoff=8)})
    assert run(study).tests["test"].value_counts().to_dict() == {
        "individuals_below_algorithm": 6,
        "crowd_below_algorithm": 6,
        "between_conditions": 3,
        "between_groups": 15,
    }


def test_undefined_rates_are_explained_and_not_reported_as_zero(run):
    study = invent().set(groups=["North", "South", "Absent"])
    study.cases.loc[study.cases["group"] == "South", "outcome"] = 1
    study.answers["outcome"] = None
    results = run(study)
    assert set(results.estimates.query("group == 'South'")["metric"]) == {"accuracy", "false_negative_rate"}
    assert "no Absent cases" in " ".join(results.notes)
    assert 'every South case has the outcome "yes"' in " ".join(results.notes)
