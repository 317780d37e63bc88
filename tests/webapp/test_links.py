"""Who gets in by which link, and what it would take to learn the answers."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scipy.stats import binom

from tests.support.recruiting import pay
from tests.support.site import prolific_id
from tests.support.studies import right_answer, write_study
from webapp.judgments.review import chance_of_at_least

RELEASED = Path(__file__).parents[1] / "released/format-1/database.sql"
PROLIFIC_IDS = f"PROLIFIC_PID={prolific_id(900)}&STUDY_ID={prolific_id(0)}&SESSION_ID={prolific_id(901)}"
MTURK_IDS = "assignmentId=3A&hitId=3H&workerId=A1&turkSubmitTo=https://www.mturk.com"
IDS = {"prolific": PROLIFIC_IDS, "mturk": MTURK_IDS, "link": "id=someone", "volunteer": "", "try": ""}
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def key_of(site, recruiter):
    return site.keyed_link(recruiter).partition("key=")[2]


def restore_released(site, *statements):
    with closing(sqlite3.connect("old.sqlite")) as old:
        old.executescript(RELEASED.read_text(encoding="utf-8") + ";".join(statements))
    site.run("restore", "old.sqlite")
    site.name = "battery"  # it has seats to spare


@on_sqlite
def test_a_link_opens_with_its_own_key_and_no_other(small):
    for recruiter, ids in IDS.items():
        others = [key_of(small, other) for other in (*IDS, "kiosk") if other != recruiter]
        for query in (ids, *(f"key={key}&{ids}" for key in ("", small.study.link_key, *others))):
            assert small.consent(f"/s/small/{recruiter}?{query}").status_code == 400
    assert small.export()["participants"].empty
    for recruiter, ids in IDS.items():
        small.enter(f"{small.keyed_link(recruiter)}&{ids}")


@on_sqlite
def test_a_paid_link_needs_its_id_and_an_id_does_not_pay_a_volunteer(small):
    for link in (small.open_link(), small.open_link() + "&id="):
        assert "link is incomplete" in small.client().get(link).text
        assert small.consent(link).status_code == 400
    small.enter(small.volunteer_link() + "&id=someone").finish()
    assert "nothing to pay" in pay(small)


@on_sqlite
def test_the_study_file_can_shut_mturks_link(site):
    assert "/mturk" not in site.launch(recruiters={"mturk": {"enabled": False}})
    assert site.consent(site.mturk_link()).status_code == 403


def test_published_links_work_after_the_upgrade_until_they_are_retired(site):
    restore_released(site)
    old = {name: f"/s/battery/{name}?{IDS[name]}" for name in ("prolific", "mturk")}
    old["volunteers"] = f"/s/battery/link?key={site.study.link_key}"
    old["paid"] = old["volunteers"] + "&id=someone"
    for link in old.values():
        site.enter(link)
    assert site.consent(site.open_link()).status_code == 400
    assert "retire-links battery" in site.launch("battery")

    site.run("retire-links", "battery", "mturk", "link", "--yes")
    assert [site.consent(link).status_code for link in old.values()] == [303, 400, 400, 400]
    site.run("retire-links", "battery", "--yes")
    assert site.consent(old["prolific"]).status_code == 400
    site.enter(site.prolific_link(prolific_id(902)))
    assert "retire-links" not in site.launch("battery")


def test_the_upgrade_knows_an_earlier_worker_in_any_letter_case(site):
    restore_released(
        site,
        "UPDATE participants SET recruiter = 'link' WHERE study_id = 2",
        "UPDATE workers SET worker_id = 'Bob@uni.edu', submission_id = NULL WHERE study_id = 2",
    )
    site.enter(site.open_link() + "&id=BOB@uni.edu")
    assert len(site.export()["participants"]) == 1


@on_sqlite
def test_ids_that_differ_in_letter_case_are_one_person(small):
    bob = small.enter(small.open_link() + "&id=Bob@uni.edu").finish()
    assert small.enter(small.open_link() + "&id=bob@uni.edu").token == bob.token
    assert small.enter(small.mturk_link("a1", "3x")).token == small.enter(small.mturk_link("A1", "3X")).token
    assert pay(small, "--yes").count("@uni.edu") == 1
    small.run("erase", "BOB@UNI.EDU", "--yes")
    assert small.export()["participants"]["status"][0] == "withdrawn"
    small.launch(name="later", exclude_workers_of=["small"])
    assert small.consent(small.open_link() + "&id=bOB@uni.edu").status_code == 409


def test_two_finishers_of_one_assignment_are_noted_even_across_batches(small):
    slow = small.enter(small.mturk_link("A1", "3SHARED"))
    small.enter(small.mturk_link("A2", "3SHARED")).finish()
    assert "notes" not in pay(small, "--yes")
    slow.finish()
    small.enter(small.mturk_link("A3", "3OWN")).finish()
    printed = pay(small, "--yes")
    assert "reading the notes" in printed
    notes = {row[1]: row[-1] for row in csv.reader(printed.splitlines()) if len(row) == 8}
    assert "A1 and A2" in notes["A1"]
    assert notes["A3"] == ""


@on_sqlite
@pytest.mark.parametrize(
    ("best_score", "review", "flagged"),
    [(False, {}, [True, False]), (True, {}, [False, False]), (False, {"honest_accuracy": 0.95}, [False, False])],
)
def test_accuracy_that_honest_work_could_hardly_reach_is_flagged_and_paid(site, best_score, review, flagged):
    table = "id,age,team,score,happened\n"
    for n in range(24):
        happened = 1 - n % 2
        score = 9 * happened if best_score else n // 2
        table += f"c{n},{20 + n},{'Red' if n < 12 else 'Blue'},{score},{happened}\n"
    site.launch(table=table, design={"block_size": 24}, review=review)
    site.enter().finish()
    site.enter().finish(lambda vignette: "no" if "is 20" in vignette or "is 22" in vignette else right_answer(vignette))
    people = site.export()["participants"]
    assert people["flags"].str.contains("too_accurate").tolist() == flagged
    assert people["bonus_cents"].tolist() == [500, 500]


@pytest.mark.parametrize(("correct", "trials", "accuracy"), [(45, 50, 0.7), (0, 8, 0.9), (3600, 5000, 0.7), (9, 9, 1)])
def test_the_tail_agrees_with_scipy(correct, trials, accuracy):
    assert chance_of_at_least(correct, trials, accuracy) == pytest.approx(binom.sf(correct - 1, trials, accuracy))


def test_check_says_when_the_answers_are_worth_learning(laybench, tmp_path):
    def checked(**changes):
        return " ".join(laybench("check", write_study(tmp_path / "study", **changes)).split())

    assert "worth up to $5.00" in checked()
    assert "same cases every time" in checked(design={"block_size": 8})
    assert "Warning" not in checked(trial={"feedback": False})
    assert "Warning" not in checked(trial={"bonus": None})
    assert "learning the answers" not in laybench("check", "recidivism")
