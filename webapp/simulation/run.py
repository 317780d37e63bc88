"""Run a crowd of bots on a clock of their own, and export what they did."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random

from flask import Flask

from analysis.scratch import scratch_folder
from webapp import create_app
from webapp.database import db, read
from webapp.database.migrate import migrate
from webapp.export import export_study
from webapp.participants.seats import cell_counts
from webapp.simulation.bot import Bot
from webapp.studies.launch import launch
from webapp.studies.store import Study
from webapp.studyfile.frozen import FrozenStudy

START = 1_767_225_600_000  # 2026-01-01, so that a seed fixes the times too
MEAN_GAP_MS = 5000


class SimulatedClock:
    def __init__(self) -> None:
        self.now = START

    def __call__(self) -> int:
        return self.now


def simulate(
    frozen: FrozenStudy, folder: Path, *, participants: int | None, seed: int, on_arrival: Callable[[], object]
) -> dict[str, int]:
    """Send `participants` bots, or as many as fill the study, and export into an empty folder."""
    time = SimulatedClock()
    with scratch_folder() as scratch:
        config = {"CLOCK": time, "RANDOM": Random(seed), "DURABLE": False, "PROPAGATE_EXCEPTIONS": True}
        app = create_app({"SQLALCHEMY_DATABASE_URI": f"sqlite:///{scratch}/simulation.sqlite", **config})
        with app.app_context():
            try:
                migrate()
                study = launch(frozen)
                queue: list[tuple[int, int, Iterator[int]]] = []
                order = count()

                def start(actor: Iterator[int]) -> None:
                    heapq.heappush(queue, (time.now, next(order), actor))
                    on_arrival()

                queue.append((time.now, next(order), _arrivals(app, study, participants, seed, start)))
                while queue:
                    time.now, _, actor = heapq.heappop(queue)
                    if (pause := next(actor, None)) is not None:
                        heapq.heappush(queue, (time.now + pause, next(order), actor))
                return export_study(study.name, folder, simulated=True)
            finally:
                db.engine.dispose()


def _arrivals(
    app: Flask, study: Study, participants: int | None, seed: int, start: Callable[[Iterator[int]], None]
) -> Iterator[int]:
    """Act as a recruiter does: send someone only while the study has a place for them."""
    random, sent = Random(f"{seed}:arrivals"), 0
    while sent != participants:
        with read() as connection:
            counts = cell_counts(connection, study.id)
        if all(cell.valid >= cell.target for cell in counts):
            return
        if any(cell.free > 0 for cell in counts):
            sent += 1
            start(Bot(app, study, sent, seed).take_part())
        yield 1 + round(random.expovariate(1 / MEAN_GAP_MS))
