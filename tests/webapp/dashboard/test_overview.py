import json

import pandas as pd
import pytest
from sqlalchemy import insert

from tests.support.dashboard import Researcher, fail_the_catch, set_flags, status
from tests.support.site import Person
from tests.support.studies import right_answer, wrong_answer
from webapp.database import write
from webapp.participants import records
from webapp.recruiters.tables import strangers


def no_bonus(vignette):
    return "yes" if "Grass" in vignette else wrong_answer(vignette)


def test_the_page_the_terminal_and_json_agree_with_the_export(site):
    site.launch(pay={"budget": 100}, trial={"target": 3})
    site.enter().answer_all(limit=1)  # goes silent
    for minutes, choose in [(2, right_answer), (3, no_bonus), (4, fail_the_catch), (9, right_answer)]:
        person = site.enter()
        site.wait(minutes)
        set_flags(site, person.finish(choose), {2: "fast away", 4: "fast"}.get(minutes, ""))
    site.enter().post("/withdraw")
    site.enter()  # reads the instructions

    view, people = status(site), site.export()["participants"]
    funnel = view["funnel"]
    assert [funnel[stage] for stage in ("consented", "began", "finished", "valid")] == [7, 5, 4, 3]
    assert funnel["standings"] == {
        "valid": 3,
        "excluded": 1,
        "active": 1,
        "silent": 1,
        "withdrawn": 1,
        "screened_out": 0,
    }
    assert funnel["exclusions"] == {"failed_catch": 1}
    assert funnel["flagged"] == 2
    assert {flag: people for flag, people in funnel["flags"].items() if people} == {"fast": 2, "away": 1}
    assert view["seats"] == {"target": 12, "filled": 3, "surplus": 0}
    assert (view["money"]["owed_cents"], view["money"]["paid_cents"]) == (1900, 0)
    assert view["links"]["link"] == "http://127.0.0.1:8000" + site.open_link()

    people["seconds"] = (
        pd.to_datetime(people["finished_at"]) - pd.to_datetime(people["started_at"])
    ).dt.total_seconds()
    for condition in [*view["conditions"], {"name": None, "funnel": funnel, "cells": []}]:
        own = people[people["condition"] == condition["name"]] if condition["name"] else people
        shown, valid = condition["funnel"], own[own["exclusion"].isna()]
        assert (shown["consented"], shown["valid"]) == (len(own), len(valid))
        assert all(cell["valid"] == (valid["block"] == cell["block"]).sum() for cell in condition["cells"])
        assert shown["median_seconds"] == pytest.approx(own["seconds"].median(), abs=0.51)
        hourly = (own["base_cents"] + own["bonus_cents"]).mean() * 3600 / own["seconds"].median()
        assert shown["hourly_total_cents"] == pytest.approx(hourly, rel=0.01)
    assert funnel["hourly_base_cents"] == pytest.approx(100 * 60 / 3.5, rel=0.05)

    consented = " ".join(str(condition["funnel"]["consented"]) for condition in view["conditions"])
    for text in (Researcher(site).follow_link().text(), " ".join(site.run("status").split())):
        for words in ("3 of 12", f"Consented 7 {consented}", "Failed a catch trial 1", "Owed $19.00"):
            assert words in text


def test_volunteers_and_invented_ids_do_not_distort_hourly_pay(small):
    worker, volunteer = small.enter(), small.enter(small.volunteer_link())
    small.wait(30)
    worker.finish()
    volunteer.finish()
    for _ in range(3):
        invented = small.enter().finish(no_bonus)
        with small.app.app_context(), write() as connection:
            person = records.by_token(connection, invented.token, lock=True)
            records.change(connection, person, exclusion="unknown_to_recruiter")
            connection.execute(insert(strangers).values(participant_id=person.id, answered=person.answered))
    funnel = status(small)["funnel"]
    assert funnel["exclusions"] == {"unknown_to_recruiter": 3}
    assert [funnel["median_seconds"], funnel["hourly_total_cents"]] == pytest.approx([1800, 1200], rel=0.02)


def test_fifty_previews_change_no_count_export_or_payment(small, researcher):
    small.enter().finish()
    before = status(small)
    for number in range(50):
        condition = ["plain", "detailed"][number % 2]
        reply = researcher.post("/preview", condition=condition)
        if number < 2:
            person = Person(small.client(), reply.location)
            shown = " ".join(reply["next"]["vignette"] for reply in person.answer_all()[:-1])
            assert ("team" in shown) == (condition == "detailed")
    assert {**status(small), "as_of": None} == {**before, "as_of": None}
    assert len(small.export()["participants"]) == len(researcher.listed()) == 1
    assert researcher.post("/preview", condition="unknown").status_code == 400


def test_pausing_and_closing_stop_only_newcomers_and_only_of_that_study(small, researcher):
    inside, link = small.enter(), small.prolific_link()
    small.launch(name="other", title="Other & \x1b[2J<3")
    for act, state in [
        (lambda: researcher.post("/state", state="paused"), "paused"),
        (lambda: small.run("resume", "small"), "open"),
        (lambda: small.run("pause", "small"), "paused"),
        (lambda: researcher.post("/state", state="open"), "open"),
        (lambda: small.run("close", "small"), "closed"),
    ]:
        act()
        assert [view["state"] for view in json.loads(small.run("status", "--json"))["studies"]] == [state, "open"]
        assert ("I agree" in small.client().get(link).text) == (state == "open")
    assert "Closed" in researcher.text() and small.study.completion_code not in inside.finish().page()
    assert "Return to Prolific" in inside.page()

    assert researcher.post("/state", state="deleted").status_code == 400
    assert researcher.client.get("/dashboard/studies/no%00ne").status_code == 404
    assert 'Did you mean "small"' in small.run("close", "smal", ok=False)
    assert "Other &amp; \x1b[2J&lt;3" in researcher.client.get("/dashboard", follow_redirects=True).text
    assert "Other &  [2J<3" in small.run("status", "other")


def test_only_links_that_let_people_in_are_shown_at_the_public_address(site, monkeypatch):
    monkeypatch.setenv("PUBLIC_URL", "https://lab.example/")
    site.launch(recruiters={"mturk": {"enabled": False}})
    links = status(site)["links"]
    assert "prolific" in links and "mturk" not in links and links["link"] == "https://lab.example" + site.open_link()
    text = Researcher(site).follow_link().text("/recruit")
    assert all(link in text for link in links.values()) and "mturk" not in text


def test_status_in_an_empty_folder_says_so_and_creates_nothing(laybench, tmp_path):
    assert "No study has been launched" in laybench("status")
    assert json.loads(laybench("status", "--json")) == {"studies": []}
    assert list(tmp_path.iterdir()) == []


def test_the_funnel_leaves_out_a_pilot_that_has_ended(small):
    piloted = small.enter()
    small.wait(30)
    set_flags(small, piloted.finish(), "away")
    small.enter()
    small.run("end-pilot", "small", "--yes")
    person = small.enter()
    small.wait(2)
    person.finish()
    funnel = status(small)["funnel"]
    assert [funnel[key] for key in ("consented", "began", "finished", "valid")] == [1, 1, 1, 1]
    assert funnel["exclusions"] == {}
    assert funnel["flags"]["away"] == 0
    assert funnel["median_seconds"] == pytest.approx(120, abs=20)
