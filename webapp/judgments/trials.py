"""One participant's trials, and all that the browser may know about them."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from webapp.judgments.bonus import Given, Tally
from webapp.judgments.tables import answers
from webapp.participants.records import Participant

if TYPE_CHECKING:
    from webapp.judgments.study import JudgmentStudy

_FIRST_ANSWER = select(answers.c.answer, answers.c.probability).where(
    answers.c.participant_id == bindparam("participant"), answers.c.position == bindparam("position")
)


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
        self.cases = len(study.blocks[participant.block])
        self.first: Given | None = None  # the answer that awaits revision

    def resume(self, connection: Connection) -> "Sitting":
        if self.rules.stages == 2:
            due = {"participant": self.participant.id, "position": self.participant.answered + 1}
            row = connection.execute(_FIRST_ANSWER, due).first()
            self.first = Given(bool(row.answer), row.probability) if row else None
        return self

    @property
    def is_open(self) -> bool:
        participant = self.participant
        checking = participant.step == "instructions" and self.study.spec.checks(participant.condition)
        return participant.status == "started" and not checking

    @property
    def stage(self) -> int:
        return 2 if self.first else 1

    def key(self, position: int) -> Key:
        index = self.plan[position - 1]
        if index < 0:
            return Key(catch_id(~index), True, self.study.catch[~index].outcome)
        outcome = self.content.outcomes[index]
        if self.participant.is_test:  # anyone can start a test run, so it must not give away the real outcomes
            outcome = sha256(f"{self.participant.token}:{position}".encode()).digest()[0] < 128
        return Key(self.study.cases[index].id, False, outcome)

    def image(self, position: int) -> str | None:
        """The digest of the image that the participant may see now."""
        if not self.is_open or position != self.participant.answered + 1:
            return None
        return self.study.shown(self.participant.condition, self.plan[position - 1]).image

    def due(self) -> dict[str, Any] | None:
        """The trial to show now. A catch trial has the same form as any other."""
        if not self.is_open:
            return None
        study, condition, position = self.study, self.participant.condition, self.participant.answered + 1
        index = self.plan[position - 1]
        shown = study.shown(condition, index)
        trial: dict[str, Any] = {
            "position": position,
            "stage": self.stage,
            "total": len(self.plan),
            "progress": study.say("progress", position=position, total=len(self.plan)),
            "vignette": shown.vignette,
            "question": shown.question,
        }
        if shown.image:
            trial["image"] = {"path": f"image/{position}", "alt": shown.image_alt}
        if self.rules.advice == "before" or self.first:
            trial["advice"] = study.advice_html(condition, index)
        if self.first:
            trial["first"] = study.say("advice_first", answer=self._worded(self.first))
        return trial

    def feedback(self, key: Key, given: Given, tally: Tally) -> dict[str, Any] | None:
        if not self.rules.feedback:
            return None
        say, correct = self.study.say, given.answer == key.outcome
        lines = [say("catch_feedback")] if key.is_catch else []
        verdict = say("correct" if correct else "incorrect")
        if self.rules.answer == "probability":  # a probability is not right or wrong, so say what happened
            verdict = say("scale_outcome", answer=say(_yes_no(key.outcome)))
        if self.rules.answer != "yes_no":
            lines.append(say("scale_you_said", answer=self._worded(given)))
        if tally.scored:
            lines.append(say("accuracy", percent=tally.percent, correct=tally.correct, scored=tally.scored))
        lines.append(self.rules.bonus.standing(self.study, tally, self.cases) or "")
        return {
            "answer": _yes_no(given.answer),
            "probability": given.probability,
            "correct": correct,
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "verdict": verdict,
            "lines": [line for line in lines if line],
        }

    def _worded(self, given: Given) -> str:
        parts = [] if self.rules.answer == "probability" else [self.study.say(_yes_no(given.answer))]
        if given.probability is not None:
            labels = self.study.scale_labels(self.participant.condition)
            parts.append(labels[self.rules.scale.fractions.index(given.probability)])
        return ", ".join(parts)


def _yes_no(answer: bool) -> str:
    return "yes" if answer else "no"
