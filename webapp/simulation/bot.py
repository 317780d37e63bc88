"""One simulated participant, who enters as a browser does and is taken along by the engine.

Nobody else writes to a bot's row. So its sitting stays in memory, and is stored only as often as its seat needs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from webapp import clock
from webapp.database import read, write
from webapp.participants import engine, entry, records
from webapp.participants.pages import Refusal
from webapp.participants.seats import SILENCE_FREES_SEAT
from webapp.participants.sittings import sitting_of, store
from webapp.recruiters.base import Arrival
from webapp.studies.store import Study
from webapp.timeline.log import Log
from webapp.timeline.personas import Act, Persona
from webapp.timeline.steps import Sitting

DROP_OUT_SHARE = 0.1
ASKS_FOR_SEAT_EVERY = clock.MINUTE // 2
STORES_EVERY = SILENCE_FREES_SEAT * 4 // 5


def usual_acts(sitting: Sitting[Any], persona: Persona) -> Iterator[Act]:
    return sitting.step.simulate(sitting, persona)


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """`acts` takes a bot through the step that is due.

    Bots share the evidence of each case. With several `worlds` they share it only within one, so that each world is a
    fresh sample of cases. A bot's world is the remainder of its participant's number.
    """

    seed: int
    acts: Callable[[Sitting[Any], Persona], Iterator[Act]] = usual_acts
    worlds: int = 1


def take_part(study: Study, number: int, behaviour: Behaviour) -> Iterator[int]:
    """Go from consent to debrief, yielding the milliseconds that pass between visits to the database."""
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
        participant = records.by_token(connection, token)
        sitting = replace(sitting_of(connection, participant), log=Log())
    world = behaviour.seed + participant.id % behaviour.worlds
    persona = Persona(world, records.code(participant.id), Random(f"{behaviour.seed}:bot:{number}"))
    stored = _Stored(sitting)
    for _ in _follow_timeline(sitting, persona, behaviour):
        if stored.is_behind:
            yield from stored.catch_up()
    yield from stored.catch_up()


def _follow_timeline(sitting: Sitting[Any], persona: Persona, behaviour: Behaviour) -> Iterator[Act]:
    """Yield each act once the engine has taken it."""
    drops_out = persona.random.random() < DROP_OUT_SHARE
    patience_ms = persona.random.uniform(0, 0.5) * sitting.study.spec.minutes * clock.MINUTE
    while not sitting.is_over:
        has_trials = sitting.step.size > 0
        for act in behaviour.acts(sitting, persona):
            if has_trials:
                patience_ms -= act.pause_ms
                if drops_out and patience_ms < 0:
                    return
            sitting.now += act.pause_ms
            engine.accept(sitting, act.responses)
            yield act


class _Stored:
    """How much of a sitting the database has."""

    def __init__(self, sitting: Sitting[Any]) -> None:
        self._sitting = sitting
        self._rows: dict[object, int] = {}
        self._note_stored()

    @property
    def is_behind(self) -> bool:
        """Whether the person has finished or been excluded since, or is about to lose their seat."""
        sitting = self._sitting
        has_changed = sitting.progress.status != self._status or sitting.progress.exclusion != self._exclusion
        return has_changed or sitting.now - self._at >= STORES_EVERY

    def catch_up(self) -> Iterator[int]:
        """Wait until the simulation's clock has reached the sitting's, and store what is new."""
        sitting = self._sitting
        yield sitting.now - self._at
        unsaved = Log()
        for table, rows in sitting.log.added.items():
            if len(rows) > self._rows.get(table, 0):
                unsaved.added[table] = rows[self._rows.get(table, 0) :]
            self._rows[table] = len(rows)
        with write(may_erase=False) as connection:
            before = records.by_token(connection, sitting.token, lock=True)
            sitting.progress.exclusion = sitting.progress.exclusion or before.exclusion  # by a flag, on finishing
            store(connection, before, replace(sitting, log=unsaved), is_redrawn=sitting.timeline is not self._timeline)
        self._note_stored()

    def _note_stored(self) -> None:
        self._at = self._sitting.now
        self._status = self._sitting.progress.status
        self._exclusion = self._sitting.progress.exclusion
        self._timeline = self._sitting.timeline
