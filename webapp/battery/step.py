"""The step in which someone plays one task's practice, or its scored trials."""

import hmac
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from analysis.battery import MOST_MISSES
from webapp.battery import attempts
from webapp.battery.player import Player
from webapp.battery.reports import MOST_AT_ONCE, Report
from webapp.battery.study import BatteryStudy
from webapp.battery.tables import trials
from webapp.battery.task import Result, SpeededTask, Task, Trial
from webapp.studyfile.spec import Flag
from webapp.timeline.log import Record, Row
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Picture, Screen, Text, paragraph
from webapp.timeline.steps import Feedback, Move, Outcome, Sitting, Step

LONGEST_SILENCE_MS = 90_000  # a bot reports its trials together, but often enough to keep its seat
READING_MS = 45_000  # a bot's time on the instructions and the demonstration

Playing = Sitting[BatteryStudy]


@dataclass(frozen=True, kw_only=True)
class TaskScreen(Screen):
    """A task is drawn by its script and played against the clock, so it has no fields."""

    template = "battery/play.html"

    rules: str
    trial: dict[str, Any]
    setup: Callable[[], dict[str, Any]]  # what the page needs for the whole battery

    def blocks(self) -> list[Text | Picture]:
        return [paragraph(line) for line in self.rules.splitlines() if line]

    def for_script(self) -> dict[str, Any]:
        return self.trial


