"""People, scores and language models side by side."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import laybench
from analysis.errors import InputError
from analysis.export.format import Condition, Score
from analysis.report import print_report
from analysis.report.parts import Picture
from tests.analysis.exports import invent
from tests.analysis.hypotheses.studies import PHASES, design

HYPOTHESES = {"telling": {"measure": "says_yes", "compare": {"condition": ["told", "plain"]}}}


def people():
    return invent(blocks=2, size=50).set(hypotheses=HYPOTHESES)


def model():
    """It is asked each case once in each condition, and refuses the first five Northern cases when it is told."""
    study = people().keep("participant.str.endswith('0')")
    study.set(model="tiny", ordered=False, conditions=dict.fromkeys(study.settings.conditions, Condition()))
    answers = study.answers.query("is_catch == 0").copy()
    noise = np.random.default_rng(4).uniform(0, 0.7, len(answers))
    answers["probability"] = (noise + 0.25 * answers["outcome"]).round(3)
    answers["answer"] = (answers["probability"] > 0.5) * 1.0
    refused = (answers["condition"] == "told") & answers["case"].isin(study.cases.query("group == 'North'")["case"][:5])
    answers.loc[refused, ["answer", "probability"]] = np.nan
    study.answers = answers.assign(missing=np.where(refused, "refused", ""))
    return study


def analyze(folder, *studies, **options):
    paths = [study.write(folder / f"export-{number}") for number, study in enumerate(studies, 1)]
    return laybench.analyze(*paths, resamples=100, **options)


def text_of(result):
    parts = [
        [part.title, part.caption, part.alt] if isinstance(part, Picture) else part for part in result.report.parts
    ]
    return " ".join(map(str, [result.report.subtitle, *parts]))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    across = {"versus": {"measure": "correct", "compare": {"source": ["tiny", "pilot"]}}}
    return analyze(tmp_path_factory.mktemp("both"), model(), people(), hypotheses=across)


def test_a_model_is_a_judge_with_the_same_figures_and_tests(both):
    own = model().answers.query("condition == 'told'").dropna(subset="answer").merge(model().cases[["case", "group"]])
    judge = {"judge": "tiny (told)"}
    assert both.details.value(**judge, metric="auc") == pytest.approx(roc_auc_score(own["outcome"], own["probability"]))
    alarms = both.details.estimate(**judge, metric="false_positive_rate", group="North")
    assert alarms.value == pytest.approx(own.query("group == 'North' and outcome == 0")["answer"].mean())
    assert alarms.low < alarms.value < alarms.high
    votes = people().answers.query("condition == 'told'").groupby("case")["answer"].mean()[own["case"]].to_numpy()
    table = pd.crosstab((votes > 0.5) == own["outcome"], own["answer"] == own["outcome"])
    (test,) = both.details.found("mcnemar", judge="told", versus="tiny (told)")
    assert test.p == pytest.approx(mcnemar(table).pvalue)
    assert re.search(r"The language model tiny was right .* for Tool.* for the crowd", both.summary[2])


def test_adding_a_model_changes_nothing_about_the_people(both, tmp_path):
    alone = analyze(tmp_path, people())
    of_people = ~(both.tests["judge"].str.startswith("tiny") | both.tests["versus"].str.startswith("tiny"))
    pd.testing.assert_frame_equal(both.tests[of_people].reset_index(drop=True), alone.tests, check_dtype=False)
    pd.testing.assert_frame_equal(both.participants, alone.participants)
    assert both.hypotheses.iloc[0].tolist() == alone.hypotheses.iloc[0].tolist()


def test_hypotheses_are_tested_for_the_model_too_and_across_the_exports(both):
    found = both.hypotheses.set_index("hypothesis")
    assert found["declared"].to_dict() == {"telling": 1, "telling (tiny)": 0, "versus": 0}
    yes = model().answers.groupby("condition")["answer"].mean()
    assert found.loc["telling (tiny)", "difference"] == pytest.approx(yes["told"] - yes["plain"])
    assert found.loc["versus", "second"] == pytest.approx(people().participants["accuracy"].mean())
    assert found.loc["telling (tiny)", "people"] == 0
    assert found["se"].notna().all()


def test_refusals_are_counted_by_condition_and_group(both):
    counted = both.missing_replies.query("missing > 0")[["judge", "group", "refused"]]
    assert counted.to_numpy().tolist() == [["tiny (told)", "all", 5], ["tiny (told)", "North", 5]]
    assert "training data" in text_of(both)


@pytest.mark.filterwarnings("error::DeprecationWarning")
@pytest.mark.parametrize("phases", [[], ["breeds"], list(PHASES)], ids=["yes or no", "choices", "phases"])
def test_a_model_alone_is_never_called_people(tmp_path, capsys, phases):
    study = design(phases)[0].set(model="tiny") if phases else model()
    result = analyze(tmp_path, study)
    print_report(result.report)
    text = text_of(result) + capsys.readouterr().out
    assert re.findall(r"(?i).{0,40}(?:people|person|participant|individual|crowd|voter).{0,40}", text) == []
    assert "1 language model" in text


def test_two_studies_of_people_are_told_apart_by_their_folders(laybench):
    people().write(Path("spring"))
    people().keep("block == 1").write(Path("autumn"))
    printed = laybench("analyze", "spring", "autumn", "--resamples", 100)
    assert "the autumn (plain) crowd" in printed
    found = pd.read_csv("results/pilot-combined/hypotheses.csv")
    assert found["hypothesis"].tolist() == ["telling (spring)", "telling (autumn)"]


def test_choices_keep_their_meaning_when_the_exports_list_them_in_another_order(tmp_path):
    first, trials = design(["breeds"])
    second, _ = design(["breeds"])
    trial = replace(second.settings.conditions["told"].phases["breeds"], options=["7", "pug", "=collie"])
    second.set(model="tiny", conditions=dict.fromkeys(["plain", "told"], Condition(phases={"breeds": trial})))
    result = analyze(tmp_path, first, second)
    shares = result.measures.query("measure == 'chose' and condition == 'tiny (told)'").set_index("option")["value"]
    expected = trials.query("condition == 'told'")["answer"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx(expected.to_dict())
    assert "The language model tiny's accuracy was" in result.summary[2]


@pytest.mark.parametrize("fault", ["no case in common", 'differ in "decile"', "different columns or cut-offs"])
def test_exports_of_other_cases_or_scores_are_refused(tmp_path, fault):
    other = model()
    if "common" in fault:
        other.cases["case"] += "x"
        other.answers["case"] += "x"
    elif "decile" in fault:
        other.cases.loc[3, "decile"] += 1
    else:
        other.set(scores={"Tool": Score(column="decile", cutoff=7)})
    with pytest.raises(InputError, match=fault):
        analyze(tmp_path, people(), other)
