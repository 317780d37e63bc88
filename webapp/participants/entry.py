"""Let someone in: once per study, and back to where they were if they return."""

import json
import secrets
from contextlib import nullcontext
from typing import NamedTuple

from flask import current_app
from sqlalchemy import Connection, bindparam, insert, select

from webapp import clock
from webapp.database import db, is_sqlite, write
from webapp.database.batches import write_with_others
from webapp.database.keys import keyed_hash
from webapp.database.locks import turn_in_process
from webapp.database.tables import participants, studies, workers
from webapp.participants import coverage, floods, seats, waiting
from webapp.participants.pages import Refusal
from webapp.participants.records import TOKEN_BYTES, Participant
from webapp.participants.seats import Seat
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, WayOut
from webapp.recruiters.tables import strangers
from webapp.studies.store import Study, lock_study, study_by_id
from webapp.studies.timelines import draw_timeline, timeline_json

_KNOWN = (
    select(participants.c.token, workers.c.worker_id, workers.c.submission_id)
    .join_from(workers, participants)
    .where(workers.c.study_id == bindparam("study"), workers.c.worker_key == bindparam("key"))
)
_NEW_PARTICIPANT = insert(participants).returning(participants.c.id)
_NEW_WORKER = insert(workers)


class _Outcome(NamedTuple):
    token: str | None = None
    verdict: waiting.Verdict | None = None


def worker_key(connection: Connection, recruiter: str, worker_id: str) -> str:
    return keyed_hash(connection, f"{recruiter}:{worker_id}").hex()


def identify(connection: Connection, recruiter: str, arrival: Arrival, visit: str) -> str:
    """Volunteers and test runs are told apart by `visit`, a random value in their consent form."""
    if arrival.worker_id is None or arrival.is_test:
        return worker_key(connection, f"visit-{recruiter}", visit)
    return worker_key(connection, recruiter, RECRUITERS[recruiter].usual_spelling(arrival.worker_id))


def entry_links(study: Study, base_url: str) -> dict[str, str]:
    """The links that let newcomers in, by recruiter."""
    return {name: recruiter.link(study, base_url) for name, recruiter in RECRUITERS.items() if recruiter.admits(study)}


def admit(connection: Connection, study: Study, recruiter: str, arrival: Arrival, identity: str) -> str | None:
    """The token of someone who is returning, None for a welcome newcomer, or else a `Refusal`."""
    # Release 0.1 hashed an id as it was spelt, and a hash whose id had been erased could not be made again.
    as_spelt = worker_key(connection, recruiter, arrival.worker_id) if arrival.worker_id else identity
    keys = [identity] if arrival.is_test or as_spelt == identity else [as_spelt, identity]
    for key in keys:
        known = connection.execute(_KNOWN, {"study": study.id, "key": key}).first()
        if known is None:
            continue
        is_erased = known.worker_id is None and arrival.worker_id is not None and not arrival.is_test
        if is_erased or known.submission_id != arrival.submission_id:
            raise Refusal("repeat", study, 409)
        return known.token
    if arrival.is_test:
        return None
    if not RECRUITERS[recruiter].admits(study):
        raise Refusal("not_here", study, 403)
    if study.state != "open":
        raise Refusal(study.state, study)
    earlier = study.frozen.spec.exclude_workers_of
    if earlier:
        theirs = select(workers.c.study_id).join(studies).where(workers.c.worker_key.in_(keys))
        if connection.scalar(theirs.where(studies.c.name.in_(earlier))):
            raise Refusal("excluded", study, 409)
    if seats.is_full(connection, study.id):
        raise Refusal("full", study)
    return None


def start_preview(study: Study, condition: str) -> str:
    """The token of a test run in a condition of the researcher's choosing."""
    block = secrets.choice([cell.block for cell in study.frozen.cells() if cell.condition == condition])
    with write() as connection:
        return _enrol(connection, study, "try", Arrival(is_test=True), secrets.token_hex(32), Seat(condition, block))


