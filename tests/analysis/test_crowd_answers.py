"""Probability answers, advice, learning, crowd size and the participants themselves."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.formula.api import ols

from analysis.crowds.crowd_size import chance_majority_is_right
from analysis.export.format import Condition
from tests.analysis.exports import analysed, invent, said


@pytest.fixture(scope="module")
def study():
    """In "plain", answers are probabilities. In "told", even-numbered people revise theirs to follow the score."""
    study, random = invent(blocks=5, size=12, people=6, target=None), np.random.default_rng(11)
    answers = study.answers.query("is_catch == 0").merge(study.cases[["case", "decile"]])
    answers["probability"] = (answers["answer"] / 2 + random.integers(1, 10, len(answers)) / 20).round(2)
    advice = (answers["decile"] >= 5) * 1
    follows = (answers["condition"] == "told") & (answers["participant"].str[-1].astype(int) % 2 == 0)
    revisions = answers.assign(stage=2)
    revisions.loc[follows, ["answer", "probability"]] = np.column_stack([advice, advice])[follows]
    study.answers = pd.concat([answers, revisions[answers["condition"] == "told"]])
    number = study.participants["participant"].str[-1].astype(int)
    study.participants["survey_age"] = np.where(number < 2, 19 + number, 40)
    study.participants["survey_gender"] = np.where(study.participants.index < 2, "other", "")
    study.participants.loc[(number == 5) & (study.participants["condition"] == "told"), "status"] = "started"
    told = Condition(answer="probability", advice="after", advice_score="Tool")
    return study.set(conditions={"plain": Condition(answer="probability"), "told": told})


@pytest.fixture(scope="module")
def results(study):
    return analysed(study)


def clustered_t(answers, formula):
    """statsmodels' t of the last term, with errors clustered on people and on cases."""
    groups = np.column_stack([pd.factorize(answers[unit])[0] for unit in ("participant", "case")])
    return ols(formula, answers).fit(cov_type="cluster", cov_kwds={"groups": groups}).tvalues.iloc[-1]


def test_each_persons_brier_score_and_auc_match_scikit_learn(study, results):
    people = study.answers.query("condition == 'plain'").groupby("participant")
    for metric, oracle in [("brier", brier_score_loss), ("auc", roc_auc_score)]:
        each = pd.Series({name: oracle(own["outcome"], own["probability"]) for name, own in people})
        assert results.participants.set_index("participant").loc[each.index, metric].tolist() == pytest.approx(
            each.tolist()
        )
        found = results.estimate(judge="plain", metric=f"individual_mean_{metric}")
        assert found.value == pytest.approx(each.mean())
        assert found.low < found.value < found.high


def test_stated_probabilities_are_calibrated_by_tenths(study, results):
    answers = study.answers.query("condition == 'plain' and 0.3 <= probability < 0.4")
    (row,) = results.tables["probability-calibration"].query("judge == 'plain' and 0.3 <= score < 0.4").itertuples()
    assert (row.answers, row.observed) == pytest.approx((len(answers), answers["outcome"].mean()))


def test_reliance_on_advice_matches_a_plain_count(study, results):
    first = study.answers.query("condition == 'told' and stage == 1 and not participant.str.endswith('5')")
    advice, follows = (first["decile"] >= 5) * 1, first["participant"].str[-1].astype(int) % 2 == 0
    opposed, sound = first["answer"] != advice, first["outcome"] == advice
    expected = {
        "first_answer_accuracy": first["correct"].mean(),
        "answers_changed": (opposed & follows).mean(),
        "over_reliance": follows[opposed & ~sound].mean(),
        "under_reliance": (~follows)[opposed & sound].mean(),
        "probability_moved": ((advice - first["probability"]).abs() * follows).mean(),
    }
    assert {metric: results.value(judge="told", metric=metric) for metric in expected} == pytest.approx(expected)
    gains = sound.where(follows, first["correct"] == 1) * 1 - first["correct"]
    (test,) = results.found("after_advice")
    assert test.difference == pytest.approx(gains.mean())
    assert test.statistic == pytest.approx(clustered_t(first.assign(y=gains), "y ~ 1"), rel=0.03)
    assert "are not shown to beat both" in said(results)


def test_learning_compares_each_persons_halves(study, results):
    answers = study.answers.query("condition == 'plain'")
    (test,) = results.found("learning", judge="plain")
    assert test.statistic == pytest.approx(clustered_t(answers, "correct ~ I(position > 7)"), rel=0.03)
    curve = results.tables["learning"].query("judge == 'plain'")
    assert curve["value"].iloc[0] == pytest.approx(answers.query("position <= 4")["correct"].mean())


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_a_smaller_crowd_is_the_mean_over_every_way_to_draw_it(size):
    votes = [[1] * right + [0] * (6 - right) for right in range(7)]
    expected = [np.mean([(1 + np.sign(2 * sum(few) - size)) / 2 for few in combinations(v, size)]) for v in votes]
    assert chance_majority_is_right(right=range(7), votes=[6] * 7, size=size) == pytest.approx(expected)


def test_a_crowd_of_one_is_an_individual(results):
    alone = results.tables["crowd-size"].query("judge == 'plain' and size == 1")["value"].item()
    assert alone == pytest.approx(results.value(judge="plain", metric="individual_mean_accuracy"))


def test_drop_out_is_compared_between_conditions(results):
    (test,) = results.found("attrition")
    assert results.value(judge="told", metric="dropout_rate") == pytest.approx(5 / 30)
    assert test.p == pytest.approx(stats.fisher_exact([[0, 30], [5, 25]]).pvalue)


def test_ages_go_into_bands_and_a_rare_answer_gets_no_estimate(results):
    traits, people = results.tables["traits"].set_index(["trait", "level"]), results.participants
    young = people.loc[people["participant"].str[-1] < "2", "accuracy"]
    assert traits.loc["age", "participants"].to_dict() == {"18-24": 20, "35-44": 35}
    assert traits.loc[("age", "18-24"), "value"] == pytest.approx(young.mean())
    assert np.isnan(traits.loc[("gender", "other"), "value"])


def test_uneven_blocks_do_not_bend_the_curve_of_crowd_size():
    study = invent(blocks=3, size=12, people=6, target=None)
    people = study.participants
    people.loc[people.index[people["block"] == people["block"].iloc[0]][:2], "exclusion"] = "failed_catch"
    sizes = analysed(study).tables["crowd-size"]
    assert set(sizes["cases"]) == {36} and sizes.groupby("judge")["size"].max().min() < 6
