"""What a researcher meets off the straight path: pausing, a command run twice, the wrong folder, a restore."""

from contextlib import closing

import pytest
from sqlalchemy import event, select

from tests.support.dashboard import Researcher, fail_the_catch, login_link
from tests.support.recruiting import PAY_CALL, pay, recruit, sums, take_part
from tests.support.site import Person, Site
from webapp.database import db, snapshot
from webapp.database.tables import participants


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def restored(site, *options):
    new = Site(site.folder, f"sqlite:///{site.folder}/new.sqlite")
    new.name = site.name
    new.run("restore", "old.sqlite", *options)
    return closing(new)


def test_pausing_and_closing_reach_prolific_or_say_that_they_did_not(live, prolific, monkeypatch):
    for command, status in (("pause", "PAUSED"), ("pause", "PAUSED"), ("resume", "ACTIVE"), ("close", "PAUSED")):
        live.run(command, "small")
        assert prolific.study["status"] == status
    researcher = Researcher(live).follow_link()
    assert researcher.post("/state", state="open").status_code == 303
    assert prolific.study["status"] == "ACTIVE"
    prolific.fail("transition/$", 503)
    researcher.post("/state", state="paused")
    assert live.study.state == "paused"
    assert "Prolific could not be told that the study is paused" in researcher.text()
    assert "Try again" in researcher.text()
    assert "could not be told" in live.run("status")
    researcher.post("/state", state="paused")
    assert prolific.study["status"] == "PAUSED"
    assert "could not be told" not in researcher.text()
    prolific.fail("transition/$", "drop", after=True)
    assert "Started" in live.run("resume", "small")
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    assert "PROLIFIC_API_TOKEN is not set" in live.run("close", "small", ok=False)
    assert live.study.state == "closed"


def test_a_pilot_run_twice_is_one_pilot(small, prolific):
    for asked in (3, 3, 5):
        recruit(small, "--places", asked, "--yes")
        assert prolific.study["total_available_places"] == asked


def test_a_timer_with_no_budget_does_not_buy_places_without_end(site, prolific):
    site.launch(trial={"target": 1})
    for _ in range(2):
        recruit(site, "--yes")
        while prolific.open_places:
            take_part(site, prolific, fail_the_catch)
    assert "12 places for 4 seats" in recruit(site, "--yes", ok=False)
    assert "making 12" in recruit(site, input="y\n")


def test_the_wrong_folder_gets_no_database(site):
    for command in ("pay", "recruit", "export", "login", "backup", "erase someone", "close small", "status small"):
        assert "current folder" in site.run(*command.split(), ok=False)
    assert not list(site.folder.iterdir())


@pytest.mark.parametrize(("outcome", "issued"), [("paid", ["p00002"]), ("unpaid", ["p00001", "p00002"])])
def test_a_restored_backup_issues_no_sheet_twice_and_replaces_none(small, outcome, issued):
    small.enter(small.open_link() + "&id=early").finish()
    small.run("backup", "--out", "old.sqlite")
    pay(small, "--yes")
    first = (small.folder / "payments/small-batch-1/link.csv").read_text()
    with restored(small) as new:
        assert "--resolve restored" in pay(new, "--yes")
        assert sums(new) == (600, 0, 0, 0)
        pay(new, "--resolve", "restored", "--as", outcome, "--yes")
        new.enter(new.open_link() + "&id=late").finish()
        if outcome == "paid":  # that batch might have held them too
            assert "since-backup" in pay(new, "--yes")
            pay(new, "--resolve", "since-backup", "--as", "unpaid", "--yes")
        pay(new, "--yes")
        assert sums(new) == (0, 0, 0, 1200)
    assert (small.folder / "payments/small-batch-1/link.csv").read_text() == first
    lines = (small.folder / "payments/small-batch-1-2/link.csv").read_text().splitlines()
    assert [line[:6] for line in lines[1:]] == issued


def test_someone_who_finishes_again_after_a_restore_is_neither_paid_twice_nor_valid(small):
    midway = small.enter(small.open_link() + "&id=midway")
    midway.answer_all(limit=2)
    small.enter(small.open_link() + "&id=quitter")
    small.run("backup", "--out", "old.sqlite")
    midway.finish()
    small.enter(small.open_link() + "&id=forgotten").finish()
    pay(small, "--yes")
    with restored(small) as new:
        Person(new.client(), midway.address).finish()
        for worker in ("forgotten", "newcomer"):
            new.enter(new.open_link() + f"&id={worker}").finish()
        output = pay(new, "--yes")
        assert "nothing to pay" in output
        assert "p00001  midway  $6.00" in output
        pay(new, "--resolve", "midway", "--resolve", "forgotten", "--as", "paid", "--yes")
        pay(new, "--resolve", "since-backup", "--as", "unpaid", "--yes")
        assert "for 1: $1.00 base pay" in pay(new, "--yes")
        assert sums(new) == (0, 0, 0, 1800)
        exclusions = new.export()["participants"]["exclusion"].fillna("")
        assert exclusions.tolist() == ["replayed", "unfinished", "replayed", ""]


