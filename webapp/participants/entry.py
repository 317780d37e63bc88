"""Let someone in: once per study, and back to where they were if they return."""

import json
import secrets
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from flask import current_app
from sqlalchemy import Connection, Row, bindparam, select, update

from webapp.database import write
from webapp.database.batches import write_with_others
from webapp.database.keys import keyed_hash
from webapp.database.tables import participants, studies, workers
from webapp.participants import coverage, floods, seats, waiting
from webapp.participants.enrolment import Enrolment, Visitor
from webapp.participants.pages import Refusal
from webapp.participants.records import Participant
from webapp.participants.seats import Seat
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, WayOut
from webapp.recruiters.tables import strangers
from webapp.studies.store import Study, lock_study, study_by_id
from webapp.studies.timelines import draw_timeline

_KNOWN = (
    select(workers.c.worker_key, participants.c.token, workers.c.worker_id, workers.c.submission_id)
    .join_from(workers, participants)
    .where(workers.c.study_id == bindparam("study"), workers.c.worker_key.in_(bindparam("keys")))
)
_SET_ENTRIES = update(studies).where(studies.c.id == bindparam("study"))


class _Consent(NamedTuple):
    study: Study
    recruiter: str
    arrival: Arrival
    visit: str
    address: str


def worker_key(connection: Connection, recruiter: str, worker_id: str) -> str:
    return keyed_hash(connection, f"{recruiter}:{worker_id}").hex()


def entry_links(study: Study, base_url: str) -> dict[str, str]:
    """The links that let newcomers in, by recruiter."""
    return {name: recruiter.link(study, base_url) for name, recruiter in RECRUITERS.items() if recruiter.admits(study)}


def admit(connection: Connection, study: Study, recruiter: str, arrival: Arrival, visit: str) -> str | None:
    """The token of someone who is returning, None for a welcome newcomer, or else a `Refusal`."""
    visitor = _identify(connection, recruiter, arrival, visit)
    token = _own_token(study, visitor, _known(connection, study, [visitor]))
    if token or arrival.is_test:
        return token
    _check_newcomer(connection, study, visitor)
    if seats.is_full(connection, study.id):
        raise Refusal("full", study)
    return None


def start_preview(study: Study, condition: str) -> str:
    """The token of a test run in a condition of the researcher's choosing."""
    block = secrets.choice([cell.block for cell in study.frozen.cells() if cell.condition == condition])
    visitor = Visitor("try", Arrival(is_test=True), secrets.token_hex(32), keys=[])
    with write() as connection:
        enrolment = Enrolment(connection, study)
        token = enrolment.add(visitor, Seat(condition, block), draw_timeline(study.frozen, condition, block, _random()))
        enrolment.store()
    return token


def enter(study: Study, recruiter: str, arrival: Arrival, visit: str, address: str) -> str | None:
    """The token of someone who has consented, None if they are to wait for a seat, or else a `Refusal`."""
    consent = _Consent(study, recruiter, arrival, visit, address)
    return write_with_others(f"entries to {study.name}", _enter_all, consent, key=_known_as(recruiter, arrival, visit))


def _enter_all(connection: Connection, consents: list[_Consent]) -> list[str | Exception | None]:
    """Everyone who has consented since the last turn on the study's row shares this one, in order of arrival."""
    study = lock_study(connection, consents[0].study.name) or consents[0].study
    visitors = [_identify(connection, consent.recruiter, consent.arrival, consent.visit) for consent in consents]
    entrance = _Entrance(connection, study, visitors)
    outcomes: list[str | Exception | None] = []
    for visitor, consent in zip(visitors, consents, strict=True):
        try:
            outcomes.append(entrance.let_in(visitor, consent.address))
        except Refusal as refusal:
            outcomes.append(refusal)
    entrance.close()
    return outcomes


