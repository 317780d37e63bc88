"""Numbers, ratings, choices, opinions and further questions, from the study file to the export."""

import json
from random import Random

import pytest

from analysis.export.reader import read_export
from tests.support.answer_types import COLOURS, SURE, TABLE, TYPES, answer_each, case_number, start, study_of
from tests.support.studies import write_study
from webapp.participants import engine
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Folder

WAYS = ["before", "after", "on_request", "default", "delegate"]


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def checked(folder, changes):
    return check_study(write_study(folder, **changes).read_text(), Folder(folder))


def test_closeness_is_promised_shown_and_paid_by_one_rule(site):
    site.launch(**study_of("number", bonus={"rule": "closeness", "amount": 4, "within": 10}))
    person = site.enter()
    assert "up to $4.00" in person.page()
    assert "off by 10 or more" in person.page()
    errors = [0, 2.5, 5, 10, 30, 0, 0, 7.5]  # which earn 1, 0.75, 0.5, 0, 0, 1, 1 and 0.25 of 50 cents
    feedback = answer_each(person, person.trial(), lambda n: {"number": str(10 * n + errors[n]).replace(".", ",")})
    assert feedback[-1]["lines"][-1] == "Your bonus so far: $2.25."
    assert any("You were off by 2.5 euros." in each["lines"] for each in feedback)
    assert "right" not in person.page().partition("<main")[2]
    export = site.export()
    rows = export["answers"].sort_values("case")
    assert (rows["answer"] - rows["outcome"]).tolist() == errors
    assert rows["correct"].isna().all()
    assert export["participants"]["bonus_cents"].tolist() == [225]
    assert export["participants"]["accuracy"].isna().all()


@pytest.mark.parametrize(
    ("answer", "field", "value"),
    [
        *[("number", "number", typed) for typed in ("101", "-1", "ten", "", "nan", "1e999", None)],
        *[("rating", "number", typed) for typed in ("0", "10", "2.5")],
        *[("choice", "choice", typed) for typed in ("Pink", "0", None)],
    ],
)
def test_an_answer_that_does_not_fit_is_refused_and_changes_nothing(site, answer, field, value):
    person, trial = start(site, answer)
    reply = person.answer(1, **{field: value})
    assert reply.status_code == 400
    assert reply.json["unfit"] == [field]
    assert person.trial() == trial


@pytest.mark.parametrize("outcome", ["colour", "letter"])
def test_a_choice_is_graded_whether_its_column_has_texts_or_letters(site, outcome):
    person, trial = start(site, "choice", outcome=outcome, bonus={"rule": "per_answer", "correct": 0.1})
    assert trial["options"] == COLOURS
    feedback = answer_each(person, trial, lambda n: {"choice": "=Blue"})
    assert sum(each["correct"] for each in feedback) == 2
    assert sum("The answer was: Green" in each["lines"] for each in feedback) == 3
    export = site.export()
    assert set(export["answers"]["answer"]) == {"'=Blue"}
    assert export["answers"]["correct"].sum() == 2
    assert export["participants"]["bonus_cents"].tolist() == [20]


def test_options_may_differ_from_case_to_case(site):
    changes = study_of("choice", outcome="letter", options=["{{ age }}", "{{ age + 1 }}", "Red"])
    site.launch(**changes | {"scores": None})
    trial = site.enter().trial()
    n = case_number(trial["vignette"])
    assert trial["options"] == [str(20 + n), str(21 + n), "Red"]


def test_nothing_grades_an_opinion(site):
    site.launch(**study_of("yes_no", outcome=None))
    person = site.enter()
    assert "your opinion" in person.page()
    assert "accuracy" not in person.page()
    assert answer_each(person, person.trial(), lambda n: {"answer": "yes"}) == [None] * 8
    assert "You got" not in person.page()
    rows = site.export()["answers"]
    assert rows[["outcome", "correct"]].isna().all(axis=None)
    assert rows["answer"].tolist() == [1] * 8


def test_further_questions_follow_an_answer_that_can_no_longer_change(site):
    person, _ = start(site, "number", ask=[SURE, {"name": "why", "text": "Why?", "type": "text", "required": False}])
    assert person.answer(1, asks={"sure": ["3"]}).status_code == 400
    held = person.answer(1, number="12").json
    assert held["feedback"] is None
    assert held["next"]["asking"]
    person.answer(1, number="99")
    assert person.trial() == held["next"]
    assert person.answer(1, asks={"why": ["No idea"]}).json["unfit"] == ["sure"]
    done = person.answer(1, asks={"sure": ["4"], "why": ["=1+1"]}).json
    assert "You said: 12 euros." in done["feedback"]["lines"]
    assert person.answer(1, asks={"sure": ["1"]}).json == done
    assert site.export()["answers"][["answer", "ask_sure", "ask_why"]].values.tolist() == [[12, 4, "'=1+1"]]


@pytest.mark.parametrize(("typed", "exclusions"), [("42", []), ("41", ["failed_catch"])])
def test_a_catch_trial_takes_the_studys_type_of_answer(site, typed, exclusions):
    catch = [{"text": "The price is 42.", "question": "What is it?", "answer": 42}]
    person, trial = start(site, "number", catch=catch, advice="before")
    answer_each(person, trial, lambda n: {"number": typed})
    assert site.export()["participants"]["exclusion"].dropna().tolist() == exclusions


