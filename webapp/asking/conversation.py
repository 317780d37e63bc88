"""Take a model through a sitting: each screen becomes a prompt, and each of its fields one question."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from webapp.asking.endpoint import Message, Reply
from webapp.asking.plan import Script
from webapp.asking.wording import AGAIN, REASON, Question, Values, why_missing
from webapp.judgments.screen import TrialScreen
from webapp.judgments.study import JudgmentStudy
from webapp.participants import engine
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Picture, Screen, Text

NO_TEXT = "(no reply)"  # some endpoints refuse a conversation with an empty message


class Request(NamedTuple):
    digest: str  # of the whole conversation so far
    messages: list[Message]
    question: Question
    characters: int  # of text, in all of its messages
    images: int
    is_repeat: bool


class Exchange(NamedTuple):
    """One request and its reply. Only the answer to a trial has a `stage`, and a form has no `position`."""

    position: int | None
    stage: int | None
    field: str
    prompt: str
    reply: Reply
    values: Values | None
    probability: float | None

    @property
    def missing(self) -> str | None:
        return None if self.values else why_missing(self.reply)


@dataclass(frozen=True, kw_only=True)
class Asker:
    """What the conversations of a run share. `image_url` takes a digest, and is None to send descriptions."""

    study: JudgmentStudy
    image_url: Callable[[str], str] | None
    wants_reasons: bool = False


class Conversation:
    def __init__(self, asker: Asker, script: Script, send: Callable[[Request], Reply]) -> None:
        self.script = script
        self.sitting = script.begin(asker.study)
        self.exchanges: list[Exchange] = []
        self._asker = asker
        self._send = send
        self._messages: list[Message] = []
        self._unsent: list[str | Picture] = []
        self._digest = sha256(script.name.encode())
        self._characters = 0
        self._images = 0

    def play(self) -> "Conversation":
        self._read(self.script.opening)
        while not self.sitting.is_over:
            self._take(self.sitting.step.screen(self.sitting))
        answers = [exchange for exchange in self.exchanges if exchange.stage]
        if self._asker.wants_reasons and answers[-1].values:
            self._ask(Question(REASON), answers[-1].position, None)
        self._messages.clear()
        return self

    def _take(self, screen: Screen) -> None:
        """The clock moves only for a wait, so no time limit runs out."""
        if screen.wait_ms is not None:
            self.sitting.now += screen.wait_ms
            engine.take(self.sitting, [screen.response({})])
            return
        if not self.script.is_alone:
            self._unsent.append(screen.heading)
        self._read(screen.blocks())
        try:
            feedback = engine.take(self.sitting, [screen.response(self._fill_in(screen))])
        except Unfit:
            engine.leave_unanswered(self.sitting)
            return
        if feedback and not self.script.is_alone:
            self._unsent.append("\n".join([feedback["verdict"], *feedback["lines"]]))

    def _fill_in(self, screen: Screen) -> Values:
        trial = screen if isinstance(screen, TrialScreen) else None
        stage = trial.stage if trial and not trial.is_asking else None
        fields = screen.fields()
        instead = fields.pop() if trial and trial.is_offered else None
        values: Values = {}
        for field in fields:
            question = self._question(field, trial if stage else None, None if values else instead)
            given = self._ask(question, trial.position if trial else None, stage)
            values |= given or {}
            if stage and field.name not in values:  # it is missing, or the advice was taken up in its place
                break
        return values

    def _question(self, field: Field, trial: TrialScreen | None, instead: Field | None) -> Question:
        say = self.sitting.worded.say
        keys = {say("yes_key"): "yes", say("no_key"): "no"} if trial and field.name == "answer" else {}
        unit = trial.rules.unit if trial else None
        return Question(field, instead, keys, unit or "", say("decimal_mark"))

    def _ask(self, question: Question, position: int | None, stage: int | None) -> Values | None:
        for is_repeat in (False, True):
            text = f"{AGAIN} {question.how}" if is_repeat else question.text
            prompt = self._say([*self._unsent, text])
            self._unsent = []
            digest = self._digest.hexdigest()
            reply = self._send(Request(digest, self._messages, question, self._characters, self._images, is_repeat))
            self._add("assistant", reply.text or NO_TEXT, reply.text)
            values = question.read(reply)
            chance = question.probability_of_yes(reply.tokens) if values and question.is_yes_or_no else None
            self.exchanges.append(Exchange(position, stage, question.field.name, prompt, reply, values, chance))
            if values:
                return values
        return None

    def _read(self, blocks: Iterable[Text | Picture]) -> None:
        self._unsent += filter(None, (_plain(block) if isinstance(block, Text) else block for block in blocks))

    def _say(self, pieces: list[str | Picture]) -> str:
        """Add the next prompt, and return it as text. There, an image that is sent is named by its digest."""
        image_url = self._asker.image_url
        texts = []
        parts: list[dict[str, Any]] = []
        for piece in pieces:
            if isinstance(piece, Picture) and image_url:
                texts.append(f"[Image {piece.digest}]")
                parts.append({"type": "image_url", "image_url": {"url": image_url(piece.digest)}})
            else:
                texts.append(f"[Image: {piece.alt}]" if isinstance(piece, Picture) else piece)
                parts.append({"type": "text", "text": texts[-1]})
        images = sum(part["type"] == "image_url" for part in parts)
        self._images += images
        prompt = "\n\n".join(texts)
        self._add("user", parts if images else prompt, prompt)
        return prompt

    def _add(self, role: str, content: object, text: str) -> None:
        self._messages.append({"role": role, "content": content})
        self._digest.update(json.dumps(text).encode())
        self._characters += len(text)


@lru_cache(maxsize=4096)
def _plain(text: Text) -> str:
    return text.plain
