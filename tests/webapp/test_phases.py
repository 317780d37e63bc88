"""Phases, their questions and their pay, as a participant meets them and as the export records them."""

import json
import re
from io import BytesIO

import pytest
from PIL import Image

from tests.support.studies import right_answer, wrong_answer
from webapp.judgments.content import Drawn

ONE = {"conditions": {"detailed": None}, "catch": None, "survey": None, "design": {"block_size": 8}}
PER_ANSWER = {"rule": "per_answer", "correct": 0.1}
UNPAID = {"rule": "none"}
TRAINING_THEN_TEST = {
    "training": {"cases": 3, "instructions": "Warm up.", "analysed": False, "bonus": UNPAID},
    "test": {"instructions": "Now for real.", "advice": "before", "bonus": PER_ANSWER},
}


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def launch(site, **changes):
    site.launch(**{**ONE, **changes})
    return site.enter()


def settings(site):
    return json.loads((site.folder / "export/materials/analysis.json").read_text())


def test_each_phase_has_its_own_instructions_cases_advice_and_pay(site):
    person = launch(site, phases=TRAINING_THEN_TEST)
    first = person.page()
    assert re.search(r"(?s)Read and predict.*Part 1 of 2.*Warm up.*Part 2: You will earn a bonus of \$0.10", first)
    assert "Now for real" not in first
    assert "advice" not in person.trial()
    training = person.answer_all()
    assert len(training) == 3
    assert "bonus" not in str(training)

    second = person.page()
    assert "Part 2 of 2" in second
    assert "Now for real" in second
    assert "Read and predict" not in second
    assert "advice" in person.trial()
    test = person.answer_all(wrong_answer, limit=1) + person.answer_all()
    assert test[-1]["feedback"]["lines"] == ["Your accuracy: 80% (4 of 5).", "Your bonus so far: $0.40."]
    assert person.answer(3).json["feedback"] == training[-1]["feedback"]

    export = site.export()
    assert export["answers"]["phase"].tolist() == ["training"] * 3 + ["test"] * 5
    assert export["answers"]["case"].is_unique
    assert export["participants"]["bonus_cents"].tolist() == [40]
    phases = settings(site)["conditions"]["plain"]["phases"]
    assert [(phase["advice"], phase["analysed"]) for phase in phases.values()] == [("none", False), ("before", True)]


def test_each_phase_pays_by_its_own_threshold(site):
    person = launch(site, phases={"a": {"cases": 3}, "b": {"bonus": {"amount": 2.0}}})
    assert re.search(r"(?s)Part 1: .*\$5.00.*2 of 3.*Part 2: .*\$2.00.*3 of 5", person.page())
    assert site.study.frozen.most_bonus_cents("plain") == 700
    person.answer_all(wrong_answer)
    person.answer_all()
    assert site.export()["participants"]["bonus_cents"].tolist() == [200]


def test_the_consent_form_does_not_tell_that_conditions_differ_in_their_phases(site):
    phases = {"record": {"cases": 2, "watch": True}, "test": {"choose_paid": True, "bonus": PER_ANSWER}}
    site.launch(phases=phases, conditions={"plain": {"phases": {"record": {"skip": True}}}})
    assert site.study.frozen.payment_terms() == [
        "You will be paid $1.00 for finishing.",
        "In one part of the study: You will earn a bonus of $0.10 for each right prediction.",
    ]


def test_a_phase_can_repeat_the_cases_of_another(site):
    person = launch(site, phases={"alone": {}, "assisted": {"cases": "alone", "advice": "before"}})
    person.answer_all()
    person.answer_all()
    cases = site.export()["answers"].groupby("phase")["case"].apply(sorted)
    assert len(cases["alone"]) == 8
    assert cases["alone"] == cases["assisted"]


def test_watching_shows_advice_and_outcomes_once_each_and_stores_no_answer(site):
    person = launch(site, phases={"record": {"cases": 2, "watch": True}, "test": {}})
    assert "You give no answers here" in person.page()
    person.post("/start")
    for watched in range(2):
        page = person.page()
        happened = right_answer(re.search(r"This person is \d+", page)[0])
        assert f"Example {watched + 1} of 2" in page
        assert "Its score is" in page
        assert f"What really happened: {happened.title()}" in page
        assert person.answer(1).status_code == 409
        for _ in range(2):
            person.post("/survey", _step=1, watched=watched)
    assert "Part 2 of 2" in person.page()
    person.answer_all()
    assert site.export()["answers"]["position"].tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("choice", "cents"), [("0", 80), ("1", 40)])
def test_whose_answers_are_paid_is_chosen_once(site, choice, cents):
    """The score is right about four of the eight cases."""
    person = launch(site, phases={"test": {"choose_paid": True, "bonus": PER_ANSWER}})
    assert "You will choose whether" in person.page()
    person.post("/start")
    assert person.answer(1).status_code == 409
    assert person.post("/survey", _step=1).status_code == 400
    person.post("/survey", _step=1, chose_advice_test=choice)
    person.post("/survey", _step=1, chose_advice_test=str(1 - int(choice)))
    assert "advice" not in person.trial()
    assert person.answer_all()[-1]["feedback"]["lines"][-1] == f"Your bonus so far: $0.{cents}."
    people = site.export()["participants"]
    assert people[["survey_chose_advice_test", "bonus_cents", "accuracy"]].values.tolist() == [[int(choice), cents, 1]]


