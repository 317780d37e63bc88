"""Advice that is asked for, waited for, preselected or handed over to, and time limits, by the server's clock."""

import pytest

from tests.support.answer_types import SURE, answer_each, case_number, start, study_of

SECRET = "The tool says {{ score }}."


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def wait(site, seconds):
    site.wait(seconds / 60)


def test_advice_on_request_reaches_the_browser_only_once_it_is_asked_for(site):
    person, trial = start(site, "number", advice="on_request", advice_text=SECRET)
    assert trial["offered"]
    assert "tool says" not in person.page()
    asked = person.answer(1, event="request").json
    assert asked["feedback"] is None
    assert "tool says" in asked["next"]["advice"]
    assert person.trial() == asked["next"]
    assert "advice" not in person.answer(1, number="5").json["next"]
    person.answer(2, number="5")
    rows = site.export()["answers"]
    assert rows["requested"].tolist() == [1, 0]
    assert rows["advice"].fillna(-1).tolist() == [10 * case_number(trial["vignette"]) + 4.5, -1]


@pytest.mark.parametrize("way", ["before", "default", "after", "on_request"])
def test_neither_a_reload_nor_an_early_answer_gets_round_a_wait(site, way):
    person, _ = start(site, "yes_no", advice=way, advice_delay=100, advice_text=SECRET)
    wait(site, 200)  # the wait has not begun
    assert person.answer(1).status_code == 400
    person.answer(1, event="show")
    stage = 2 if way == "after" else 1
    if way == "after":
        person.answer(1)
    if way == "on_request":
        person.answer(1, event="request")
    wait(site, 60)
    waiting = person.answer(1, stage=stage, event="show").json["next"]
    assert 20_000 < waiting["wait_ms"] <= 40_000
    assert not waiting.keys() & {"advice", "chosen"}
    assert "tool says" not in person.page()
    assert person.answer(1, stage=stage).status_code == 400
    wait(site, 40)
    assert "tool says" in person.trial()["advice"]
    following = person.answer(1, stage=stage).json["next"]
    assert following["position"] == 2
    assert "advice" not in following


def test_a_time_limit_starts_with_the_case_and_runs_on_through_a_reload(site):
    person, trial = start(site, "yes_no", time_limit=100, bonus={"rule": "per_answer", "correct": 0.1})
    assert trial["vignette"] == ""
    assert "This person" in person.answer(1, event="show").json["next"]["vignette"]
    wait(site, 60)
    assert person.answer(1, timed_out=True).status_code == 400
    assert person.answer(1, event="show").json["next"]["left_ms"] <= 40_000
    wait(site, 45)
    late = person.answer(1).json
    assert late["feedback"]["verdict"] == "Time ran out"
    assert late["feedback"]["lines"][-1] == "Your bonus so far: $0.00."
    assert late["next"]["vignette"] == ""
    wait(site, 500)  # reading the feedback takes nothing from the next trial
    person.answer(2, event="show")
    person.answer(2)
    rows = site.export()["answers"]
    assert rows["timed_out"].tolist() == [1, 0]
    assert rows["answer"].isna().tolist() == [True, False]
    assert rows["correct"].isna().tolist() == [True, False]


@pytest.mark.parametrize(("has_image", "seconds", "timed_out"), [(True, 35, 0), (True, 45, 1), (False, 35, 1)])
def test_up_to_thirty_seconds_of_loading_an_image_do_not_count(site, has_image, seconds, timed_out):
    (site.folder / "study").mkdir()
    (site.folder / "study" / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    image = {"image": "a.svg", "image_alt": "A square"} if has_image else {}
    person, _ = start(site, "yes_no", time_limit=10, **image)
    person.answer(1, event="show")
    wait(site, seconds)
    person.answer(1, loading_ms=60_000)
    assert site.export()["answers"]["timed_out"].tolist() == [timed_out]


def test_running_out_of_time_on_a_first_answer_ends_the_trial(site):
    person, _ = start(site, "yes_no", time_limit=10, advice="after", feedback=False, ask=[SURE])
    person.answer(1, event="show")
    wait(site, 10)
    reply = person.answer(1, timed_out=True).json
    assert reply["feedback"] == {"verdict": "Time ran out", "lines": []}
    assert reply["next"]["position"] == 2


def test_handing_over_takes_advice_that_was_never_sent(site):
    preview = "It is {{ confidence | percent }} sure."
    person, trial = start(site, "probability", advice="delegate", advice_preview=preview, feedback=False, ask=[SURE])
    chance = (case_number(trial["vignette"]) + 1) / 10
    assert trial["advice"] == f"<p>It is {max(chance, 1 - chance):.0%} sure.</p>"
    assert "chosen" not in person.answer(1, delegated=True).json["next"]
    assert person.answer(1, asks={"sure": ["2"]}).json["feedback"] is None
    row = site.export()["answers"].iloc[0]
    assert row[["delegated", "probability", "advice", "advice_answer"]].tolist() == [1, chance, chance, chance >= 0.5]


@pytest.mark.parametrize("fields", [{"delegated": True}, {"event": "request"}, {"timed_out": True}])
def test_what_a_trial_does_not_offer_is_refused(site, fields):
    person, trial = start(site, "yes_no", advice="after")
    assert person.answer(1, **fields).status_code == 400
    assert person.trial() == trial


def test_following_advice_is_paid_whether_or_not_it_is_right(site):
    person, trial = start(site, "choice", advice="default", bonus={"rule": "agreement", "each": 0.05})
    assert trial["chosen"] == {"choice": ["Red", "Green"][case_number(trial["vignette"]) % 2]}
    feedback = answer_each(person, trial, lambda n: {"choice": "Red"})
    assert feedback[-1]["lines"][-1] == "Your bonus so far: $0.20."
    assert site.export()["participants"]["bonus_cents"].tolist() == [20]


@pytest.mark.parametrize("way", ["before", "after", "on_request", "default", "delegate"])
def test_no_page_speaks_of_an_algorithm_when_the_source_is_another(site, way):
    site.launch(**study_of("yes_no", advice=way, advice_source="other participants"))
    person = site.enter()
    instructions = person.page()
    person.trial()
    person.answer(1, event="request" if way == "on_request" else None)
    assert "other participants" in instructions
    assert "Advice from other participants" in person.page()
    assert "algorithm" not in instructions + person.page()


def test_a_test_run_gives_away_no_real_number(site):
    site.launch(**study_of("number"))
    person = site.enter(site.prolific_link("preview"))
    truths = []
    feedback = answer_each(person, person.trial(), lambda n: truths.append(10 * n) or {"number": "5"})
    assert [each["verdict"] for each in feedback] != [f"The answer was: {truth} euros" for truth in truths]


def test_a_wrong_first_answer_fails_a_catch_trial_although_the_advice_puts_it_right(site):
    catch = [{"text": "Grass is green.", "question": "Is grass green?", "answer": "yes"}]
    person, _ = start(site, "yes_no", advice="after", catch=catch)
    for position in range(1, 10):
        person.answer(position, "no")
        person.answer(position, "yes", stage=2)
    assert site.export()["participants"]["exclusion"].tolist() == ["failed_catch"]
