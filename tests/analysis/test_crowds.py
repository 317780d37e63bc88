import re

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
from scipy import stats
from sklearn.metrics import accuracy_score, roc_auc_score
from statsmodels.stats import contingency_tables, multitest, weightstats

from analysis.errors import InputError
from analysis.export.format import Condition, Score
from analysis.sample import select_participants
from tests.analysis.exports import analysed, exported, invent, said

RATES = {
    "accuracy": accuracy_score,
    "false_positive_rate": false_positive_rate,
    "false_negative_rate": false_negative_rate,
}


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


def test_rates_and_tests_by_group_match_fairlearn_and_scipy():
    study = invent(groups=["North", "South", "West"], size=60)
    results, cases = analysed(study), votes(study, "told")
    data = {"metrics": RATES, "y_true": cases["outcome"], "y_pred": cases["crowd"]}
    pooled = MetricFrame(**data, sensitive_features=cases["group"]).by_group
    blocks = MetricFrame(**data, sensitive_features=cases[["group", "block"]]).by_group
    for metric in RATES:
        for group in study.settings.groups:
            which = {"judge": "told", "metric": metric, "group": group}
            assert results.value(**which, method="pooled") == pytest.approx(pooled.loc[group, metric])
            assert results.value(**which, method="blocks") == pytest.approx(blocks.loc[group, metric].mean())
        expected = stats.ttest_ind(blocks.loc["South", metric], blocks.loc["West", metric])
        which = f"judge == 'told' and metric == '{metric}' and group == 'South'"
        assert figures(expected) == found(results, f"test == 'between_groups' and {which}")
        (gap,) = results.found("gap", judge="told", metric=metric, group="South")
        assert gap.difference == pytest.approx(pooled.loc["South", metric] - pooled.loc["West", metric])
    first, second = (results.found("gap", judge=name, metric="false_positive_rate")[0] for name in ("plain", "told"))
    change = results.found("gap_change", judge="plain", versus="told", metric="false_positive_rate")[0]
    assert change.difference == pytest.approx(first.difference - second.difference)

    strata = cases[cases["group"].isin(["South", "West"])].groupby("decile")
    weights, gaps = zip(*(stratum(those) for _, those in strata if those["group"].nunique() == 2), strict=True)
    (gap,) = results.found("gap", judge="Tool", metric="calibration", group="South")
    assert gap.difference == pytest.approx(np.average(gaps, weights=weights))


def stratum(cases):
    """Its Mantel-Haenszel weight, and its difference in outcome rates."""
    rates = cases.groupby("group")["outcome"].agg(["mean", "size"])
    return rates["size"].prod() / len(cases), rates.loc["South", "mean"] - rates.loc["West", "mean"]


@pytest.fixture(scope="module")
def whole():
    study = invent(size=40).set(margin=0.2)
    return study, analysed(study)


def test_case_by_case_tests_match_statsmodels(whole):
    study, results = whole
    cases = votes(study, "plain")
    crowd, tool = ((cases[judge] == cases["outcome"]) * 1 for judge in ("crowd", "tool"))
    (exact,), (equivalent,) = (results.found(test, judge="plain", versus="Tool") for test in ("mcnemar", "equivalence"))
    assert exact.p == pytest.approx(contingency_tables.mcnemar(pd.crosstab(crowd, tool)).pvalue)
    assert equivalent.p == pytest.approx(weightstats.ttost_paired(crowd, tool, -0.2, 0.2)[0])
    for _, family in results.tests.groupby("family"):
        assert family["p_holm"].tolist() == pytest.approx(multitest.multipletests(family["p"], method="holm")[1])
    differ = cases[cases["crowd"] != cases["tool"]]
    assert results.tables["disagreements"].query("judge == 'plain'")["case"].tolist() == differ["case"].tolist()
    right = results.value(judge="plain", metric="accuracy_when_disagreeing", versus="Tool")
    assert right == pytest.approx((differ["crowd"] == differ["outcome"]).mean())


def test_every_estimate_and_difference_lies_in_its_interval(whole):
    _, results = whole
    assert results.estimates.eval("low <= value <= high and low < high").all()
    assert results.tests.eval("low <= difference <= high").all()


def test_equivalence_is_claimed_only_where_its_own_test_shows_it(whole):
    study, results = whole
    assert "Equivalence to Tool within the margin of ±20.0 points is shown" in said(results)
    narrow = said(analysed(study, margin=0.01))
    assert "do not settle whether the plain crowd" in narrow and "±1.0 points is not shown" in narrow
    assert not any(words in narrow for words in ("is shown", "as accurate", "no difference", "were the same"))


def test_a_clear_result_is_worded_in_its_direction():
    study = invent()
    study.answers["answer"] = study.answers["outcome"] ^ (study.answers["condition"] == "told")
    text = said(analysed(study))
    assert re.search(
        r"The plain crowd \(\+[^)]*\) had a higher accuracy than Tool\. The told crowd \(−[^)]*\) had a lower", text
    )


def test_a_score_is_judged_on_the_outcome_that_each_crowd_predicts():
    study = invent().set(conditions={"plain": Condition(), "told": Condition(outcome="later")})
    study.cases["later"] = 1 - study.cases["outcome"]
    study.answers["outcome"] ^= study.answers["condition"] == "told"
    results, cases = analysed(study), votes(study, "told")
    assert {(test.judge, test.versus) for test in results.found("mcnemar")} == {
        ("plain", "Tool"),
        ("told", "Tool (later)"),
    }
    for judge, column in [("told", "crowd"), ("Tool (later)", "tool")]:
        assert results.value(judge=judge, metric="accuracy") == pytest.approx((cases[column] == cases["later"]).mean())