def test_a_move_that_lost_nothing_holds_and_excludes_nobody(small):
    midway = small.enter()
    small.run("backup", "--out", "old.sqlite")
    with restored(small, "--nothing-lost") as new:
        Person(new.client(), midway.address).finish()
        assert "Issued batch 1" in pay(new, "--yes")
        assert new.export()["participants"]["exclusion"].isna().all()


def test_a_raise_that_was_paid_after_the_backup_is_not_issued_again(small):
    small.enter().finish()
    pay(small, "--yes")
    small.run("backup", "--out", "old.sqlite")
    with restored(small) as new:
        new.launch(pay={"base": 1.25})
        assert "nothing to pay" in pay(new, "--yes")
        pay(new, "--resolve", "restored", "--as", "unpaid", "--yes")
        assert "$0.25 bonuses" in pay(new, "--yes")


def test_a_bonus_on_its_way_to_someone_who_was_midway_is_not_paid_again(live, prolific):
    prolific.is_slow_to_pay = True
    submission, link = prolific.join()
    midway = live.enter(link)
    live.run("backup", "--out", "old.sqlite")
    midway.finish()
    prolific.hand_in(submission)
    pay(live, "--yes")
    with restored(live) as new:
        Person(new.client(), midway.address).finish()
        assert "1 must wait" in pay(new, "--yes")
        prolific.land()
        new.wait(minutes=60)
        assert "hold 1" in pay(new, "--yes")
    assert prolific.received(submission) == 600


def test_a_restored_copy_opens_no_places_at_an_address_that_serves_the_original(live, prolific):
    take_part(live, prolific, fail_the_catch)
    live.run("backup", "--out", "old.sqlite")
    with restored(live) as copy:
        assert "does not serve this database" in copy.run("recruit", "--yes", ok=False)
    assert prolific.study["total_available_places"] == 8


def test_a_restored_backup_waits_for_bonuses_on_their_way(live, prolific):
    prolific.is_slow_to_pay = True
    paid = take_part(live, prolific)
    late = take_part(live, prolific, hand_in=False)
    live.run("backup", "--out", "old.sqlite")
    pay(live, "--yes")
    prolific.hand_in(late)
    with restored(live) as new:
        assert "2 must wait" in pay(new, "--yes")
        assert prolific.count(PAY_CALL) == 1
        prolific.land()
        new.wait(minutes=60)
        assert "hold 1" in pay(new, "--yes")
        pay(new, "--resolve", "held", "--as", "paid", "--yes")
        prolific.land()
        assert paid["bonus_payments"] == late["bonus_payments"] == [500]
        assert sums(new) == (0, 0, 0, 1200)


def test_a_restored_database_is_private_and_revives_no_login(small):
    link = login_link(small)
    small.run("backup", "--out", "old.sqlite")
    with restored(small) as new:
        assert new.client().get(link).status_code == 403
        assert not any(file.stat().st_mode & 0o077 for file in small.folder.glob("new.sqlite*"))


def test_withdrawn_answers_leave_the_disk_even_during_an_export(site):
    site.launch(survey=[{"name": "note", "text": "Anything else?", "type": "text"}])

    def on_disk(text):
        return any(text.encode() in file.read_bytes() for file in site.folder.glob("instance/*"))

    first, second = (site.enter().finish(note=note) for note in ("first secret", "second secret"))
    assert on_disk("first secret")
    first.post("/withdraw")
    assert not on_disk("first secret")
    assert on_disk("second secret")
    with site.app.app_context(), snapshot() as connection:
        connection.execute(select(participants)).all()
        assert second.post("/withdraw").status_code == 303
    assert not on_disk("second secret")


def test_a_way_out_takes_one_connection(live, prolific):
    person = live.enter(prolific.join()[1])
    held = []
    person.post("/withdraw")
    with live.app.app_context():
        pool = db.engine.pool
    event.listen(pool, "checkout", lambda *_: held.append(pool.checkedout()))
    assert "complete?cc=" in person.page()
    assert max(held) == 1
