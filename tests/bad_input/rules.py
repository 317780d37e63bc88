"""What must hold after any request, read from the reply and from the database."""

import re
from collections import Counter

from sqlalchemy import select

from webapp.battery.tables import trials
from webapp.database import read
from webapp.database.tables import cells, participants
from webapp.judgments.tables import answers
from webapp.studies.timelines import read_timeline

INLINE = re.compile(r"""<script(?![^>]* src=)|<style|<[^>]* (?:style|on[a-z]+)=["']|(?:href|src)=["']javascript:""")


def check_policy(reply):
    (policy,) = reply.headers.getlist("Content-Security-Policy")
    sources = {name: rest for name, *rest in map(str.split, policy.split(";"))}
    assert sources["default-src"] == ["'none'"] and reply.headers["X-Content-Type-Options"] == "nosniff"
    if "sandbox" in sources:
        assert reply.mimetype.startswith("image/") and not sources["sandbox"] and "script-src" not in sources
        return
    assert all(allowed in (["'self'"], ["'none'"]) for name, allowed in sources.items() if name.endswith("-src"))
    assert sources["base-uri"] == ["'none'"] and {"form-action", "frame-ancestors"} <= sources.keys()
    assert reply.mimetype != "text/html" or not INLINE.search(reply.text)


def stored(site, participant_id, table):
    """A participant's row, and their answers or trials."""
    with site.app.app_context(), read() as connection:
        person = connection.execute(select(participants).where(participants.c.id == participant_id)).one()
        rows = select(table).where(table.c.participant_id == participant_id).order_by(*table.primary_key)
        return person, connection.execute(rows).all()


def check_nothing_is_early(reply, study, person, rows):
    """The reply to someone who has only a participant's address."""
    seen = reply.data.decode(errors="replace") + str(reply.headers)
    assert person.finished_at or not re.search(rf"\b{study.completion_code}\b", seen)
    if study.frozen.spec.kind == "battery":
        return
    rules = study.frozen.spec.conditions[person.condition]
    drawn = read_timeline(person.timeline).steps[1].trials
    ages = [None if trial.is_catch else 20 + int(study.frozen.cases[trial.place].id[-1]) for trial in drawn]
    reached = ages[: person.answered + 1]
    assert {int(age) for age in re.findall(r"This person is (\d+)", seen)} <= set(reached)
    advised = reached if rules.advice == "before" else [ages[row.position - 1] for row in rows]
    assert {int(age) for age in re.findall(r"Advice on (\d+)", seen)} <= set(advised)
    if reply.mimetype == "image/png" and reply.data:
        assert int.from_bytes(reply.data[16:20]) == (reached[-1] or 1), "each image is as wide as its case is old"
    assert rules.feedback or '"verdict"' not in seen


def check_counts(site, study):
    is_battery = study.frozen.spec.kind == "battery"
    with site.app.app_context(), read() as connection:
        people = connection.execute(select(participants).where(participants.c.study_id == study.id)).all()
        counted = connection.execute(select(cells).where(cells.c.study_id == study.id)).all()
    for person, rows in (stored(site, one.id, trials if is_battery else answers) for one in people):
        if not is_battery:
            rows = [row for row in rows if row.stage == study.frozen.spec.conditions[person.condition].stages]
            right = [row.answer == row.outcome for row in rows if not row.is_catch]
            assert (person.scored, person.correct) == (len(right), sum(right))
        assert [row.position for row in rows] == list(range(1, person.answered + 1))
        assert person.status == "started" or not person.seated
        if person.status != "withdrawn":
            total = read_timeline(person.timeline).trials
            assert (person.status == "finished") == bool(person.finished_at) == (person.answered == total)
    valid = [p for p in people if p.status == "finished" and p.exclusion is None and not p.is_test]
    assert Counter((p.condition, p.block) for p in valid) == Counter({(c.condition, c.block): c.valid for c in counted})
