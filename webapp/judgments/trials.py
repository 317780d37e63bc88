"""One participant's trials, and all that the browser may know about them."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from webapp.judgments.bonus import Tally
from webapp.participants.records import Participant

if TYPE_CHECKING:
    from webapp.judgments.study import JudgmentStudy


class Key(NamedTuple):
    """What only the server knows about a trial."""

    case_id: str
    is_catch: bool
    outcome: bool


def catch_id(index: int) -> str:
    return f"catch-{index + 1}"


class Sitting:
    def __init__(self, study: "JudgmentStudy", participant: Participant) -> None:
        self.study, self.participant = study, participant
        self.rules = study.spec.conditions[participant.condition]
        self.content = study.content[participant.condition]
        self.plan: list[int] = json.loads(participant.plan)

    def key(self, position: int) -> Key:
        index = self.plan[position - 1]
        if index < 0:
            return Key(catch_id(~index), True, self.study.catch[~index].outcome)
        outcome = self.content.outcomes[index]
        if self.participant.is_test:  # anyone can start a test run, so it must not give away the real outcomes
            outcome = sha256(f"{self.participant.token}:{position}".encode()).digest()[0] < 128
        return Key(self.study.cases[index].id, False, outcome)

    def due(self) -> dict[str, Any] | None:
        """The trial to show now. A catch trial has the same form as any other."""
        answered = self.participant.answered
        if self.participant.status != "started":
            return None
        index = self.plan[answered]
        catch = self.study.catch[~index] if index < 0 else None
        return {
            "position": answered + 1,
            "total": len(self.plan),
            "progress": self.study.say("progress", position=answered + 1, total=len(self.plan)),
            "vignette": catch.html if catch else self.content.vignettes[index],
            "question": catch.question if catch else self.rules.question,
        }

    def feedback(self, key: Key, answer: bool, tally: Tally) -> dict[str, Any]:
        say, correct = self.study.say, answer == key.outcome
        lines = [say("catch_feedback")] if key.is_catch else []
        if tally.scored:
            lines.append(say("accuracy", percent=tally.percent, correct=tally.correct, scored=tally.scored))
        lines.append(self.rules.bonus.standing(self.study, tally, self.study.block_size))
        return {
            "answer": "yes" if answer else "no",
            "correct": correct,
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "verdict": say("correct" if correct else "incorrect"),
            "lines": lines,
        }
