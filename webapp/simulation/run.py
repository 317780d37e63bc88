"""Run a crowd of bots on a clock of their own, and export what they did."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random

from flask import Flask

from analysis.scratch import scratch_folder
from webapp.database import db, engine, read
from webapp.database.migrate import migrate
from webapp.export import export_study
from webapp.launch import launch
from webapp.participants.seats import cell_counts
from webapp.simulation.bot import Behaviour, take_part
from webapp.studies.store import Study
from webapp.studyfile.frozen import FrozenStudy

START = 1_767_225_600_000  # 2026-01-01, so that a seed fixes the times too
MEAN_GAP_MS = 5000


class SimulatedClock:
    """Runs actors, each of which yields the milliseconds until it next does something."""

    def __init__(self) -> None:
        self._now = START
        self._queue: list[tuple[int, int, Iterator[int]]] = []
        self._order = count()

    def __call__(self) -> int:
        return self._now

    def start(self, actor: Iterator[int], after_ms: int = 0) -> None:
        heapq.heappush(self._queue, (self._now + after_ms, next(self._order), actor))

    def run(self) -> None:
        while self._queue:
            self._now, _, actor = heapq.heappop(self._queue)
            pause_ms = next(actor, None)
            if pause_ms is not None:
                self.start(actor, pause_ms)


def simulate(
    frozen: FrozenStudy,
    folder: Path,
    *,
    participants: int | None,
    behaviour: Behaviour,
    on_arrival: Callable[[], object],
) -> dict[str, int]:
    """Send `participants` bots, or as many as fill the study, and export into an empty folder."""
    time = SimulatedClock()
    with scratch_folder() as scratch:
        app = Flask(__name__)
        app.config.update(CLOCK=time, RANDOM=Random(behaviour.seed), DURABLE=False)
        app.config["SQLALCHEMY_DATABASE_URI"] = f"sqlite:///{scratch}/simulation.sqlite"
        engine.register(app)
        with app.app_context():
            try:
                migrate()
                study = launch(frozen)
                time.start(_arrivals(study, participants, behaviour, time, on_arrival))
                time.run()
                return export_study(study.name, folder, simulated=True)
            finally:
                db.engine.dispose()


def _arrivals(
    study: Study, participants: int | None, behaviour: Behaviour, time: SimulatedClock, on_arrival: Callable[[], object]
) -> Iterator[int]:
    """Act as a recruiter does: send someone only while the study has a place for them."""
    random = Random(f"{behaviour.seed}:arrivals")
    sent = 0
    while sent != participants:
        with read() as connection:
            counts = cell_counts(connection, study.id)
        if all(cell.valid >= cell.target for cell in counts):
            return
        if any(cell.free > 0 for cell in counts):
            sent += 1
            time.start(take_part(study, sent, behaviour))
            on_arrival()
        yield 1 + round(random.expovariate(1 / MEAN_GAP_MS))
