import subprocess
import sys

import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.errors import InputError
from analysis.hypotheses.schema import parse_hypotheses, read_hypotheses
from analysis.hypotheses.testing import hypothesis_table, run_hypotheses
from analysis.hypotheses.trials import Trials
from analysis.sample import select_participants
from tests.analysis.exports import exported, invent
from tests.analysis.hypotheses.studies import design

ARMS = {"condition": ["told", "plain"]}
STUDY, TRUTH = design()


def trials_of(study):
    export = exported(study)
    return Trials(export, select_participants(export, seed=1))


@pytest.fixture(scope="module")
def trials():
    return trials_of(STUDY)


def table(trials, **hypotheses):
    return hypothesis_table(run_hypotheses(trials, parse_hypotheses(hypotheses, source="the test")))


def row(trials, **hypothesis):
    return table(trials, mine=hypothesis).iloc[0]


def phase(name):
    return TRUTH[TRUTH["phase"] == name].infer_objects()


@pytest.mark.parametrize(
    ("name", "measure", "among", "value"),
    [
        ("risk", "correct", None, "answer == outcome"),
        ("risk", "says_yes", None, "answer"),
        ("risk", "probability", None, "probability"),
        ("risk", "brier", None, "(probability - outcome) ** 2"),
        ("risk", "agrees_with_advice", None, "answer == (risk >= 0.5)"),
        ("risk", "agrees_with_wrong_advice", "outcome != (risk >= 0.5)", "answer != outcome"),
        ("risk", "switched_to_advice", "first != (risk >= 0.5)", "answer != first"),
        ("risk", "over_reliance", "first == outcome and outcome != (risk >= 0.5)", "answer != first"),
        ("risk", "under_reliance", "first != outcome and outcome == (risk >= 0.5)", "answer == first"),
        ("prices", "absolute_error", None, "abs(answer - outcome)"),
        ("prices", "weight_of_advice", "advice != first", "((answer - first) / (advice - first)).clip(0, 1)"),
        ("prices", "seconds", None, "rt_ms / 1000"),
        ("breeds", "correct", None, "answer == outcome"),
        ("breeds", "agrees_with_advice", None, "answer == advice"),
        ("breeds", "agrees_with_wrong_advice", "advice != outcome", "answer == advice"),
        ("views", "answer", None, "answer"),
        ("views", "ask_sure", None, "ask_sure"),
        ("views", "survey_trust", None, "survey_trust"),
    ],
)
def test_each_measure_is_its_plain_mean_over_the_trials_that_count(trials, name, measure, among, value):
    counted = phase(name).query(among) if among else phase(name)
    means = counted.eval(value).groupby(counted["condition"]).mean()
    found = row(trials, measure=measure, compare=ARMS, where={"phase": name})
    assert [found["first"], found["second"]] == pytest.approx([means["told"], means["plain"]])
    assert found["difference"] == pytest.approx(means["told"] - means["plain"])
    assert [found["people"], found["cases"]] == counted[["participant", "case"]].nunique().tolist()


def test_a_reply_that_each_person_gives_once_is_tested_over_people(trials):
    people = TRUTH.drop_duplicates("participant").groupby("condition")["survey_trust"]
    expected = stats.ttest_ind(people.get_group("told"), people.get_group("plain"), equal_var=False)
    assert row(trials, measure="survey_trust", compare=ARMS)["p"] == pytest.approx(expected.pvalue, rel=0.02)


def test_an_interaction_is_the_difference_in_the_first_level_less_that_in_the_second(trials):
    means = phase("risk").groupby(["group", "condition"])["answer"].mean().unstack()
    gaps = means["told"] - means["plain"]
    found = row(trials, measure="says_yes", compare=ARMS, by={"group": ["south", "North"]})
    assert found[["first", "second"]].tolist() == pytest.approx([gaps["South"], gaps["North"]])


def test_a_judge_answers_the_same_trials_as_the_people(trials):
    risk = phase("risk").query("condition == 'told'")
    expected = [risk.eval("answer == outcome").mean(), risk.eval("(risk >= 0.5) == outcome").mean()]
    by_where = row(trials, measure="correct", compare={"judge": ["people", "Tool"]}, where={"condition": "told"})
    by_name = row(trials, measure="correct", compare={"judge": ["told", "Tool"]})
    assert by_where[["first", "second"]].tolist() == pytest.approx(expected)
    assert by_name.equals(by_where)
    errors = row(trials, measure="absolute_error", compare={"judge": ["people", "Model"]})
    assert errors["second"] == pytest.approx(phase("prices").eval("abs(guess - outcome)").mean())


def test_stages_are_compared_on_the_trials_that_have_both(trials):
    found = row(trials, measure="correct", compare={"stage": [2, 1]})
    expected = [phase("risk").eval(f"{column} == outcome").mean() for column in ("answer", "first")]
    assert found[["first", "second"]].tolist() == pytest.approx(expected)