def test_people_watch_forecasts_of_a_number_and_can_be_paid_for_them(site):
    """Each forecast is 19 below the truth, which earns 19/38 of the amount."""
    number = {"answer": "number", "low": 0, "high": 50, "outcome": "age", "vignette": "From the {{ team }} team."}
    test = {"choose_paid": True, "bonus": {"rule": "closeness", "amount": 2, "within": 38}}
    person = launch(
        site,
        scores={"Tool": {"cutoff": None}},
        trial={**number, "bonus": None, "advice_source": "the model"},
        phases={"record": {"cases": 1, "watch": True}, "test": test},
    )
    person.post("/start")
    advice, outcome = re.search(
        r"(?s)Advice from the model\D*2>.*?<p>\D*(\d+).*happened: (\d+)", person.page()
    ).groups()
    assert int(outcome) - int(advice) == 19
    person.post("/survey", watched=0)
    person.post("/start")
    assert "Those of the model" in person.page()
    person.post("/survey", chose_advice_test="1")
    for position in range(1, 8):
        assert person.answer(position, None, number="50").status_code == 200
    assert site.export()["participants"]["bonus_cents"].tolist() == [100]


def test_questions_come_when_and_to_whom_the_file_says(site):
    survey = [
        {"name": "age", "text": "Age?", "type": "number", "after": "consent", "required": True},
        {"name": "town", "text": "Town?", "type": "text", "after": "consent"},
        {"name": "trust", "text": "Trust?", "options": ["Yes", "No"], "after": "training", "conditions": ["plain"]},
        {"name": "other", "text": "Other?", "type": "text", "conditions": ["detailed"]},
    ]
    site.launch(phases=TRAINING_THEN_TEST, survey=survey, design={"block_size": 8}, trial={"target": 1})
    for person in (site.enter(), site.enter()):
        assert "Age? (required)" in person.page()
        assert person.post("/survey", town="Ely").status_code == 400
        person.post("/survey", age="40")
        is_plain = "team" not in json.dumps(person.answer_all())
        assert ("Trust?" in person.page()) == is_plain
        person.post("/survey", trust="Yes")
        person.answer_all()
        assert ("Other?" in person.page()) != is_plain
    people = site.export()["participants"].set_index("condition")
    assert people["survey_age"].tolist() == [40, 40]
    assert people["survey_trust"].dropna().to_dict() == {"plain": "Yes"}


def test_a_condition_and_a_phase_set_their_own_words(site):
    words = {"advice_title": "What others said", "debrief_title": "Cheers"}
    phases = {"a": {"cases": 4}, "b": {"words": {"advice_title": "What the tool said", "correct": "Spot on"}}}
    person = launch(site, trial={"advice": "before", "words": words}, phases=phases)
    for title, verdict in (("What others said", "Correct"), ("What the tool said", "Spot on")):
        person.trial()
        assert title in person.page()
        assert person.answer_all()[0]["feedback"]["verdict"] == verdict
    assert "Cheers" in person.page()


def test_the_comprehension_check_is_on_the_first_page_only(site):
    check = {"text": "Ready?", "options": ["Yes", "No"], "answer": "Yes"}
    person = launch(site, phases=TRAINING_THEN_TEST, comprehension=[check])
    for reply in ("No", "Yes"):
        person.post("/start", **{"check-1": reply})
    person.answer_all()
    assert "Ready?" not in person.page()
    assert "not right" not in person.page()
    assert len(person.answer_all()) == 5


def test_a_relaunch_keeps_what_each_phase_promised(site):
    def changed(**test):
        return {**TRAINING_THEN_TEST, "test": {**TRAINING_THEN_TEST["test"], **test}}

    launch(site, phases=TRAINING_THEN_TEST)
    refused = [
        ({"phases": changed(instructions="Go.")}, "plain.phases.test.instructions"),
        ({"phases": changed(bonus=UNPAID)}, "plain.phases.test.bonus"),
        ({"phases": changed(words={"next": "On"})}, "plain.phases.test.words"),
        ({"phases": dict(reversed(TRAINING_THEN_TEST.items()))}, "plain.phases: "),
        ({"phases": TRAINING_THEN_TEST, "trial": {"instructions": "Guess."}}, "plain.instructions"),
        ({"phases": TRAINING_THEN_TEST, "design": {"block_size": 8, "order": "age"}}, "design: order"),
    ]
    for changes, place in refused:
        assert place in site.launch(**{**ONE, **changes}, ok=False)
    added = {
        "conditions": {"detailed": {"phases": {"training": {"skip": True}}}},
        "survey": [{"name": "why", "text": "Why?", "type": "text", "conditions": ["detailed"]}],
    }
    assert "detailed (new)" in site.launch(**{**ONE, **added}, phases=TRAINING_THEN_TEST)


