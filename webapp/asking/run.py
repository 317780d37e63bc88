"""Count what a run would send, and then send it."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

from analysis.progress import progress
from webapp.asking.conversation import Asker, Conversation, Request
from webapp.asking.endpoint import Endpoint, Reply, Stopped
from webapp.asking.kept import KeptReplies
from webapp.asking.plan import Script

CHARACTERS_PER_TOKEN = 4


@dataclass
class Forecast:
    """What is still to be sent, if every reply can be read and no advice is asked for."""

    requests: int = 0
    tokens: int = 0
    images: int = 0
    kept: int = 0  # replies that need not be asked for again


class Run:
    def __init__(self, endpoint: Endpoint, kept: KeptReplies) -> None:
        self._endpoint = endpoint
        self._kept = kept
        self._settings = json.dumps([str(endpoint.url), endpoint.settings], sort_keys=True)

    def forecast(self, asker: Asker, scripts: Sequence[Script]) -> Forecast:
        """Play every conversation with the replies that are kept, and with made-up ones after those."""
        forecast = Forecast()
        spec = asker.study.spec
        right = {check.text: check.answer for condition in spec.conditions for check in spec.checks(condition)}

        def pretend(request: Request) -> Reply:
            reply = self._kept.get(self._name(request))
            if reply:
                forecast.kept += 1
                return reply
            forecast.requests += 1
            forecast.tokens += request.characters // CHARACTERS_PER_TOKEN
            forecast.images += request.images
            field = request.question.field
            any_answer = field.options[0].label if field.options else f"{field.low or field.high or 0:.15g}"
            return Reply(text=right.get(field.label, any_answer))

        for script in scripts:
            Conversation(asker, script, pretend).play()
        return forecast

    def play(self, asker: Asker, scripts: Sequence[Script], *, concurrency: int, total: int) -> list[Conversation]:
        """After an error or an interruption, the requests under way are still waited for and kept."""
        lock = Lock()

        def send(request: Request) -> Reply:
            name = self._name(request)
            reply = self._kept.get(name)
            if reply is None:
                reply = self._endpoint.complete(request.messages, with_tokens=request.question.is_yes_or_no)
                self._kept.put(name, reply)
                with lock:
                    advance(0 if request.is_repeat else 1)
            return reply

        def converse(script: Script) -> Conversation:
            try:
                return Conversation(asker, script, send).play()
            except Exception:
                self._endpoint.stopping.set()
                raise

        with progress("Questions asked", total=total) as advance, ThreadPoolExecutor(concurrency) as pool:
            try:
                futures = [pool.submit(converse, script) for script in scripts]
                for future in as_completed(futures):
                    with suppress(Stopped):  # another holds the cause
                        future.result()
            finally:
                self._endpoint.stopping.set()
                pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _name(self, request: Request) -> str:
        return sha256(f"{self._settings}{request.digest}".encode()).hexdigest()