def test_overall_figures_match_a_plain_count(whole):
    study, results = whole
    cases = votes(study, "plain")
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


def test_a_half_finished_study_compares_judges_on_the_cases_that_they_share():
    study = invent(blocks=5).keep("block != 5 and (condition == 'plain' or block != 1)")
    study.cases.loc[study.cases.index % 7 == 0, "decile"] = None
    results, plain, told = analysed(study), votes(study, "plain"), votes(study, "told")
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


def test_the_excluded_and_unfinished_count_only_when_they_are_put_back():
    study = invent(people=7)
    number = study.participants["participant"].str[-1]
    study.participants.loc[number == "4", "exclusion"] = "failed_catch"
    study.participants.loc[number == "5", "status"] = "started"
    study.participants.loc[number == "6", "status"] = "withdrawn"
    results = analysed(study)
    counts = results.participants["reason"].value_counts().to_dict()
    assert counts == {"": 32, "failed_catch": 8, "unfinished": 8, "withdrawn": 8}
    cases = votes(study.keep("status != 'withdrawn'"), "plain")
    (back,) = (
        results.tables["robustness"].query("variant == 'excluded_put_back' and question == 'crowd'")[:1].itertuples()
    )
    assert back.difference == pytest.approx((block_accuracy(cases, "crowd") - block_accuracy(cases, "tool")).mean())
    valid = analysed(study.keep("status == 'finished' and exclusion == ''")).estimates
    pd.testing.assert_frame_equal(results.estimates[: len(valid)], valid)


def test_a_surplus_is_trimmed_by_the_seed_whatever_the_order_of_rows():
    def kept(study, seed):
        people = select_participants(exported(study), seed=seed).query("analysed")
        assert set(people.groupby(["condition", "block"]).size()) == {3}
        return set(people["participant"])

    study = invent(people=6, target=3, size=4)
    first = kept(study, 1)
    study.participants = study.participants[::-1]
    assert kept(study, 1) == first != kept(study, 2)


def test_without_a_target_everyone_is_kept():
    assert select_participants(exported(invent(target=None, size=4)), seed=1)["analysed"].all()


def test_a_revised_answer_replaces_the_first():
    study = invent()
    study.answers = pd.concat([study.answers.assign(stage=2, answer=study.answers["outcome"]), study.answers])
    results = analysed(study)
    assert results.value(judge="plain", metric="individual_mean_accuracy", method="pooled") == 1
    assert np.isfinite(results.value(judge="plain", metric="d_prime", method="blocks"))


def test_an_empty_answer_is_not_a_no():
    study = invent()
    study.answers["answer"] = study.answers["answer"].where(study.answers["correct"] == 1)
    results = analysed(study)
    assert results.value(judge="plain", metric="accuracy", method="pooled") == 1
    assert "empty answers" in " ".join(results.notes)


def test_every_condition_meets_every_score():
    study = invent(conditions=["a", "b", "c"])
    study.set(scores={"Low": Score(column="decile", cutoff=5), "High": Score(column="decile", cutoff=8)})
    assert (
        analysed(study).tests["test"].value_counts().to_dict().items()
        >= {
            "individuals_below_algorithm": 6,
            "crowd_below_algorithm": 6,
            "between_conditions": 3,
            "between_groups": 15,
            "mcnemar": 9,
        }.items()
    )


def test_undefined_rates_are_explained_and_not_reported_as_zero():
    study = invent().set(groups=["North", "South", "Absent", "Few"])
    study.cases.loc[:6, "group"] = "Few"
    study.cases.loc[study.cases["group"] == "South", "outcome"] = 1
    study.answers["outcome"] = None
    results = analysed(study)
    south = set(results.estimates.query("group == 'South'")["metric"])
    assert "false_negative_rate" in south and not south & {"false_positive_rate", "auc", "d_prime"}
    assert "Few" not in {*results.estimates["group"], *results.tests["versus_group"]}
    assert "The Few group is too small to estimate" in " ".join(results.notes)
    assert "no Absent cases" in " ".join(results.notes)
    assert 'Every South case has the outcome "yes"' in " ".join(results.notes)


def test_names_are_never_read_as_placeholders():
    study = invent(conditions=("WHO", "{way}"), groups=("{0}", "NORWAY"))
    text = said(analysed(study.set(scores={"PATHWAY": study.settings.scores["Tool"]})))
    assert "than PATHWAY" in text
    assert "for {0} than for NORWAY cases" in text
    assert "the {way} crowd" in text


@pytest.mark.parametrize("wrong", [{"judge": "Tol"}, {"metric": "acuracy"}, {"group": "Nort"}, {"method": "pool"}])
def test_an_unknown_name_is_an_error_and_not_a_missing_estimate(wrong):
    results = analysed(invent(blocks=1))
    with pytest.raises(InputError, match=f'"{next(iter(wrong.values()))}" is not a'):
        results.estimate(**{"judge": "Tool", "metric": "accuracy"} | wrong)


@pytest.mark.parametrize(("most", "pairs"), [(3, ["ab", "ac", "bc"]), (2, ["ab", "ac"])])
def test_many_conditions_are_each_compared_with_the_first(monkeypatch, most, pairs):
    monkeypatch.setattr("analysis.crowds.evidence.MOST_CONDITIONS_PAIRED", most)
    tests = analysed(invent(conditions=("a", "b", "c"), blocks=2)).found("individuals_between_conditions")
    assert [test.judge + test.versus for test in tests] == pairs