def test_status_counts_those_who_began_and_fits_many_conditions_on_its_lines(site):
    factors = {name: {f"{name}{n}": {"variables": {name: n}} for n in range(3)} for name in "ab"}
    survey = [{"name": "age", "text": "Age?", "type": "number", "after": "consent"}]
    site.launch(factors=factors, survey=survey, trial={"question": "{{ a }}{{ b }}?"})
    reading, answering = site.enter(), site.enter()
    reading.post("/survey")
    answering.post("/survey")
    answering.answer_all(limit=1)
    tables = site.run("status").partition("Entry links")[0]
    assert re.search(r"Began the trials +(\d+)", tables)[1] == "1"
    assert max(map(len, tables.splitlines())) < 150


def test_an_attribute_picks_the_image_that_is_watched_and_exported(site):
    (site.folder / "study").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (4, 4), colour).save(site.folder / "study" / f"{colour}.png")
    person = launch(
        site,
        attributes={"colour": ["red", "blue"]},
        trial={"image": "{{ colour }}.png", "image_alt": "A {{ colour }} square"},
        phases={"record": {"cases": 2, "watch": True}, "test": {}},
    )

    def colour_at(path):
        pixel = Image.open(BytesIO(person.client.get(f"{person.address}/{path}").data)).convert("RGB").getpixel((0, 0))
        return "red" if pixel[0] else "blue"

    person.post("/start")
    for watched in range(2):
        assert f'alt="A {colour_at(f"image/1-{watched}")} square"' in person.page()
        assert person.client.get(f"{person.address}/image/1-{1 - watched}").status_code == 404
        person.post("/survey", watched=watched)
    seen = []
    for _ in range(6):
        seen.append(colour_at(person.trial()["image"]["path"]))
        person.answer_all(limit=1)
    assert site.export()["answers"]["attribute_colour"].tolist() == seen
    assert seen.count("red") == 3


def test_the_people_of_an_ended_pilot_count_toward_no_case(site):
    design = {"draw": "per_person", "block_size": 2}
    launch(site, design=design, trial={"target": 4}).finish()
    site.run("end-pilot", "small", "--yes")
    for _ in range(4):
        site.enter().finish()
    assert site.export()["answers"]["case"].value_counts().tolist() == [1] * 8


def test_practice_counts_toward_neither_accuracy_nor_an_inherited_bonus(site):
    person = launch(site, phases={"practice": {"cases": 3, "analysed": False}, "test": {}})
    assert site.study.frozen.most_bonus_cents("plain") == 500
    person.answer_all()
    person.answer_all(wrong_answer, limit=1)
    person.answer_all()
    assert "You got 4 of 5 right" in person.page()
    people = site.export()["participants"]
    assert people["accuracy"].tolist() == [0.8]
    assert people["bonus_cents"].tolist() == [500]


def test_practice_pays_a_bonus_that_it_sets_itself(site):
    practice = {"cases": 3, "analysed": False, "bonus": PER_ANSWER}
    person = launch(site, phases={"practice": practice, "test": {}})
    person.answer_all()
    person.answer_all(wrong_answer)
    assert site.export()["participants"]["bonus_cents"].tolist() == [30]


@pytest.mark.parametrize("is_analysed", [True, False])
def test_only_the_phases_that_are_analysed_raise_flags(site, is_analysed):
    phases = {"first": {"cases": 6, "analysed": is_analysed}, "second": {}}
    person = launch(site, phases=phases, review={"honest_accuracy": 0.3})
    person.answer_all(hidden_ms=60_000)
    person.answer_all()
    flags = site.export()["participants"]["flags"].fillna("")[0]
    assert ("too_accurate" in flags) == is_analysed
    assert ("away" in flags) == is_analysed


def test_a_source_that_is_named_in_one_place_changes_only_the_name(site):
    phases = {"a": {"cases": 4}, "b": {"cases": "a", "advice_source": "a judge"}}
    launch(site, trial={"advice": "before"}, phases=phases, design={"block_size": 4})
    unnamed = site.study.frozen.part("plain", "a")
    named = site.study.frozen.part("plain", "b")
    assert unnamed.advice_title == "Advice from an algorithm"
    assert named.advice_title == "Advice from a judge"
    assert unnamed.advice_html(Drawn(0)) == named.advice_html(Drawn(0))


def test_two_phases_that_pay_alike_are_promised_once_and_stand_apart(site):
    bonus = {"rule": "per_answer", "correct": 0.1, "amount": None, "above": None}
    site.launch(phases={"one": {"cases": 2}, "two": {"cases": 2}}, trial={"bonus": bonus}, catch=None)
    promise = "In each of 2 parts of the study: You will earn a bonus of $0.10 for each right prediction."
    assert site.study.frozen.payment_terms()[-1] == promise
    person = site.enter()
    person.answer_all()
    lines = person.answer_all()[0]["feedback"]["lines"]
    assert lines[-1] == "Your bonus so far: $0.10. That is for this part alone."
