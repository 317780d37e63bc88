"""A participant's row: finding it, and changing it so that the cell's counts stay true."""

import re
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, false, select, update
from werkzeug.exceptions import NotFound

from webapp import clock
from webapp.database.tables import cells, participants
from webapp.money import to_cents
from webapp.participants import coverage
from webapp.participants.flags import exclusion_for
from webapp.studies.store import study_by_id

TOKEN_BYTES = 24
PILOT = "pilot"  # the exclusion of everyone in a pilot that has ended
IS_PILOT = participants.c.exclusion.is_not_distinct_from(PILOT)
_TOKEN = re.compile(r"[A-Za-z0-9_-]{32}")


class Participant(NamedTuple):
    id: int
    token: str
    study_id: int
    launch_id: int
    condition: str
    block: str
    recruiter: str
    is_test: bool
    is_paid: bool
    status: str  # started, finished, withdrawn or screened_out
    step_index: int
    exclusion: str | None
    seated: bool
    timeline: str
    notes: str | None
    answered: int
    scored: int
    correct: int
    points: int
    failed_checks: int
    flags: str
    started_at: int
    last_seen_at: int
    finished_at: int | None
    base_cents: int | None
    bonus_cents: int | None

    @property
    def is_valid(self) -> bool:
        return self.status == "finished" and self.exclusion is None and not self.is_test

    @property
    def may_hold_seat(self) -> bool:
        return self.status == "started" and self.exclusion is None and not self.is_test


SELECT_PARTICIPANTS = select(*(participants.c[name] for name in Participant._fields))
_BY_TOKEN = SELECT_PARTICIPANTS.where(participants.c.token == bindparam("token"))
_LOCKED_BY_TOKEN = _BY_TOKEN.with_for_update(key_share=True)
_UPDATE = update(participants).where(participants.c.id == bindparam("participant"))


def code(participant_id: int) -> str:
    """What a participant is called in exports and on the dashboard."""
    return f"p{participant_id:05}"


def real_participants(study_id: int) -> ColumnElement[bool]:
    """Test runs count toward nothing."""
    return and_(participants.c.study_id == study_id, participants.c.is_test == false())


def by_token(connection: Connection, token: str, *, lock: bool = False) -> Participant:
    statement = _LOCKED_BY_TOKEN if lock else _BY_TOKEN
    row = connection.execute(statement, {"token": token}).first() if _TOKEN.fullmatch(token) else None
    if row is None:
        raise NotFound("No participant has this token.")
    return Participant._make(row)


def by_id(connection: Connection, participant_id: int) -> Participant:
    """Lock a participant, in order to change them."""
    statement = SELECT_PARTICIPANTS.where(participants.c.id == participant_id).with_for_update(key_share=True)
    return Participant._make(connection.execute(statement).one())


def change(connection: Connection, before: Participant, **changes: Any) -> Participant:
    """The one way to change a participant, whose row the caller has locked."""
    after = before._replace(**changes)
    if before.exclusion == PILOT:
        after = after._replace(exclusion=PILOT)
    if after.seated and not after.may_hold_seat:
        after = after._replace(seated=False)
    changed = {name: new for name, old, new in zip(Participant._fields, before, after, strict=True) if old != new}
    if after.is_valid and not before.is_valid:
        changed["network"] = None
    if changed:
        connection.execute(_UPDATE, {"participant": before.id, **changed})
    gained = after.is_valid - before.is_valid
    if gained:
        cell = (cells.c.study_id == after.study_id, cells.c.condition == after.condition, cells.c.block == after.block)
        connection.execute(update(cells).where(*cell).values(valid=cells.c.valid + gained))
        keys = coverage.counted(connection, before.launch_id, before.condition, before.block, before.timeline)
        coverage.add_valid(connection, before.study_id, before.condition, keys, gained)
    return after


def advance(connection: Connection, before: Participant, **changes: Any) -> Participant:
    """Record something that the participant did. Someone who comes back after a silence counts as seated again."""
    return change(connection, before, last_seen_at=clock.now(), seated=True, **changes)


def finish(connection: Connection, before: Participant, *, bonus_cents: int) -> Participant:
    """Base pay is the newest launch's, since it may rise while a study runs."""
    spec = study_by_id(connection, before.study_id).frozen.spec
    return change(
        connection,
        before,
        exclusion=before.exclusion or exclusion_for(before.flags, spec.review),
        status="finished",
        finished_at=clock.now(),
        base_cents=to_cents(spec.pay.base) if before.is_paid else 0,
        bonus_cents=bonus_cents if before.is_paid else 0,
    )