class _Entrance:
    """A locked study, and what is read of it once for all of these visitors."""

    def __init__(self, connection: Connection, study: Study, visitors: list[Visitor]) -> None:
        self._connection = connection
        self._study = study
        self._entries_before = study.entries
        self._random = _random()
        self._known = _known(connection, study, visitors)
        self._line = waiting.Line(connection, study.id, [visitor.identity for visitor in visitors])
        self._seating = seats.Seating(connection, study.id)
        self._enrolment = Enrolment(connection, study)

    def let_in(self, visitor: Visitor, address: str) -> str | None:
        """As `enter`. Nothing is written for someone who is refused."""
        study = self._study
        token = _own_token(study, visitor, self._known)
        if token:
            return token
        if visitor.arrival.is_test:
            cell = self._random.choice(study.frozen.cells())
            return self._enrol(visitor, Seat(cell.condition, cell.block))
        _check_newcomer(self._connection, study, visitor)
        if self._seating.is_full:
            raise Refusal("full", study)
        network = floods.network_of(self._connection, study, address)
        if floods.is_past_limits(self._connection, study, network, self._seating.total):
            raise Refusal("busy", study, 429)
        turn = self._line.turn_of(visitor.identity, network)
        seat = self._seating.take_spare(len(turn.networks_ahead), self._random)
        if seat is None:
            self._enrolment.store()  # what follows looks at who holds the seats
            seat = self._seating.take_contested(network, turn.networks_ahead, self._random)
        if seat is None:
            verdict = self._line.wait_or_go(study, turn)
            if verdict != "wait":
                raise Refusal(verdict, study)
            return None
        self._line.leave(turn)
        self._study = replace(study, entries=study.entries + 1)
        return self._enrol(visitor, seat, network)

    def _enrol(self, visitor: Visitor, seat: Seat, network: int | None = None) -> str:
        seen = None
        if self._study.frozen.is_drawn_evenly and not visitor.arrival.is_test:
            self._enrolment.store()  # so that the cases of those just ahead count too
            seen = coverage.seen_in(self._connection, self._study, seat.condition)
        timeline = draw_timeline(self._study.frozen, seat.condition, seat.block, self._random, seen)
        return self._enrolment.add(visitor, seat, timeline, network)

    def close(self) -> None:
        self._enrolment.store()
        if self._study.entries != self._entries_before:
            self._connection.execute(_SET_ENTRIES, {"study": self._study.id, "entries": self._study.entries})


def _random() -> Random:
    """Seeded by the system, unless this is a simulation or a test. Asking the system for each number is far slower."""
    return current_app.config["RANDOM"] or Random()


def _known_as(recruiter: str, arrival: Arrival, visit: str) -> tuple[str, str]:
    """Volunteers and test runs are told apart by `visit`, a random value in their consent form."""
    if arrival.worker_id is None or arrival.is_test:
        return f"visit-{recruiter}", visit
    return recruiter, RECRUITERS[recruiter].usual_spelling(arrival.worker_id)


def _identify(connection: Connection, recruiter: str, arrival: Arrival, visit: str) -> Visitor:
    source, name = _known_as(recruiter, arrival, visit)
    identity = worker_key(connection, source, name)
    keys = [identity]
    if arrival.worker_id and arrival.worker_id != name and not arrival.is_test:
        # Release 0.1 hashed an id as it was spelt, and a hash whose id had been erased could not be made again.
        keys.insert(0, worker_key(connection, recruiter, arrival.worker_id))
    return Visitor(recruiter, arrival, identity, keys)


def _known(connection: Connection, study: Study, visitors: list[Visitor]) -> dict[str, Row[Any]]:
    """Those of them who have entered before, by key."""
    keys = [key for visitor in visitors for key in visitor.keys]
    return {row.worker_key: row for row in connection.execute(_KNOWN, {"study": study.id, "keys": keys}).all()}


def _own_token(study: Study, visitor: Visitor, known: dict[str, Row[Any]]) -> str | None:
    arrival = visitor.arrival
    own = next((known[key] for key in visitor.keys if key in known), None)
    if own is None:
        return None
    is_erased = own.worker_id is None and arrival.worker_id is not None and not arrival.is_test
    if is_erased or own.submission_id != arrival.submission_id:
        raise Refusal("repeat", study, 409)
    return own.token


def _check_newcomer(connection: Connection, study: Study, visitor: Visitor) -> None:
    if not RECRUITERS[visitor.recruiter].admits(study):
        raise Refusal("not_here", study, 403)
    if study.state != "open":
        raise Refusal(study.state, study)
    earlier = study.frozen.spec.exclude_workers_of
    if earlier:
        theirs = select(workers.c.study_id).join(studies).where(workers.c.worker_key.in_(visitor.keys))
        if connection.scalar(theirs.where(studies.c.name.in_(earlier))):
            raise Refusal("excluded", study, 409)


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
