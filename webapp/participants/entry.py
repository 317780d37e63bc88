"""Let someone in: once per study, and back to where they were if they return."""

import json
import secrets
from contextlib import nullcontext
from threading import Lock

from flask import current_app
from sqlalchemy import Connection, bindparam, insert, select

from webapp import clock
from webapp.database import db, is_sqlite, write
from webapp.database.batches import write_with_others
from webapp.database.keys import keyed_hash
from webapp.database.tables import participants, studies, workers
from webapp.participants import floods, seats
from webapp.participants.pages import Refusal
from webapp.participants.records import TOKEN_BYTES, Participant
from webapp.pay.tables import strangers
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, WayOut
from webapp.studies.store import Study, lock_study, study_by_id

_KNOWN = (
    select(participants.c.token, workers.c.worker_id, workers.c.submission_id)
    .join_from(workers, participants)
    .where(workers.c.study_id == bindparam("study"), workers.c.worker_key == bindparam("key"))
)
_NEW_PARTICIPANT, _NEW_WORKER = insert(participants).returning(participants.c.id), insert(workers)
_entering = Lock()


def worker_key(connection: Connection, recruiter: str, worker_id: str) -> str:
    return keyed_hash(connection, f"{recruiter}:{worker_id}").hex()


def identify(connection: Connection, recruiter: str, arrival: Arrival, visit: str) -> str:
    """Volunteers and test runs are told apart by `visit`, a random value in their consent form."""
    if arrival.worker_id is None or arrival.is_test:
        return worker_key(connection, f"visit-{recruiter}", visit)
    return worker_key(connection, recruiter, RECRUITERS[recruiter].usual_spelling(arrival.worker_id))


def entry_links(connection: Connection, study: Study, base_url: str) -> dict[str, str]:
    """The links that let newcomers in, by recruiter."""
    return {name: recruiter.link(study, base_url) for name, recruiter in RECRUITERS.items() if recruiter.admits(study)}


def admit(connection: Connection, study: Study, recruiter: str, arrival: Arrival, identity: str) -> str | None:
    """The token of someone who is returning, None for a welcome newcomer, or else a `Refusal`."""
    if known := connection.execute(_KNOWN, {"study": study.id, "key": identity}).first():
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
    if earlier := study.frozen.spec.exclude_workers_of:
        theirs = select(workers.c.study_id).join(studies).where(workers.c.worker_key == identity)
        if connection.scalar(theirs.where(studies.c.name.in_(earlier))):
            raise Refusal("excluded", study, 409)
    if seats.is_full(connection, study.id):
        raise Refusal("full", study)
    return None


def start_preview(study: Study, condition: str) -> str:
    """The token of a test run in a condition of the researcher's choosing."""
    block = secrets.choice([cell.block for cell in study.frozen.cells() if cell.condition == condition])
    with write() as connection:
        return _enrol(connection, study, "try", Arrival(is_test=True), secrets.token_hex(32), (condition, block))


def enter(study: Study, recruiter: str, arrival: Arrival, visit: str, address: str) -> str | None:
    """The token of someone who has consented, or None if they must wait for a seat."""
    random, asked = current_app.config["RANDOM"], study

    def seat(connection: Connection) -> str | None:
        study = lock_study(connection, asked.name) or asked
        identity = identify(connection, recruiter, arrival, visit)
        if token := admit(connection, study, recruiter, arrival, identity):
            return token
        if arrival.is_test:
            return _enrol(connection, study, recruiter, arrival, identity, random.choice(study.frozen.cells())[:2])
        network = floods.network_of(connection, study, address)
        if (cell := seats.take_seat(connection, study.id, network, random)) is None:
            return None
        floods.count_entry(connection, study, network)
        return _enrol(connection, study, recruiter, arrival, identity, cell, network)

    # Entries take turns on the study's row. Waiting for that here leaves PostgreSQL's few connections free for answers.
    with nullcontext() if is_sqlite(db.engine) else _entering:
        return write_with_others(seat)


def _enrol(
    connection: Connection,
    study: Study,
    recruiter: str,
    arrival: Arrival,
    identity: str,
    cell: tuple[str, str],
    network: int | None = None,
) -> str:
    if arrival.is_test:
        floods.drop_old_test_runs(connection, study.id)
    condition, block = cell
    token, now = secrets.token_urlsafe(TOKEN_BYTES), clock.now()
    row = {
        "token": token,
        "study_id": study.id,
        "launch_id": study.launch_id,
        "condition": condition,
        "block": block,
        "recruiter": recruiter,
        "is_test": arrival.is_test,
        "is_paid": arrival.worker_id is not None and not arrival.is_test,
        "status": "started",
        "step": "instructions",
        "seated": not arrival.is_test,
        "plan": json.dumps(study.frozen.plan(condition, block, current_app.config["RANDOM"]), separators=(",", ":")),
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
