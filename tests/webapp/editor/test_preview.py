import re

import pytest

from tests.support.site import Person


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_any_arm_and_case_can_be_seen(author):
    author.start("example:recidivism")
    races = "Black|White|Hispanic|Asian|Native"
    assert re.search(races, author.trial(condition="race", case=7)["vignette"])
    assert not re.search(races, author.trial(condition="no-race", case=7)["vignette"])
    assert author.trial(case=7)["vignette"] != author.trial(case=1000)["vignette"]
    assert "honeybee" in author.trial(screen="catch.2")["vignette"]


def test_a_glance_shows_its_case_and_leaves_no_problem_of_another_unfound(author):
    author.start_small().save("trial", {"trial.vignette": "Now {{ age }}."})
    assert "Now 2" in author.trial(glance=0)["vignette"]
    assert "Now 2" in author.trial(glance=0, case=3)["vignette"]
    case = author.trial()["vignette"].partition("Now ")[2][:2]
    author.save("trial", {"trial.vignette": f"{{{{ age }}}} {{% if age != {case} %}}<br>{{% endif %}}"})
    assert "No problems" in author.text("/design/trial", glance=0)
    assert "is HTML" in author.text("/launch")


def test_a_preview_can_be_taken_to_its_end_and_counts_for_nothing(author):
    author.start_small().run("launch")
    person = Person(author.client, author.preview(screen="consent"))
    assert "I agree to take part" in person.page()
    person.post("", consent="yes")
    assert "Thank you" in person.finish().page()
    assert author.listed() == []


@pytest.mark.parametrize("example", ["anchoring", "aversion", "factorial", "forcing", "battery"])
def test_every_screen_of_a_design_opens(author, example):
    author.start(f"example:{example}")
    choices = re.search(r'(?s)id="choice-screen".*?</select>', author.page("/design/texts"))[0]
    screens = re.findall(r'value="([^"]*)"', choices)
    assert len(screens) > 3
    pages = {author.client.get(author.preview(screen=screen)) for screen in screens}
    assert {page.status_code for page in pages} == {200}
