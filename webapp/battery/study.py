"""A frozen battery."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from random import Random

from webapp.battery.spec import BatterySpec
from webapp.battery.task import Trial
from webapp.studyfile.frozen import Cell, FrozenStudy

CACHED_SCHEDULES = 512


class BatteryStudy(FrozenStudy):
    spec: BatterySpec
    opening_html: str
    digests: dict[str, dict[str, str]]  # of each task's images, by their names in the study file

    @cached_property
    def schedule(self) -> Callable[[str, str, bool], list[Trial]]:
        """One person's practice or scored trials in a task, from their seed, the task's name and `practice`."""
        return lru_cache(maxsize=CACHED_SCHEDULES)(self._draw)

    def _draw(self, seed: str, name: str, practice: bool) -> list[Trial]:
        task = self.spec.played[name]
        count = task.practice if practice else task.trials
        return task.draw(count, Random(f"{seed}:{name}:{practice}"), practice=practice)

    def cells(self) -> list[Cell]:
        return [Cell("main", "1", self.spec.target)]

    def instructions_html(self, condition: str) -> str:
        return self.opening_html

    def result(self, *, correct: int, scored: int) -> str | None:
        return self.disclosure()

    def disclosure(self) -> str | None:
        """What a task has to own up to is said whatever the study file's own words say."""
        return " ".join(self.say(key) for key in self.spec.word_keys() if key.endswith("_debrief"))
