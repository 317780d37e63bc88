"""One person's trials, in order, drawn from their seed."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from webapp.battery.spec import BatterySpec
from webapp.battery.task import Task, Trial


class Phase(NamedTuple):
    """A task's practice, or its scored trials."""

    name: str
    task: Task
    practice: bool
    size: int
    first: int  # the position of its first trial


class Slot(NamedTuple):
    position: int
    phase: Phase
    number: int  # within the phase, from 1
    trial: Trial


class Schedule:
    """A phase is drawn when it is first needed, from a generator of its own, so a request draws only what it uses."""

    def __init__(self, spec: BatterySpec) -> None:
        self._phases: list[Phase] = []
        for name, task in spec.played.items():
            for practice, count in ((True, task.practice), (False, task.trials)):
                self._phases += [Phase(name, task, practice, count, len(self._phases) + 1)] * count
        self.trials = lru_cache(maxsize=512)(self._draw)

    def __len__(self) -> int:
        return len(self._phases)

    def slot(self, seed: str, position: int) -> Slot:
        phase = self._phases[position - 1]
        return Slot(position, phase, position - phase.first + 1, self.trials(seed, phase.first)[position - phase.first])

    def _draw(self, seed: str, first: int) -> list[Trial]:
        phase = self._phases[first - 1]
        return phase.task.draw(phase.size, Random(f"{seed}:{phase.name}:{phase.practice}"), practice=phase.practice)
