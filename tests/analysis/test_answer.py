"""What the report opens with, and that it gives one number for one comparison."""

import re

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from analysis.crowds.report import build_report
from analysis.export.format import Score
from analysis.export.reader import read_settings
from analysis.report import Table, print_report
from analysis.report.parts import Answer, Heading, Picture
from tests.analysis.exports import analysed, invent, said
from tests.analysis.hypotheses.studies import design


def opening(results):
    answer, picture, *_ = build_report(results).parts
    assert isinstance(answer, Answer)
    assert isinstance(picture, Picture)
    assert 1 <= len(answer.sentences) <= 3
    return " ".join(answer.sentences), picture.alt


def rare():
    """One case in nine has the outcome, and two people who say yes too often judge each."""
    study = invent(conditions=["plain"], blocks=5, size=36, people=2)
    random = np.random.default_rng(3)
    study.cases["outcome"] = (study.cases.index % 9 == 0) * 1
    study.cases["decile"] = random.integers(1, 8, len(study.cases)) + 3 * study.cases["outcome"]
    answers = study.answers.query("is_catch == 0").drop(columns="outcome").merge(study.cases[["case", "outcome"]])
    study.answers = answers.assign(answer=(random.random(len(answers)) < 0.35 + 0.2 * answers["outcome"]) * 1)
    return study


def test_the_answer_has_people_the_crowd_the_score_and_the_baseline():
    study = invent(conditions=["plain"])
    text, figure = opening(analysed(study))
    rate = study.cases["outcome"].mean()
    tool = ((study.cases["decile"] >= 5) == study.cases["outcome"]).mean()
    people = study.participants["accuracy"].mean()
    assert f"Individuals were right {people:.1%} of the time, against {tool:.1%} for Tool" in text
    assert f'"yes" in {rate:.1%} of cases' in text
    assert f"would be right {max(rate, 1 - rate):.1%} of the time" in text
    assert re.search(rf"Individuals {people:.1%}; Crowd .*; Tool {tool:.1%}; Always", figure)


def test_a_rare_outcome_leads_with_ranking_and_individuals_and_owns_up_to_ties():
    study = rare()
    results = analysed(study)
    text, figure = opening(results)
    assert re.match(r"People's votes ranked the cases with an AUC of .* Individuals were right", text)
    assert 'always answering "no" would be right 88.9% of the time, which beats everyone' in text
    assert "majority" not in text
    assert figure.startswith("AUC")
    right = (study.answers["answer"] == study.answers["outcome"]).mean()  # two votes and a coin are one vote
    assert f"With a coin toss for each, it would score {right:.1%}" in said(results)
    assert said(results).startswith("The AUC")


def test_a_probability_score_gets_a_brier_score_beside_the_base_rates():
    study, _ = design(["risk"])
    results = analysed(study)
    outcome = study.cases["outcome"]
    assert results.value(judge="Tool", metric="brier") == pytest.approx(brier_score_loss(outcome, study.cases["risk"]))
    expected = brier_score_loss(outcome, np.full(len(outcome), outcome.mean()))
    assert results.value(judge="plain", metric="baseline_brier") == pytest.approx(expected)
    assert np.isnan(analysed(invent(blocks=1)).value(judge="Tool", metric="brier")), "a decile is no probability"


def test_the_robustness_table_starts_from_the_findings_own_numbers():
    results = analysed(invent(blocks=6, size=20))
    main = results.tables["robustness"].query("variant == 'main' and judge == 'plain'")
    for question, test in [("crowd", "mcnemar"), ("individuals", "individuals_versus_algorithm"), ("gap", "gap")]:
        row = main[main["question"] == question].iloc[0]
        found = results.found(test, judge="plain", metric=row["metric"])[0]
        assert (row["difference"], row["p"]) == pytest.approx((found.difference, found.p))


def test_a_difference_is_given_with_the_two_figures_that_make_it():
    study = invent(conditions=["plain"], target=None).keep("block == 1 or participant.str.endswith('0')")
    results = analysed(study)
    answers = study.answers.merge(study.cases[["case", "decile"]])
    theirs = ((answers["decile"] >= 5) == answers["outcome"]).mean()
    (test,) = results.found("individuals_versus_algorithm")
    assert (test.first, test.second) == pytest.approx((answers["correct"].mean(), theirs))
    assert f"against {theirs:.1%} for Tool on the same trials" in opening(results)[0]
    assert f"against {theirs:.1%} for Tool" in said(results)


