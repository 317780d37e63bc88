"""The step in which someone plays one task's practice, or its scored trials."""

import hmac
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from webapp.battery.player import Player
from webapp.battery.study import BatteryStudy
from webapp.battery.tables import trials
from webapp.battery.task import Result, SpeededTask, Task, Trial
from webapp.studyfile.spec import Flag
from webapp.timeline.log import Record
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import Response, TrialResponse, Unfit
from webapp.timeline.screens import Picture, Screen, Text, paragraph
from webapp.timeline.steps import Feedback, Move, Outcome, Sitting, Step

MOST_AT_ONCE = 100
LONGEST_SILENCE_MS = 90_000  # a bot reports its trials together, but often enough to keep its seat
READING_MS = 45_000  # a bot's time on the instructions and the demonstration

Milliseconds = Annotated[float, Field(ge=0, le=1e12)]
Playing = Sitting[BatteryStudy]


class Report(TrialResponse):
    """What was pressed, and when. The browser reports no score."""

    task: str
    presses: Annotated[list[str], Field(max_length=2000)]
    rt_ms: Milliseconds | None = None
    duration_ms: Milliseconds | None = None
    input: Literal["touch", "mouse", "pen", "key", "other"] | None = None
    hidden_ms: Milliseconds | None = None  # None if the tab stayed in view
    resumed: bool = False


class Reports(Response):
    """What the page posts."""

    trials: Annotated[list[Report], Field(min_length=1, max_length=MOST_AT_ONCE)]
    automated: bool = False

    def each(self) -> list[Report]:
        return [report.model_copy(update={"automated": self.automated}) for report in self.trials]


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

    @property
    def size(self) -> int:
        return self.count

    def screen(self, sitting: Playing) -> TaskScreen:
        """The browser is never told of a later trial."""
        position = sitting.position
        shown = self._task(sitting).shown(self._trial(sitting, position), self._previous(sitting, position))
        return TaskScreen(
            heading=sitting.study.say(f"{self.task}_title"),
            rules=sitting.study.say(f"{self.task}_instructions"),
            trial={
                "position": position,
                "task": self.task,
                "practice": self.practice,
                "number": sitting.timeline.number_at(position),
                "count": self.count,
                "shown": self._addressed(sitting, self.task, shown),
            },
            setup=partial(self._setup, sitting),
        )

    def image(self, sitting: Playing, name: str) -> str | None:
        return next((digest for digest in sitting.study.images if self._alias(digest) == name), None)

    def take(self, sitting: Playing, response: Report) -> Outcome:
        task = self._task(sitting)
        position = response.position
        if response.task != self.task:
            raise Unfit(f"Position {position} is a trial of {self.task}.")
        _check_times(task, response)
        result = task.score(self._trial(sitting, position), response.presses, self._previous(sitting, position))
        row = {
            "position": position,
            "task": self.task,
            "practice": int(self.practice),
            "trial": sitting.timeline.number_at(position),
            "scheduled": self.count,
            "result": json.dumps(result, separators=(",", ":")),
            "rt_ms": _to_a_tenth(response.rt_ms),
            "duration_ms": _to_a_tenth(response.duration_ms),
            "input": response.input,
            "hidden": int(response.hidden_ms is not None),
            "resumed": int(response.resumed),
            "answered_at": sitting.now,
        }
        tally = sitting.progress.tally
        if not self.practice and result.get("correct") is not None:
            tally = tally._replace(scored=tally.scored + 1, correct=tally.correct + int(result["correct"]))
        was_away = (response.hidden_ms or 0) > 1000 * sitting.study.spec.review.away_seconds
        flags: list[Flag] = ["away"] if was_away else []
        return Outcome(Move.ON, [Record(trials, row)], tally=tally, flags=flags)

    def feedback(self, sitting: Playing, response: Report) -> Feedback | None:
        if not self.practice:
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

    def _task(self, sitting: Playing) -> Task:
        return sitting.study.spec.played[self.task]

    def _schedule(self, sitting: Playing) -> list[Trial]:
        return sitting.study.schedule(self.seed, self.task, self.practice)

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
                "has_practice": task.practice > 0,
                "examples": [
                    [self._addressed(sitting, name, shown), presses] for shown, presses in task.demonstration()
                ],
            }
            for place, (name, task) in enumerate(study.spec.played.items(), 1)
        }
        prefixes = tuple(f"{name}_" for name in ("battery", *tasks))
        secrets = {f"{name}_debrief" for name in tasks}
        words = {key: study.say(key) for key in study.words if key.startswith(prefixes) and key not in secrets}
        due = self.screen(sitting).for_script()
        return {"due": due, "tasks": tasks, "words": words, "feedback_ms": study.spec.feedback_ms}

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


def _check_times(task: Task, report: Report) -> None:
    first = report.rt_ms
    last = report.duration_ms
    if report.presses:
        fits = first is not None and last is not None and first <= last
    else:
        fits = first is None and last is None
    if not fits:
        raise Unfit("rt_ms and duration_ms are the times of the first and the last press, or null without one.")
    if isinstance(task, SpeededTask) and (last or 0) > task.deadline_ms:
        raise Unfit("The press came after the deadline.")


def _to_a_tenth(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else round(milliseconds, 1)


def _player(persona: Persona) -> Player:
    return Player(persona.seed, persona.name)
