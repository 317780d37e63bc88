"""Run the engine for a stored participant: lock their row, take their responses, and store what they came to."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple, cast

from sqlalchemy import Connection, Insert, Select, Table, bindparam, insert, select

from webapp import clock
from webapp.database import read
from webapp.database.batches import write_with_others
from webapp.participants import engine, records
from webapp.participants.flags import exclusion_for
from webapp.participants.records import Change, Participant
from webapp.studies.store import frozen_study
from webapp.studies.timelines import read_timeline, timeline_json
from webapp.timeline.log import Log, Row
from webapp.timeline.responses import Response, Unfit
from webapp.timeline.screens import Screen
from webapp.timeline.steps import Feedback, Progress, Sitting, Tally


class Reply(NamedTuple):
    is_taken: bool  # False if the responses were not due
    feedback: Feedback | None
    next: Screen | None  # if the step that is now due takes the same kind of response


class _Request(NamedTuple):
    token: str
    responses: Sequence[Response]
    address: str


class _Tried(NamedTuple):
    sitting: Sitting[Any]
    is_taken: bool


class StoredLog(Log):
    """Reads a participant's rows when a step asks for them, and each trial's only once."""

    def __init__(self, connection: Connection, participant: Participant) -> None:
        super().__init__()
        self._connection: Connection | None = connection
        self._participant = participant
        self._stored: dict[tuple[Table, int], list[Row]] = {}

    def note_commit(self) -> None:
        """The transaction is over: what was added is stored, and its connection is gone."""
        self._connection = None

    def at(self, table: Table, position: int) -> list[Row]:
        added = super().at(table, position)
        if (table, position) in self._stored:
            return self._stored[table, position] + added
        if added or position > self._participant.answered + 1:  # a step looks before it adds to a trial
            return added
        self._stored[table, position] = self._read(_select_trial(table), position=position)
        return self._stored[table, position]

    def all(self, table: Table) -> list[Row]:
        unstored = super().all(table) if self._connection else []
        return self._read(_select_all(table)) + unstored

    def _read(self, query: Select[Any], **values: int) -> list[Row]:
        with nullcontext(self._connection) if self._connection else read() as connection:
            result = connection.execute(query, {"participant": self._participant.id, **values})
            columns = list(result.keys())
            return [dict(zip(columns, row, strict=True)) for row in result]


def sitting_of(connection: Connection, participant: Participant, address: str = "") -> Sitting[Any]:
    """Use it while the connection is open, since its log reads on demand."""
    progress = Progress(
        status=participant.status,
        step_index=participant.step_index,
        answered=participant.answered,
        tally=Tally(participant.scored, participant.correct, participant.points),
        failed_checks=participant.failed_checks,
        flags=participant.flags,
        exclusion=participant.exclusion,
        notes=json.loads(participant.notes) if participant.notes else {},
        base_cents=participant.base_cents,
        bonus_cents=participant.bonus_cents,
    )
    return Sitting(
        study=frozen_study(connection, participant.launch_id),
        condition=participant.condition,
        block=participant.block,
        timeline=read_timeline(participant.timeline),
        progress=progress,
        log=StoredLog(connection, participant),
        token=participant.token,
        address=address,
        is_test=participant.is_test,
        is_paid=participant.is_paid,
        started_at=participant.started_at,
        now=clock.now(),
    )


def respond(token: str, responses: Sequence[Response], address: str = "") -> Reply:
    """Store all of the responses or none, and return only once they are on disk."""
    sitting, is_taken = write_with_others("responses", _take_all, _Request(token, responses, address), key=token)
    cast(StoredLog, sitting.log).note_commit()
    last = responses[-1]  # the reply is worded only now, so that nobody waits for that
    feedback = engine.feedback(sitting, last) if is_taken else None
    return Reply(is_taken, feedback, engine.screen(sitting) if engine.takes(sitting.step, last) else None)


def _take_all(connection: Connection, requests: list[_Request]) -> list[_Tried | Exception]:
    """Several people's rows are locked, added and changed with one statement each."""
    people = records.lock_all(connection, [request.token for request in requests])
    unstored = _Unstored(connection)
    results: list[_Tried | Exception] = []
    for request in requests:
        before = people.get(request.token)
        if before is None:
            results.append(records.NoParticipant())
            continue
        sitting = sitting_of(connection, before, request.address)
        timeline = sitting.timeline
        try:
            engine.accept(sitting, request.responses)
        except engine.NotDue:
            results.append(_Tried(sitting_of(connection, before, request.address), is_taken=False))
        except (Unfit, engine.NoSuchTrials) as error:
            results.append(error)
        else:
            unstored.add(before, sitting, is_redrawn=sitting.timeline is not timeline)
            results.append(_Tried(sitting, is_taken=True))
    unstored.store()
    return results


def store(connection: Connection, before: Participant, sitting: Sitting[Any], *, is_redrawn: bool) -> None:
    """Write a sitting's progress, and the rows that its log has added. The caller has locked the participant."""
    unstored = _Unstored(connection)
    unstored.add(before, sitting, is_redrawn=is_redrawn)
    unstored.store()


def _after(connection: Connection, before: Participant, sitting: Sitting[Any], *, is_redrawn: bool) -> Participant:
    """The participant's row, with the progress of this sitting."""
    progress = sitting.progress
    finishes = progress.status == "finished" and before.status == "started"
    changes: dict[str, Any] = {
        "status": before.status if finishes else progress.status,
        "step_index": progress.step_index,
        "answered": progress.answered,
        **progress.tally._asdict(),
        "failed_checks": progress.failed_checks,
        "flags": progress.flags,
        "exclusion": progress.exclusion,
        "notes": json.dumps(progress.notes) if progress.notes else None,
    }
    if is_redrawn:
        changes["timeline"] = timeline_json(sitting.timeline)
    if not sitting.log.added and all(getattr(before, name) == value for name, value in changes.items()):
        return before  # a repeat is no sign of work, so it keeps no seat
    if before.status != "started":
        if progress.flags != before.flags:  # raised in the survey, after the review that comes with finishing
            changes["exclusion"] = progress.exclusion or exclusion_for(progress.flags, sitting.study.spec.review)
        return records.changed(before, **changes)
    after = records.changed(before, last_seen_at=sitting.now, seated=True, **changes)  # also after a long silence
    return records.finished(connection, after, bonus_cents=progress.bonus_cents or 0) if finishes else after


class _Unstored:
    """What the responses of one transaction have come to."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._changes: list[Change] = []
        self._rows: dict[tuple[Table, tuple[str, ...]], list[Row]] = defaultdict(list)  # by table and columns

    def add(self, before: Participant, sitting: Sitting[Any], *, is_redrawn: bool) -> None:
        after = _after(self._connection, before, sitting, is_redrawn=is_redrawn)
        if after is not before:
            self._changes.append(Change(before, after))
        for table, rows in sitting.log.added.items():
            for row in rows:
                self._rows[table, tuple(row)].append({"participant_id": before.id, **row})

    def store(self) -> None:
        for (table, _columns), rows in self._rows.items():
            self._connection.execute(_insert(table), rows)
        records.store(self._connection, self._changes)


@cache
def _insert(table: Table) -> Insert:
    return insert(table)


@cache
def _select_all(table: Table) -> Select[Any]:
    return select(table).where(table.c.participant_id == bindparam("participant")).order_by(*table.primary_key)


@cache
def _select_trial(table: Table) -> Select[Any]:
    return _select_all(table).where(table.c.position == bindparam("position"))