class TaskTrials(Step):
    """Its trials are drawn from the seed, when they are first needed."""

    response_type = Report

    kind: Literal["task"] = "task"
    task: str
    practice: bool
    count: int
    seed: str
    is_repeat: bool = False  # of a practice that went badly

    @property
    def size(self) -> int:
        return self.count

    def screen(self, sitting: Playing) -> TaskScreen:
        due, *later = (self._described(sitting, position) for position in self._sent(sitting))
        due["ahead"] = later[0] if later else None
        if due["number"] == 1 and due["position"] > 1:
            due["practice_outcome"] = _result(sitting, due["position"] - 1).get("practice_outcome")
        return TaskScreen(
            heading=sitting.study.say(f"{self.task}_title"),
            rules=sitting.study.say(f"{self.task}_instructions"),
            trial=due,
            setup=partial(self._setup, sitting),
        )

    def image(self, sitting: Playing, name: str) -> str | None:
        return next((digest for digest in sitting.study.images if self._alias(digest) == name), None)

    def take(self, sitting: Playing, response: Report) -> Outcome:
        task = self._task(sitting)
        position = response.position
        number = sitting.timeline.number_at(position)
        if response.task != self.task:
            raise Unfit(f"Position {position} is a trial of {self.task}.")
        if response.begins:
            notes = attempts.after_beginning(
                sitting.progress.notes, response.begins, sent=self._sent(sitting), has_reported=number > 1
            )
            return Outcome(Move.STAY, notes=notes)
        response.check_times(task)
        result = task.score(self._trial(sitting, position), response.presses, self._previous(sitting, position))
        is_last = number == self.count
        if is_last and self.practice and isinstance(task, SpeededTask):
            result["practice_outcome"] = self._practice_outcome(sitting, result)
        tally = sitting.progress.tally
        if not self.practice and result.get("correct") is not None:
            tally = tally._replace(scored=tally.scored + 1, correct=tally.correct + int(result["correct"]))
        was_away = (response.hidden_ms or 0) > 1000 * sitting.study.spec.review.away_seconds
        flags: list[Flag] = ["away"] if was_away else []
        return Outcome(
            Move.ON,
            [Record(trials, self._row(sitting, response, result))],
            tally=tally,
            flags=flags,
            notes=attempts.FORGOTTEN if is_last else {},
            then=[self._repeated()] if result.get("practice_outcome") == "repeated" else [],
        )

    def feedback(self, sitting: Playing, response: Report) -> Feedback | None:
        if response.begins or not self.practice:
            return None
        result = _result(sitting, response.position)
        return {"correct": result.get("correct"), "text": self._task(sitting).feedback(sitting.study.say, result)}

    def simulate(self, sitting: Playing, persona: Persona) -> Iterator[Act]:
        task = self._task(sitting)
        schedule = self._schedule(sitting)
        plays = task.simulate_all(schedule, persona.traits(_player))
        reports: list[Report] = []
        elapsed_ms: float = READING_MS if self.practice else 0
        for position, (trial, play) in enumerate(zip(schedule, plays, strict=True), sitting.position):
            reports.append(Report(position=position, task=self.task, input="touch", **play._asdict()))
            elapsed_ms += task.milliseconds(trial, play)
            if elapsed_ms > LONGEST_SILENCE_MS or len(reports) == MOST_AT_ONCE:
                yield Act(round(elapsed_ms), reports)
                reports = []
                elapsed_ms = 0
        if reports:
            yield Act(round(elapsed_ms), reports)

    def _sent(self, sitting: Playing) -> range:
        """The positions that the browser is told of.

        A timed trial does not depend on the one before, so it goes one ahead, and the gap waits for no reply.
        """
        is_timed = isinstance(self._task(sitting), SpeededTask)
        has_more = sitting.timeline.number_at(sitting.position) < self.count
        ahead = 1 if is_timed and has_more and not self.practice else 0
        return range(sitting.position, sitting.position + ahead + 1)

    def _described(self, sitting: Playing, position: int) -> dict[str, Any]:
        previous = self._previous(sitting, position) if position == sitting.position else {}
        shown = self._task(sitting).shown(self._trial(sitting, position), previous)
        return {
            "position": position,
            "task": self.task,
            "practice": self.practice,
            "number": sitting.timeline.number_at(position),
            "count": self.count,
            "shown": self._addressed(sitting, self.task, shown),
        }

    def _row(self, sitting: Playing, report: Report, result: Result) -> Row:
        attempt = attempts.attempt_at(sitting.progress.notes, report.position)
        earlier = self.count if self.is_repeat else 0
        return {
            "position": report.position,
            "task": self.task,
            "practice": int(self.practice),
            "trial": earlier + sitting.timeline.number_at(report.position),
            "scheduled": earlier + self.count,
            "result": json.dumps(result, separators=(",", ":")),
            "rt_ms": _to_a_tenth(report.rt_ms),
            "duration_ms": _to_a_tenth(report.duration_ms),
            "input": report.input,
            "hidden": int(report.hidden_ms is not None),
            "resumed": int(report.resumed or attempt > 1),
            "attempt": attempt,
            "interrupted": int(report.interrupted),
            "answered_at": sitting.now,
        }

    def _practice_outcome(self, sitting: Playing, last: Result) -> str:
        earlier = [_result(sitting, sitting.position - back) for back in range(1, self.count)]
        right = sum(1 for result in [*earlier, last] if result.get("correct"))
        if right > self.count / 2:
            return "passed"
        return "failed" if self.is_repeat else "repeated"

    def _repeated(self) -> "TaskTrials":
        return self.model_copy(update={"is_repeat": True})

    def _task(self, sitting: Playing) -> Task:
        return sitting.study.spec.played[self.task]

    def _schedule(self, sitting: Playing) -> list[Trial]:
        seed = f"{self.seed}:again" if self.is_repeat else self.seed
        return sitting.study.schedule(seed, self.task, self.practice)

    def _trial(self, sitting: Playing, position: int) -> Trial:
        return self._schedule(sitting)[sitting.timeline.number_at(position) - 1]

    def _previous(self, sitting: Playing, position: int) -> Result:
        return _result(sitting, position - 1) if sitting.timeline.number_at(position) > 1 else {}

    def _setup(self, sitting: Playing) -> dict[str, Any]:
        study = sitting.study
        tasks = {
            name: {
                "place": place,
                "gap_ms": task.gap_ms,
                "is_timed": isinstance(task, SpeededTask),
                "has_practice": task.practice > 0,
                "examples": [
                    [self._addressed(sitting, name, shown), presses] for shown, presses in task.demonstration()
                ],
            }
            for place, (name, task) in enumerate(study.spec.played.items(), 1)
        }
        return {
            "due": self.screen(sitting).for_script(),
            "tasks": tasks,
            "words": {key: study.say(key) for key in study.spec.word_keys() if not key.endswith("_debrief")},
            "feedback_ms": study.spec.feedback_ms,
            "most_misses": MOST_MISSES,
        }

    def _alias(self, digest: str) -> str:
        """An image's name can give the answer away, so each person knows it by a name of their own."""
        return hmac.digest(self.seed.encode(), digest.encode(), "sha256").hex()[:32]

    def _addressed(self, sitting: Playing, task: str, shown: dict[str, Any]) -> dict[str, Any]:
        if "image" not in shown:
            return shown
        alias = self._alias(sitting.study.digests[task][shown["image"]])
        return {**shown, "image": f"{sitting.address}/image/{alias}"}


def _result(sitting: Playing, position: int) -> Result:
    """Empty in a preview, which has played no earlier trial."""
    rows = sitting.log.at(trials, position)
    return json.loads(rows[-1]["result"]) if rows else {}


def _to_a_tenth(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else round(milliseconds, 1)


def _player(persona: Persona) -> Player:
    return Player(persona.seed, persona.name)