def test_cases_chosen_by_their_outcome_give_no_predictive_values_or_calibration():
    results = analysed(invent(size=40).set(sampled_on_outcome=True))
    assert not results.estimates["metric"].str.contains("predictive").any()
    assert not results.tests["metric"].str.contains("predictive|calibration").any()
    assert results.tables["calibration"].empty
    assert "of cases, by design" in opening(results)[0]


def test_an_import_can_say_that_its_cases_were_chosen_by_their_outcome(laybench):
    invent(blocks=1).answers.query("is_catch == 0").to_csv("answers.csv", index=False)
    columns = ["--participant", "participant", "--case", "case", "--answer", "answer", "--outcome", "outcome"]
    laybench("import", "table", "answers.csv", *columns, "--sampled-on-outcome", "--out", "export")
    assert read_settings("export").sampled_on_outcome


def test_the_terminal_has_findings_with_two_scores(capsys):
    scores = {"Low": Score(column="decile", cutoff=5), "High": Score(column="decile", cutoff=8)}
    print_report(build_report(analysed(invent().set(scores=scores))))
    printed = capsys.readouterr().out
    assert re.search(r"individuals were right .* for Low.* and .* for High", printed)
    assert "accuracy than High" in printed


def test_declared_hypotheses_come_next_each_with_a_figure_and_the_rest_is_folded():
    compare = {"measure": "correct", "compare": {"condition": ["told", "plain"]}}
    study = invent().set(hypotheses={"up": compare | {"expect": "higher"}, "down": compare | {"expect": "lower"}})
    study.answers["answer"] = study.answers["answer"].mask(
        study.answers["condition"] == "told", study.answers["outcome"]
    )
    parts = build_report(analysed(study)).parts
    heading, up, first, down, second, following = parts[2:8]
    assert (heading, following.folded) == (Heading("Declared hypotheses", folded=False), True)
    assert up.sentences[0] == "Supported: the data show a difference above zero."
    assert down.sentences[0].endswith("the whole interval lies on the other side.")
    assert [first.name, second.name] == ["hypothesis-1", "hypothesis-2"]


def test_numbers_are_set_against_the_advice_first_answers_and_the_median():
    study, trials = design(["prices"])
    study.keep("condition == 'told'").set(conditions={"told": study.settings.conditions["told"]})
    trials = trials[trials["condition"] == "told"].infer_objects()
    text, _ = opening(analysed(study))
    errors = {name: (trials[name] - trials["outcome"]).abs().mean() for name in ("answer", "advice", "first")}
    baseline = (trials["outcome"] - trials["outcome"].median()).abs().mean()
    assert f"error was {errors['answer']:.2f}, against {errors['advice']:.2f} for Model" in text
    assert f"Before the advice it was {errors['first']:.2f}: the revised answers did better" in text
    assert f"would have an error of {baseline:.2f}" in text


@pytest.mark.parametrize(("phase", "words"), [("breeds", "commonest right answer"), ("views", "These are opinions")])
def test_choices_and_opinions_have_an_answer_too(phase, words):
    text, _ = opening(analysed(design([phase])[0]))
    assert words in text
    assert "nan" not in text


def test_the_researchers_own_exclusions_are_listed_with_their_reasons():
    study = invent(conditions=["plain"], blocks=1)
    study.participants.loc[0, ["exclusion", "exclusion_reason"]] = "by_researcher", "Knew the cases"
    tables = {part.title: part for part in build_report(analysed(study)).parts if isinstance(part, Table)}
    assert tables["Excluded by the researcher"].rows == [["plain-1-0", "plain", "Knew the cases"]]


def test_only_finishers_count_as_excluded_and_a_pilot_is_in_neither_rate():
    study = invent(conditions=["plain"], blocks=1, people=12, target=None)
    lost = [("finished", "failed_catch"), ("started", "failed_catch"), ("withdrawn", "failed_catch")]
    lost += [("finished", "pilot"), ("started", "pilot")]
    study.participants.loc[: len(lost) - 1, ["status", "exclusion"]] = lost
    results = analysed(study)
    (table,) = (p for p in build_report(results).parts if isinstance(p, Table) and p.title == "Who was analysed")
    assert {row[0]: row[-1] for row in table.rows if row[-1]} == {
        "Took part": "12",
        "Took part in a pilot": "2",
        "Did not finish": "1",
        "Withdrew": "1",
        "Excluded: failed a catch trial": "1",
        "Analysed": "7",
    }
    assert results.value(judge="plain", metric="exclusion_rate") == pytest.approx(1 / 8)
    assert results.value(judge="plain", metric="dropout_rate") == pytest.approx(2 / 10)
