"""One simulated participant."""

import json
from collections.abc import Iterator
from io import BytesIO
from random import Random
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Flask
from werkzeug.test import create_environ

from webapp import clock
from webapp.database import read
from webapp.participants.records import Participant, by_token
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study
from webapp.studyfile.questions import Question

DROP_OUT_SHARE = 0.1
GUESSING_SHARE = 0.2  # of tries at a comprehension check
_ENVIRON = create_environ(method="POST")


class Bot:
    def __init__(self, app: Flask, study: Study, number: int, seed: int) -> None:
        self.app, self.study, self.seed = app, study, seed
        self.random = Random(f"{seed}:bot:{number}")
        self.link = f"{RECRUITERS['link'].link(study, '')}&id=bot{number}"
        self.address = ""

    def participant(self) -> Participant:
        with read() as connection:
            return by_token(connection, self.address.rpartition("/")[2])

    def post_json(self, path: str, content: object) -> Any:
        return json.loads(self._post(self.address + path, "application/json", json.dumps(content))[2])

    def post_form(self, address: str, fields: dict[str, Any]) -> tuple[int, dict[str, str], bytes]:
        return self._post(address, "application/x-www-form-urlencoded", urlencode(fields, doseq=True))

    def _post(self, address: str, content_type: str, text: str) -> tuple[int, dict[str, str], bytes]:
        """Call the application as a server would. Flask's test client takes longer than the request itself."""
        url, body, started = urlsplit(address), text.encode(), []
        environ = _ENVIRON | {"PATH_INFO": url.path, "QUERY_STRING": url.query, "wsgi.input": BytesIO(body)}
        environ |= {"CONTENT_TYPE": content_type, "CONTENT_LENGTH": str(len(body))}
        reply = b"".join(self.app(environ, lambda *start: started.extend(start)))  # type: ignore[arg-type]
        status = int(started[0][:3])
        if status >= 400:
            raise RuntimeError(f"A simulated participant was refused with {started[0]}: {reply[:300]!r}")
        return status, dict(started[1]), reply

    def take_part(self) -> Iterator[int]:
        """Go from consent to debrief, yielding the milliseconds that pass between requests."""
        while (reply := self.post_form(self.link, {"consent": "yes"}))[0] == 202:
            yield clock.MINUTE // 2
        if reply[0] != 303:
            return  # the study is full
        self.address = reply[1]["Location"]
        frozen = self.study.frozen
        drops_out = self.random.random() < DROP_OUT_SHARE
        patience = self.random.uniform(0, 0.5) * frozen.spec.minutes * clock.MINUTE
        yield round(self.random.uniform(15_000, 60_000))
        if not self._pass_check():
            return
        for pause in frozen.play(self):
            patience -= pause
            if drops_out and patience < 0:
                return
            yield pause
        yield round(self.random.uniform(10_000, 30_000))
        answers = {q.name: self._survey_answer(q) for q in frozen.spec.survey if self.random.random() < 0.95}
        self.post_form(f"{self.address}/survey", answers)

    def _pass_check(self) -> bool:
        while (participant := self.participant()).step == "instructions":
            checks = self.study.frozen.spec.checks(participant.condition)
            guesses = bool(checks) and self.random.random() < GUESSING_SHARE
            chosen = (self.random.choice(check.options) if guesses else check.answer for check in checks)
            self.post_form(f"{self.address}/start", {f"check-{n}": option for n, option in enumerate(chosen, 1)})
        return participant.step == "trials"

    def _survey_answer(self, question: Question) -> str | list[str]:
        if question.type == "text":
            return "A simulated answer."
        if question.type == "number":
            low = question.low if question.low is not None else min(0, (question.high or 100) - 1)
            high = question.high if question.high is not None else low + 100
            return str(min(max(round(self.random.triangular(low, high, low)), low), high))
        return self.random.sample(question.choices, 1 + (question.type == "multiple" and self.random.random() < 0.3))