@pytest.mark.parametrize("answer", TYPES)
def test_bots_take_every_way_of_advice_to_an_export_that_opens(site, answer):
    changes = study_of(answer, ask=[SURE], time_limit=9, target=2)
    changes["conditions"] = {"detailed": None, "plain": None} | {way: {"advice": way} for way in WAYS}
    changes["conditions"]["after"]["advice_delay"] = 3
    site.launch(**changes)
    assert "[After the answer] How sure are you?" in site.run("check", site.folder / "study" / "small.toml")
    site.run("simulate", "small", "--out", site.folder / "run")
    export = read_export(site.folder / "run")
    rows = export.answers[export.answers["timed_out"] == 0]
    assert set(rows["condition"]) == set(WAYS)
    assert rows["answer"].notna().all()
    handed_over = rows[rows["delegated"] == 1]
    assert len(handed_over)
    assert (handed_over["answer"] == handed_over["advice_answer"]).all()
    offered = rows[rows["condition"] == "on_request"]
    assert (offered["advice"].notna() == (offered["requested"] == 1)).all()
    assert export.answers.loc[export.answers["timed_out"] == 1, "answer"].isna().all()
    settings = json.loads((site.folder / "run" / "materials" / "analysis.json").read_text())
    assert "Tool" in settings["scores"] | settings["forecasts"]


@pytest.mark.parametrize("answer", TYPES)
@pytest.mark.parametrize("way", WAYS)
def test_a_client_that_reads_only_screens_can_finish(tmp_path, answer, way):
    delay = {} if way == "delegate" else {"advice_delay": 2}
    study = checked(tmp_path, study_of(answer, advice=way, ask=[SURE], time_limit=5, **delay)).study
    sitting = engine.begin(study, "plain", "1", Random(1))
    for _ in range(60):
        if not sitting.is_over:
            screen = engine.screen(sitting)
            assert screen.blocks()
            sitting.now += screen.wait_ms or 0
            values = {field.name: [field.options[0].value if field.options else "7"] for field in screen.fields()}
            engine.take(sitting, [screen.response(values)])
    assert sitting.progress.status == "finished"


@pytest.mark.parametrize(
    ("answer", "keys", "place", "remedy"),
    [
        ("number", {"high": None}, "trial.high", "Add both ends"),
        ("number", {"high": 50}, "trial.outcome", "Widen low and high"),
        ("number", {"high": 72, "advice": "before"}, "trial.advice_score", "Widen low and high"),
        ("rating", {"high": 50}, "trial.high", 'set answer = "number"'),
        ("choice", {"options": ["Red"]}, "trial.options", "two or more"),
        ("choice", {"options": ["Red", "{{ team }}"]}, "trial.options", "a text of its own"),
        ("choice", {"options": ["Red", "Green", "=Bleu"]}, "trial.outcome", '"=Bleu"'),
        ("number", {"bonus": {"rule": "per_answer", "correct": 1}}, "trial.bonus", "closeness"),
        ("yes_no", {"bonus": {"rule": "closeness", "amount": 1, "within": 2}}, "trial.bonus", 'answer = "number"'),
        ("yes_no", {"bonus": {"rule": "agreement", "each": 1}}, "trial.bonus", "Add advice"),
        ("yes_no", {"outcome": None, "bonus": {"rule": "per_answer", "correct": 1}}, "trial.bonus", "Add outcome"),
        ("yes_no", {"answer": "probability", "advice": "default"}, "trial.advice_score", "out_of"),
        ("yes_no", {"unit": "euros"}, "trial.unit", 'Set answer = "number"'),
        ("yes_no", {"outcome": None, "feedback": True}, "trial.feedback", "Add outcome"),
        ("yes_no", {"advice": "delegate", "advice_delay": 5}, "trial.advice_delay", "no effect"),
        ("yes_no", {"advice": "before", "advice_preview": "Sure."}, "trial.advice_preview", "on_request"),
        ("yes_no", {"ask": [SURE, SURE]}, "trial.ask", "Rename"),
        ("number", {"catch": [{"text": "A", "question": "B", "answer": "yes"}]}, "catch[1].answer", "0 to 100"),
    ],
)
def test_keys_that_cannot_work_are_refused_with_a_place_and_a_remedy(tmp_path, answer, keys, place, remedy):
    changes = study_of(answer, catch=keys.get("catch"), bonus=keys.get("bonus", {}))
    changes["trial"] |= {key: value for key, value in keys.items() if key not in ("catch", "bonus")}
    problems = checked(tmp_path, changes).problems
    assert any(problem.place == place and remedy in problem.message for problem in problems), problems


def test_a_table_saved_with_semicolons_and_decimal_commas_gives_the_same_study(tmp_path):
    changes = study_of("number", advice="before")
    plain = checked(tmp_path, changes).study
    european = checked(tmp_path, changes | {"table": TABLE.replace(",", ";").replace(".", ",")}).study
    assert european.content == plain.content
    assert european.cases == plain.cases


def test_only_an_opinion_can_have_attributes_in_its_options(tmp_path):
    changes = study_of("choice", outcome="letter", options=["{{ who }}", "Green", "Red"])
    changes |= {"attributes": {"who": ["Ann", "Bo"]}, "scores": None}
    assert [problem.place for problem in checked(tmp_path, changes).problems] == ["trial.options"]
    changes["trial"]["outcome"] = None
    assert checked(tmp_path, changes).problems == []
