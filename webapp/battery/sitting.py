"""One participant's place in the battery, and all that the browser may know about it."""

import hmac
import json
from typing import TYPE_CHECKING, Any

from flask import url_for
from sqlalchemy import Connection, bindparam, select

from webapp.battery.schedule import Slot
from webapp.battery.tables import trials
from webapp.battery.task import Result
from webapp.participants.records import Participant

if TYPE_CHECKING:
    from webapp.battery.study import BatteryStudy

_RESULT = select(trials.c.result).where(
    trials.c.participant_id == bindparam("participant"), trials.c.position == bindparam("position")
)


class Sitting:
    def __init__(self, study: "BatteryStudy", participant: Participant, connection: Connection) -> None:
        self.study, self.participant, self.connection = study, participant, connection
        self.seed: str = json.loads(participant.plan)["seed"]
        self.results: dict[int, Result] = {}

    def slot(self, position: int) -> Slot:
        return self.study.schedule.slot(self.seed, position)

    def result(self, position: int) -> Result:
        if position not in self.results:
            stored = self.connection.execute(_RESULT, {"participant": self.participant.id, "position": position})
            self.results[position] = json.loads(stored.scalar_one())
        return self.results[position]

    def previous(self, slot: Slot) -> Result:
        return self.result(slot.position - 1) if slot.number > 1 else {}

    def due(self) -> dict[str, Any] | None:
        """The trial to play now. The browser is never told of a later one."""
        if self.participant.status != "started":
            return None
        slot = self.slot(self.participant.answered + 1)
        phase = slot.phase
        return {
            "position": slot.position,
            "task": phase.name,
            "practice": phase.practice,
            "number": slot.number,
            "count": phase.size,
            "shown": self._addressed(phase.name, phase.task.shown(slot.trial, self.previous(slot))),
        }

    def feedback(self, position: int) -> dict[str, Any] | None:
        """Only practice has any."""
        phase = self.slot(position).phase
        if not phase.practice:
            return None
        result = self.result(position)
        return {"correct": result.get("correct"), "text": phase.task.feedback(self.study.say, result)}

    def setup(self) -> dict[str, Any]:
        """What the page needs for the whole sitting."""
        spec = self.study.spec
        tasks = {
            name: {
                "place": place,
                "gap_ms": task.gap_ms,
                "has_practice": task.practice > 0,
                "examples": [[self._addressed(name, shown), presses] for shown, presses in task.demonstration()],
            }
            for place, (name, task) in enumerate(spec.played.items(), 1)
        }
        prefixes = tuple(f"{name}_" for name in ("battery", *tasks))
        secrets = {f"{name}_debrief" for name in tasks}
        words = {
            key: self.study.say(key) for key in self.study.words if key.startswith(prefixes) and key not in secrets
        }
        return {"due": self.due(), "tasks": tasks, "words": words, "feedback_ms": spec.feedback_ms}

    def alias(self, digest: str) -> str:
        """An image's name can give the answer away, so each person knows it by a name of their own."""
        return hmac.digest(self.seed.encode(), digest.encode(), "sha256").hex()[:32]

    def _addressed(self, task: str, shown: dict[str, Any]) -> dict[str, Any]:
        if "image" not in shown:
            return shown
        alias = self.alias(self.study.digests[task][shown["image"]])
        return {**shown, "image": url_for("battery.image", token=self.participant.token, alias=alias)}
