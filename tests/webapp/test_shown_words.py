"""The words that a study uses are found by taking it, and decide what may change and what needs translating."""

import re

import pytest

from tests.battery.studies import write_battery
from tests.support.studies import write_study
from webapp.participants.rehearsal import shown_words
from webapp.studies.file import freeze_file

CHECK = [{"text": "What do you do?", "options": ["Predict", "Sing"], "answer": "Predict"}]
UNPAID = {"unpaid": {"bonus": {"rule": "none"}}}


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def words_of(site, file):
    with site.app.app_context():
        return shown_words(freeze_file(file))


def test_a_study_uses_the_words_of_its_own_design(site):
    hard = {"bonus": {"rule": "threshold", "amount": 5.0, "above": 0.99}}
    plain = words_of(site, write_study(site.folder / "plain", trial=hard))
    assert {"threshold_reached", "threshold_missed", "incorrect", "payment_none", "earned_base", "next"} <= plain
    assert not plain & {"no_bonus", "screened_out_text", "advice_title", "scale_prompt", "battery_start"}
    richer = words_of(site, write_study(site.folder / "richer", comprehension=CHECK, conditions=UNPAID))
    assert {"no_bonus", "screened_out_text", "check_retry", "survey_error"} <= richer


def test_a_battery_uses_the_words_of_the_games_that_it_plays(site):
    words = words_of(site, write_battery(site.folder, order=["flanker"]))
    assert {"flanker_left", "battery_start"} <= words
    assert not words & {"tower_title", "progress"}


def test_a_new_condition_brings_translations_of_words_that_nobody_has_seen(site):
    german = {"next": "Weiter"}
    site.launch(language="de", words=german)
    site.enter()
    german |= {"no_bonus": "Es gibt keinen Bonus.", "screened_out_title": "Leider nicht", "full_title": "Voll"}
    site.launch(language="de", words=german, conditions=UNPAID)
    assert "Es gibt keinen Bonus." in site.client().get(site.prolific_link()).text
    refusal = site.launch(language="de", words=german | {"correct": "Richtig"}, conditions=UNPAID, ok=False)
    assert "words: correct: It was added" in refusal


def test_check_lists_only_the_english_that_would_be_shown(laybench, tmp_path):
    output = laybench("check", write_study(tmp_path, language="de", words={"next": "Weiter", "welcome_back": "Hallo"}))
    listed = set(re.findall(r"\w+", output.partition("writes their English:")[2]))
    assert {"yes", "consent_agree", "bad_request_text"} <= listed
    assert not listed & {"next", "battery_place", "no_bonus", "money"}


def test_a_bad_request_is_answered_in_the_studys_language(site):
    site.launch(language="de", words={"bad_request_title": "Das ging nicht"})
    person = site.enter()
    for reply in (site.consent(consent="perhaps"), site.client().get(f"{person.address}/answers")):
        assert "Das ging nicht" in reply.text
        assert '<html lang="de"' in reply.text
    assert "There is nothing at this address" in site.client().get("/p/nobody").text


def test_nobody_joins_under_terms_that_changed_while_they_read(small):
    link = small.prolific_link()
    terms = re.search(r'name="terms" value="(\w+)"', small.client().get(link).text)[1]
    small.launch(conditions=UNPAID)
    again = small.consent(link, terms=terms)
    assert "These terms changed" in again.text
    assert small.study.entries == 0
    small.enter(link, terms=re.search(r'name="terms" value="(\w+)"', again.text)[1])


def test_a_volunteer_is_told_of_the_bonus_only_as_that_of_others(site):
    site.launch(comprehension=CHECK)
    page = site.enter(site.volunteer_link()).page()
    assert "There is no payment, and no bonus." in page
    assert "People who are paid are told: “You will earn" in page
