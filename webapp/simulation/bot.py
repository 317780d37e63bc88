"""One simulated participant, who enters and responds as a browser's requests would."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from webapp import clock
from webapp.database import read
from webapp.participants import entry, records
from webapp.participants.pages import Refusal
from webapp.participants.sittings import respond, sitting_of
from webapp.recruiters.base import Arrival
from webapp.studies.store import Study
from webapp.timeline.log import Log
from webapp.timeline.personas import Persona
from webapp.timeline.steps import Sitting

DROP_OUT_SHARE = 0.1
ASKS_FOR_SEAT_EVERY = clock.MINUTE // 2


def take_part(study: Study, number: int, seed: int) -> Iterator[int]:
    """Go from consent to debrief, yielding the milliseconds that pass between requests."""
    arrival = Arrival(worker_id=f"bot{number}")
    token = None
    while token is None:
        try:
            token = entry.enter(study, "link", arrival, visit="", address="")
        except Refusal:
            return
        if token is None:
            yield ASKS_FOR_SEAT_EVERY
    with read() as connection:
        name = records.code(records.by_token(connection, token).id)
    yield from _follow_timeline(token, Persona(seed, name, Random(f"{seed}:bot:{number}")))


def _follow_timeline(token: str, persona: Persona) -> Iterator[int]:
    sitting = _as_it_stands(token)
    drops_out = persona.random.random() < DROP_OUT_SHARE
    patience_ms = persona.random.uniform(0, 0.5) * sitting.study.spec.minutes * clock.MINUTE
    while not sitting.is_over:
        for act in sitting.step.simulate(sitting, persona):
            if sitting.step.size:
                patience_ms -= act.pause_ms
                if drops_out and patience_ms < 0:
                    return
            if act.pause_ms:
                yield act.pause_ms
            if not respond(token, act.responses).is_taken:
                raise RuntimeError(f"A simulated participant's response was not due: {act.responses[0]!r}")
        sitting = _as_it_stands(token)


def _as_it_stands(token: str) -> Sitting[Any]:
    """The sitting at the start of a step. It outlives its connection, so its log is empty."""
    with read() as connection:
        return replace(sitting_of(connection, records.by_token(connection, token)), log=Log())
