import logging

from sqlalchemy import select

from tests.support.recruiting import PAY_CALL, pay, sums, take_part
from tests.support.site import prolific_id
from webapp.database import db, read


def everything_stored(site):
    with site.app.app_context(), read() as connection:
        rows = [row for table in db.metadata.tables.values() for row in connection.execute(select(table))]
    return repr(rows).encode() + b"".join(path.read_bytes() for path in site.folder.glob("instance/*"))


def test_erasing_a_worker_deletes_their_answers_in_every_study_and_keeps_the_money(small):
    worker = "abc" * 8
    small.enter(small.prolific_link(worker)).finish(gender="Man")
    pay(small, "--yes")
    small.launch(name="second")
    small.enter(small.prolific_link(worker)).finish()
    small.enter().finish()
    small.run("erase", worker, input="n\n")
    assert len(small.export()["answers"]) == 10
    assert "p00001 in small, p00002 in second" in small.run("erase", worker.upper(), input="y\n")
    assert set(small.export()["answers"]["participant"]) == {"p00003"}
    assert sums(small) == (1200, 0, 0, 0)
    small.name = "small"
    export = small.export()
    assert export["answers"].empty
    assert export["participants"]["survey_gender"].isna().all()
    assert export["participants"]["status"].tolist() == ["withdrawn"]
    assert sums(small) == (0, 0, 0, 600)
    assert "Check the id" in small.run("erase", "nobody", ok=False)


def test_identifiers_go_only_when_money_is_settled_and_repeats_are_still_refused(live, prolific):
    finisher = take_part(live, prolific)
    link = live.open_link() + "&id=someone-by-link"
    live.enter(link).finish()
    quitter = live.enter(prolific.join()[1])
    assert "$12.00" in live.run("erase", "--identifiers", "--yes", ok=False)
    prolific.fail(PAY_CALL, 502, after=True)
    pay(live, "--yes", ok=False)
    assert "$5.00" in live.run("erase", "--identifiers", "small", "--yes", ok=False)
    pay(live, "--yes")
    assert "still be working" in live.run("erase", "--identifiers", "small", "--yes", ok=False)
    live.wait(minutes=11)
    assert "not closed" in live.run("erase", "--identifiers", "small", "--yes", ok=False)
    live.run("close", "small")
    assert "24 hours" in live.run("erase", "--identifiers", "small", "--yes", ok=False)
    assert quitter.answer_all(limit=1)
    live.wait(minutes=24 * 60)
    assert "Erased 3 worker ids" in live.run("erase", "--identifiers", "small", input="y\n")
    stored = everything_stored(live)
    assert not any(text.encode() in stored for text in (finisher["participant"], finisher["id"], "someone-by-link"))
    assert sums(live) == (0, 0, 0, 1200)
    assert len(live.export()["answers"]) == 11
    for again in (link, prolific.join(finisher["participant"])[1]):
        assert "already taken part" in live.consent(again).text
    assert quitter.answer(1).status_code == 404
    assert finisher["participant"] not in pay(live)
    assert "have been erased" in pay(live, "--batch", 1, ok=False)
    live.run("erase", finisher["participant"], "--yes")
    assert len(live.export()["answers"]) == 6


def test_a_failed_request_is_logged_without_its_token(small, monkeypatch, caplog):
    person = small.enter()

    def fail(*_, **__):
        raise RuntimeError(f"Could not serve {person.address} after {small.prolific_link(prolific_id(7))}")

    small.app.config["PROPAGATE_EXCEPTIONS"] = False
    monkeypatch.setattr("webapp.participants.records.by_token", fail)
    assert small.client().get(person.address).status_code == 500
    logging.getLogger("gunicorn.error").error("Error handling request %s", person.address)
    assert "Traceback" in caplog.text
    assert caplog.text.count("/p/[hidden]") == 3
    assert person.token not in caplog.text
    assert prolific_id(7) not in caplog.text
