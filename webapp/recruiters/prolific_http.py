"""Requests to Prolific's API. The token goes in one header, and into no message."""

import sys
import time
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import httpx

from webapp.recruiters.service import LOOPBACK, Declined, ServiceError

TIMEOUT_SECONDS = 30.0
HASTY_TIMEOUT_SECONDS = 3.0
PAUSES = (1.0, 3.0, 9.0)  # seconds between tries of a call that is safe to repeat
LONGEST_PAUSE = 60
INCONCLUSIVE = (408, 409, 429)  # unlike other 4xx replies, these do not show that nothing was done


@lru_cache(maxsize=4)
def _client(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, trust_env=urlsplit(url).hostname not in LOOPBACK)


class Http:
    def __init__(self, url: str, token: str, *, patient: bool) -> None:
        self.client = _client(url)
        self.patient = patient
        self._token = token

    def call(self, method: str, path: str, *, repeatable: bool, **content: Any) -> Any:
        """The reply's JSON, or None if it has none. Only a `repeatable` call is ever tried again."""
        pauses = list(PAUSES) if repeatable and self.patient else []
        headers = {"Authorization": f"Token {self._token}"}
        timeout = TIMEOUT_SECONDS if self.patient else HASTY_TIMEOUT_SECONDS
        while True:
            asked_wait = 0
            try:
                reply = self.client.request(method, path, headers=headers, timeout=timeout, **content)
            except httpx.HTTPError as error:
                kind = Declined if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) else ServiceError
                failure = kind(f"Prolific did not answer {method} {path} ({type(error).__name__}).")
            else:
                if reply.is_success:
                    return _json(reply)
                status = reply.status_code
                message = f"Prolific answered {method} {path} with {status}: {self._reason(reply)}"
                if reply.is_client_error and status not in INCONCLUSIVE:
                    raise Declined(message + (" Check the API token." if status == 401 else ""), status)
                failure = ServiceError(message)
                asked = reply.headers.get("Retry-After", "")
                asked_wait = min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else 0
            if not pauses:
                if repeatable and self.patient:
                    raise ServiceError(f"{failure} Check the connection, or run this again later.") from failure
                raise failure
            pause = max(pauses.pop(0), asked_wait)
            print(f"{failure} Trying again in {pause:g} s.", file=sys.stderr)
            time.sleep(pause)

    def _reason(self, reply: httpx.Response) -> str:
        body = _json(reply)
        error = body.get("error", body) if isinstance(body, dict) else None
        if isinstance(error, dict):
            body = error.get("detail") or error.get("title") or error
        text = _flatten(body) if body else reply.reason_phrase
        return "".join(filter(str.isprintable, text.replace(self._token, "[token]")))[:500].rstrip(".") + "."


def _json(reply: httpx.Response) -> Any:
    try:
        return reply.json()
    except ValueError:
        return None


def _flatten(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_flatten(messages)}" for field, messages in detail.items())
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
