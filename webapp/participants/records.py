"""A participant's row: finding it, and changing it so that the cell's counts stay true."""

import re
from collections.abc import Sequence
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


class Change(NamedTuple):
    before: Participant
    after: Participant


class NoParticipant(NotFound):
    description = "No participant has this token."


SELECT_PARTICIPANTS = select(*(participants.c[name] for name in Participant._fields))
_BY_TOKEN = SELECT_PARTICIPANTS.where(participants.c.token == bindparam("token"))
_LOCKED_BY_TOKEN = _BY_TOKEN.with_for_update(key_share=True)
_LOCKED_BY_TOKENS = (
    SELECT_PARTICIPANTS.where(participants.c.token.in_(bindparam("tokens")))
    .order_by(participants.c.id)  # so that two servers never each wait for a row that the other holds
    .with_for_update(key_share=True)
)
_UPDATE = update(participants).where(participants.c.id == bindparam("participant"))
_RECOUNT = (
    update(cells)
    .where(cells.c.study_id == bindparam("study"))
    .where(cells.c.condition == bindparam("arm"), cells.c.block == bindparam("cell_block"))
    .values(valid=cells.c.valid + bindparam("gained"))
)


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
        raise NoParticipant
    return Participant._make(row)


def lock_all(connection: Connection, tokens: Sequence[str]) -> dict[str, Participant]:
    """Those who have any of these tokens, by token."""
    rows = connection.execute(_LOCKED_BY_TOKENS, {"tokens": [token for token in tokens if _TOKEN.fullmatch(token)]})
    return {person.token: person for person in map(Participant._make, rows.all())}


def by_id(connection: Connection, participant_id: int) -> Participant:
    """Lock a participant, in order to change them."""
    statement = SELECT_PARTICIPANTS.where(participants.c.id == participant_id).with_for_update(key_share=True)
    return Participant._make(connection.execute(statement).one())


def change(connection: Connection, before: Participant, **changes: Any) -> Participant:
    """Change a participant, whose row the caller has locked."""
    after = changed(before, **changes)
    store(connection, [Change(before, after)])
    return after


def changed(before: Participant, **changes: Any) -> Participant:
    """What a participant would become. Nothing is stored."""
    after = before._replace(**changes)
    if before.exclusion == PILOT:
        after = after._replace(exclusion=PILOT)
    if after.seated and not after.may_hold_seat:
        after = after._replace(seated=False)
    return after


def finished(connection: Connection, before: Participant, *, bonus_cents: int) -> Participant:
    """As `changed`, by finishing. Base pay is the newest launch's, since it may rise while a study runs."""
    spec = study_by_id(connection, before.study_id).frozen.spec
    return changed(
        before,
        exclusion=before.exclusion or exclusion_for(before.flags, spec.review),
        status="finished",
        finished_at=clock.now(),
        base_cents=to_cents(spec.pay.base) if before.is_paid else 0,
        bonus_cents=bonus_cents if before.is_paid else 0,
    )


def store(connection: Connection, changes: Sequence[Change]) -> None:
    """The one way in which participants' rows change. The caller has locked them."""
    columns = {
        name
        for before, after in changes
        for name, old, new in zip(Participant._fields, before, after, strict=True)
        if old != new
    }
    if not columns:
        return
    rows = [{"participant": after.id, **{name: getattr(after, name) for name in columns}} for _, after in changes]
    connection.execute(_UPDATE, rows)
    recounted = [change for change in changes if change.before.is_valid != change.after.is_valid]
    recounted.sort(key=lambda change: _cell_of(change.before))  # every server locks cells in the same order
    for before, after in recounted:
        _recount(connection, before, gained=after.is_valid - before.is_valid)


def _cell_of(person: Participant) -> tuple[int, str, str]:
    return person.study_id, person.condition, person.block


def _recount(connection: Connection, person: Participant, *, gained: int) -> None:
    if gained > 0:
        connection.execute(_UPDATE, {"participant": person.id, "network": None})
    cell = {"study": person.study_id, "arm": person.condition, "cell_block": person.block}
    connection.execute(_RECOUNT, {**cell, "gained": gained})
    keys = coverage.counted(connection, person.launch_id, person.condition, person.block, person.timeline)
    coverage.add_valid(connection, person.study_id, person.condition, keys, gained)
