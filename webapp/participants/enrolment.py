"""The rows of people who have been given a seat, stored with one statement for each table."""

import json
import secrets
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, insert, select

from webapp import clock
from webapp.database.tables import participants, workers
from webapp.participants import floods
from webapp.participants.records import TOKEN_BYTES
from webapp.participants.seats import Seat
from webapp.recruiters.base import Arrival
from webapp.studies.store import Study
from webapp.studies.timelines import timeline_json
from webapp.timeline.steps import Timeline

_NEW_PARTICIPANT = insert(participants).inline()
_NEW_WORKER = (
    insert(workers)
    .values(
        participant_id=select(participants.c.id).where(participants.c.token == bindparam("token")).scalar_subquery()
    )
    .inline()
)


class Visitor(NamedTuple):
    recruiter: str
    arrival: Arrival
    identity: str
    keys: list[str]  # under which they may have been stored, ending with `identity`


class Enrolment:
    def __init__(self, connection: Connection, study: Study) -> None:
        self._connection = connection
        self._study = study
        self._participants: list[dict[str, Any]] = []
        self._workers: list[dict[str, Any]] = []

    def add(self, visitor: Visitor, seat: Seat, timeline: Timeline, network: int | None = None) -> str:
        """The new participant's token. No query sees them until `store` is called."""
        arrival = visitor.arrival
        token = secrets.token_urlsafe(TOKEN_BYTES)
        now = clock.now()
        participant = {
            "token": token,
            "study_id": self._study.id,
            "launch_id": self._study.launch_id,
            "condition": seat.condition,
            "block": seat.block,
            "recruiter": visitor.recruiter,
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
        worker = {
            "token": token,
            "study_id": self._study.id,
            "worker_key": visitor.identity,
            "worker_id": None if arrival.is_test else arrival.worker_id,
            "submission_id": arrival.submission_id,
            "details": json.dumps(arrival.details),
        }
        self._participants.append(participant)
        self._workers.append(worker)
        return token

    def store(self) -> None:
        if not self._participants:
            return
        if any(participant["is_test"] for participant in self._participants):
            floods.drop_old_test_runs(self._connection, self._study.id)
        self._connection.execute(_NEW_PARTICIPANT, self._participants)
        self._connection.execute(_NEW_WORKER, self._workers)
        self._participants = []
        self._workers = []