def enter(study: Study, recruiter: str, arrival: Arrival, visit: str, address: str) -> str | None:
    """The token of someone who has consented, None if they are to wait for a seat, or else a `Refusal`."""

    def attempt(connection: Connection) -> _Outcome:
        locked = lock_study(connection, study.name) or study
        return _seat(connection, locked, recruiter, arrival, visit, address)

    # Entries take turns on the study's row. Waiting for that here leaves PostgreSQL's few connections free for answers.
    with nullcontext() if is_sqlite(db.engine) else turn_in_process("entries"):
        outcome = write_with_others(attempt)
    if outcome.verdict in ("no_place", "waited"):
        raise Refusal(outcome.verdict, study)  # only now, since raising would have undone the transaction
    return outcome.token


def _seat(connection: Connection, study: Study, recruiter: str, arrival: Arrival, visit: str, address: str) -> _Outcome:
    random = current_app.config["RANDOM"]
    identity = identify(connection, recruiter, arrival, visit)
    token = admit(connection, study, recruiter, arrival, identity)
    if token:
        return _Outcome(token)
    if arrival.is_test:
        cell = random.choice(study.frozen.cells())
        return _Outcome(_enrol(connection, study, recruiter, arrival, identity, Seat(cell.condition, cell.block)))
    network = floods.network_of(connection, study, address)
    turn = waiting.turn_of(connection, study, identity, network)
    seat = seats.take_seat(connection, study.id, network, turn.networks_ahead, random)
    if seat is None:
        return _Outcome(verdict=waiting.wait_or_go(connection, turn))
    turn.leave(connection)
    floods.count_entry(connection, study, network)
    return _Outcome(_enrol(connection, study, recruiter, arrival, identity, seat, network))


def _enrol(
    connection: Connection,
    study: Study,
    recruiter: str,
    arrival: Arrival,
    identity: str,
    seat: Seat,
    network: int | None = None,
) -> str:
    if arrival.is_test:
        floods.drop_old_test_runs(connection, study.id)
    token = secrets.token_urlsafe(TOKEN_BYTES)
    now = clock.now()
    seen = None if arrival.is_test else coverage.seen_in(connection, study, seat.condition)
    timeline = draw_timeline(study.frozen, seat.condition, seat.block, current_app.config["RANDOM"], seen)
    row = {
        "token": token,
        "study_id": study.id,
        "launch_id": study.launch_id,
        "condition": seat.condition,
        "block": seat.block,
        "recruiter": recruiter,
        "is_test": arrival.is_test,
        "is_paid": arrival.worker_id is not None and not arrival.is_test,
        "status": "started",
        "seated": not arrival.is_test,
        "timeline": timeline_json(timeline),
        "step_index": 0,
        "answered": 0,
        "scored": 0,
        "correct": 0,
        "points": 0,
        "failed_checks": 0,
        "flags": "",
        "started_at": now,
        "last_seen_at": now,
        "network": network,
    }
    participant_id = connection.execute(_NEW_PARTICIPANT, row).scalar_one()
    worker = {
        "participant_id": participant_id,
        "study_id": study.id,
        "worker_key": identity,
        "worker_id": None if arrival.is_test else arrival.worker_id,
        "submission_id": arrival.submission_id,
        "details": json.dumps(arrival.details),
    }
    connection.execute(_NEW_WORKER, worker)
    return token


def arrival_of(connection: Connection, participant: Participant) -> Arrival:
    row = connection.execute(select(workers).where(workers.c.participant_id == participant.id)).one()
    return Arrival(row.worker_id, row.submission_id, json.loads(row.details), participant.is_test)


def way_out_for(connection: Connection, participant: Participant) -> WayOut | None:
    """Where someone goes whose part is over. A finisher who then withdraws keeps a finisher's way out."""
    if connection.scalar(select(strangers.c.participant_id).where(strangers.c.participant_id == participant.id)):
        return None
    study = study_by_id(connection, participant.study_id)
    reason = "finished" if participant.finished_at else participant.status
    return RECRUITERS[participant.recruiter].way_out(study, arrival_of(connection, participant), reason)