def test_last_takes_each_persons_last_trials_among_those_kept(trials):
    means = phase("prices").groupby("participant").tail(3).groupby("condition")["answer"].mean()
    found = row(trials, measure="answer", compare=ARMS, where={"phase": "prices"}, last=3)
    assert found["difference"] == pytest.approx(means["told"] - means["plain"])


def test_a_level_may_be_several_values_or_an_option_or_yes(trials):
    breeds = phase("breeds")
    is_pug = breeds["outcome"] == "pug"
    found = row(trials, measure="seconds", compare={"outcome": ["pug", ["7", "=collie"]]}, where={"phase": "breeds"})
    assert found["difference"] == pytest.approx(
        (breeds["rt_ms"][is_pug].mean() - breeds["rt_ms"][~is_pug].mean()) / 1000
    )
    found = row(trials, measure="says_yes", compare=ARMS, where={"outcome": "no"})
    assert found["first"] == pytest.approx(phase("risk").query("outcome == 0 and condition == 'told'")["answer"].mean())


def test_an_option_is_never_mistaken_for_a_number_or_a_yes(trials):
    breeds = phase("breeds").query("condition == 'told'")
    found = row(trials, measure="seconds", compare=ARMS, where={"outcome": "pug"})
    assert found["first"] == pytest.approx(breeds.query("outcome == 'pug'")["rt_ms"].mean() / 1000)
    found = row(trials, measure="correct", compare=ARMS, where={"outcome": 1})
    risk = phase("risk").query("condition == 'told' and outcome == 1")
    assert found["first"] == pytest.approx(risk["answer"].mean())


def test_what_is_expected_sets_the_p_value_and_not_the_interval(trials):
    base = {"measure": "seconds", "compare": ARMS, "where": {"phase": "risk"}}
    found = table(
        trials,
        different=base,
        higher=base | {"expect": "higher"},
        lower=base | {"expect": "lower"},
        wide=base | {"expect": "equivalent", "margin": 2},
        narrow=base | {"expect": "equivalent", "margin": 0.01},
    ).set_index("hypothesis")
    assert found["low"].nunique() == 1
    assert found["p"]["higher"] + found["p"]["lower"] == pytest.approx(1)
    assert found["p"]["higher" if found["difference"].iloc[0] > 0 else "lower"] == pytest.approx(found["p"].iloc[0] / 2)
    assert found["p"]["wide"] < 0.05 < found["p"]["narrow"]


def test_declared_hypotheses_are_one_family_and_any_change_is_exploratory():
    declared = {name: {"measure": name, "compare": ARMS} for name in ("correct", "says_yes", "seconds")}
    study = invent(blocks=2).set(hypotheses=declared)
    found = table(trials_of(study), correct=declared["correct"], says_yes=declared["says_yes"] | {"expect": "higher"})
    assert found["hypothesis"].tolist() == ["correct", "says_yes", "seconds", "says_yes (changed)"]
    assert found["declared"].tolist() == [1, 1, 1, 0]
    assert found["p_holm"][:2].tolist() == pytest.approx(multipletests(found["p"][:2], method="holm")[1])
    assert pd.isna(found["p"][2])  # everyone took the same time
    assert found["p_holm"][3] == found["p"][3]


def test_a_declared_hypothesis_with_no_data_yet_is_untested_and_stops_nothing():
    study = invent().keep("condition == 'plain'").set(hypotheses={"gap": {"measure": "correct", "compare": ARMS}})
    (tested,) = run_hypotheses(trials_of(study), {})
    assert tested.test is None
    assert "no analysed trial counts where condition is told" in tested.problem


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"measure": "corect"}, r'mine.measure: .*Did you mean "correct"'),
        ({"measure": "ask_shure"}, 'Did you mean "ask_sure"'),
        ({"compare": {"conditon": ["told", "plain"]}}, 'Did you mean "condition"'),
        ({"compare": {"condition": ["tolf", "plain"]}}, 'Did you mean "told"'),
        ({"compare": {"condition": ["told"]}}, "two of its levels"),
        ({"compare": {"condition": ["told", "Told"]}}, "must differ"),
        ({"compare": {"judge": ["people", "Tol"]}}, 'Did you mean "Tool"'),
        ({"by": ARMS}, "only one of compare, by and where"),
        ({"where": {"phase": "practice"}}, "analysed = false"),
        ({"where": {"phase": "views"}}, "correct needs a yes or no or a choice, with an outcome"),
        ({"were": {}}, 'Did you mean "where"'),
        ({"expect": "equivalent"}, "needs a margin"),
        ({"expect": "equivalent", "margin": 5}, "5 points as 0.05"),
        ({"last": 0}, "mine.last"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_remedy(trials, keys, message):
    with pytest.raises(InputError, match=message):
        row(trials, **{"measure": "correct", "compare": ARMS} | keys)


@pytest.mark.parametrize(
    ("text", "message"), [("a = ", "TOML"), ("a = 1", "no hypothesis"), ("[hypotheses]\na=1", "own")]
)
def test_a_file_without_hypotheses_is_refused(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_hypotheses(tmp_path / "mine.toml")


def test_the_schema_loads_no_library_of_statistics():
    code = "import sys, analysis.hypotheses.schema; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
