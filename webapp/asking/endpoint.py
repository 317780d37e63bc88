"""Requests to an OpenAI-compatible `chat/completions`. The key goes in one header, and into no message or file."""

import os
import re
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from pydantic import BaseModel
from urllib3 import BaseHTTPResponse as Response
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError, ProxyError, SSLError
from urllib3.util import Url, parse_url

from analysis.errors import InputError, option
from webapp import clock
from webapp.recruiters.service import LOOPBACK

KEY_VARIABLE = "MODEL_API_KEY"  # not a vendor's own name, or that vendor's key would go to any host
TIMEOUT = urllib3.Timeout(connect=10, read=600)
PAUSES = (0.5, 1, 2, 4, 8, 15, 30, 60)  # seconds between tries, where the endpoint does not say
LONGEST_PAUSE = 600
MOST_AT_ONCE = 256
PASSING = (408, 409, 429)  # with 5xx, the statuses after which the same request may succeed
FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
TOP_TOKENS = 10
TOKENS_KEPT = 8  # from the end of a reply, since any thinking comes first
REMEDIES = {
    401: f"Put a valid key in the environment variable {KEY_VARIABLE}.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check the model's name, and that the URL ends where /chat/completions would follow, often with /v1.",
}

Message = dict[str, Any]


class Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list["Token"] | None = None


class Reply(BaseModel):
    text: str
    is_refusal: bool = False  # by the endpoint's own account
    is_cut_off: bool = False
    tokens: list[Token] = []
    version: str = ""
    fingerprint: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    received_at: int = 0


class Stopped(Exception):
    """The run is ending, so no further request is sent."""


class Endpoint:
    """Threads share one, and when it is told to wait, they all do."""

    def __init__(self, url: str, model: str, *, temperature: float, max_tokens: int) -> None:
        self.url = _checked(url)
        self.settings = {"model": model, "temperature": temperature, "max_tokens": max_tokens}
        self.stopping = Event()
        self._key = _key(self.url)
        self._limit_name = "max_tokens"  # local servers know this name, and OpenAI's newer models only its successor
        self._gives_tokens = True
        self._has_connected = False
        self._resume_at = 0.0
        self._pools = _pools(self.url, self._key)

    @property
    def host(self) -> str:
        return str(self.url.netloc)

    def close(self) -> None:
        self._pools.clear()

    def complete(self, messages: Sequence[Message], *, with_tokens: bool) -> Reply:
        while True:
            body = self._body(messages, with_tokens)
            response = self._post(body)
            if response.status == 200:
                return self._reply(response)
            error = _error(response)
            if error.get("code") in FILTERED:
                return Reply(text=self._reason(response), is_refusal=True, received_at=clock.system_ms())
            if "max_tokens" in body and b"max_completion_tokens" in response.data:
                self._limit_name = "max_completion_tokens"
            elif "logprobs" in body and b"logprobs" in response.data.lower():
                self._gives_tokens = False
            else:
                raise InputError(f"{self._failure(response)} {_remedy(response, messages)}".strip())

    def _body(self, messages: Sequence[Message], with_tokens: bool) -> dict[str, Any]:
        body = {**self.settings, "messages": messages}
        body[self._limit_name] = body.pop("max_tokens")
        if with_tokens and self._gives_tokens:
            body |= {"logprobs": True, "top_logprobs": TOP_TOKENS}
        return body

    def _post(self, body: dict[str, Any]) -> Response:
        """The first response that trying again would not change."""
        pauses = list(PAUSES)
        while True:
            self._wait()
            asked = None
            try:
                response = self._pools.request("POST", f"{self.url}/chat/completions", json=body, redirect=False)
            except HTTPError as error:
                failure = f"{self.host} did not answer ({type(error).__name__})."
                if isinstance(error, ConnectTimeoutError | ProxyError | SSLError) and not self._has_connected:
                    raise InputError(f"{failure} Check {option('url')}, and that the server is running.") from None
            else:
                self._has_connected = True
                if not _may_pass(response):
                    return response
                failure = self._failure(response)
                asked = retry_after(response.headers)
            if not pauses:
                raise InputError(f"{failure} Try again later, or with a lower {option('concurrency')}.")
            self._pause(max(pauses.pop(0), asked or 0), failure)

    def _pause(self, seconds: float, failure: str) -> None:
        if seconds > LONGEST_PAUSE:
            raise InputError(f"{failure} It asks for a wait of {seconds / 60:,.0f} minutes. Try again then.")
        now = time.monotonic()
        if self._resume_at <= now:
            print(f"{failure} Trying again in {seconds:.3g} s.", file=sys.stderr)
        self._resume_at = max(self._resume_at, now + seconds)

    def _wait(self) -> None:
        while not self.stopping.is_set():
            left = self._resume_at - time.monotonic()
            if left <= 0:
                return
            self.stopping.wait(left)
        raise Stopped

    def _reply(self, response: Response) -> Reply:
        try:
            completion = response.json()
            choice = completion["choices"][0]
            message = choice["message"]
            usage = completion.get("usage") or {}
            tokens = (choice.get("logprobs") or {}).get("content") or []
            return Reply(
                text=message.get("refusal") or message.get("content") or "",
                is_refusal=bool(message.get("refusal")) or choice.get("finish_reason") == "content_filter",
                is_cut_off=choice.get("finish_reason") == "length",
                tokens=tokens[-TOKENS_KEPT:],
                version=completion.get("model") or "",
                fingerprint=completion.get("system_fingerprint"),
                tokens_in=usage.get("prompt_tokens"),
                tokens_out=usage.get("completion_tokens"),
                received_at=clock.system_ms(),
            )
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{self._failure(response)} That is not a chat completion. {REMEDIES[404]}") from None

    def _failure(self, response: Response) -> str:
        return f"{self.host} answered {response.status}: {self._reason(response)}"

    def _reason(self, response: Response) -> str:
        error = _error(response)
        text = str(error.get("message") or error.get("detail") or response.reason)
        if self._key:
            text = re.sub(r"\S*\*{4}\S*", "[key]", text.replace(self._key, "[key]"))  # also where it is half hidden
        return "".join(filter(str.isprintable, text))[:500].rstrip(".") + "."


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that an endpoint asks to be left alone, which it may give as a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def _may_pass(response: Response) -> bool:
    """An account with no credit gets 429 too, and waiting does not help it."""
    if response.status not in PASSING and response.status < 500:
        return False
    error = _error(response)
    return "insufficient_quota" not in (error.get("type"), error.get("code"))


def _error(response: Response) -> dict[str, Any]:
    """The reference puts an object under "error". Other servers put text there, or the object at the top."""
    try:
        body = response.json()
        error = body.get("error", body)
    except (ValueError, AttributeError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _remedy(response: Response, messages: Sequence[Message]) -> str:
    text = response.data.lower()
    if b"temperature" in text:
        return f"Some models take only {option('temperature', 1)}."
    if b"image" in text and any(isinstance(message["content"], list) for message in messages):
        return f"If the model takes no images, {option('no_images', True)} sends their descriptions."
    if response.get_redirect_location():
        return f"Give {option('url')} the address that it has moved to."
    return REMEDIES.get(response.status, "")


def _checked(url: str) -> Url:
    """The address is kept in the export, so it may hold no secret."""
    try:
        parsed = parse_url(url.strip().rstrip("/").removesuffix("/chat/completions"))
    except LocationParseError:
        parsed = Url()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError(f"Give {option('url')} a whole address, such as http://127.0.0.1:8000/v1.")
    if parsed.auth or parsed.query or parsed.fragment:
        raise InputError(f"{option('url')} can have no password, ? or #. Put a key in the variable {KEY_VARIABLE}.")
    return parsed


def _key(url: Url) -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
    if key and url.scheme == "http" and not _is_local(url):
        raise InputError(f"The key would travel to {url.host} unencrypted. Use https, or unset {KEY_VARIABLE}.")
    return key


def _is_local(url: Url) -> bool:
    return str(url.host).strip("[]") in LOOPBACK


def _pools(url: Url, key: str) -> urllib3.PoolManager:
    """Through the system's proxy, if it has one. With httpx, a run took nearly twice the processor time."""
    options: dict[str, Any] = {
        "headers": {"Authorization": f"Bearer {key}"} if key else {},
        "timeout": TIMEOUT,
        "retries": False,
        "maxsize": MOST_AT_ONCE,
        "ca_certs": os.environ.get("SSL_CERT_FILE") or certifi.where(),
    }
    proxy = getproxies().get(str(url.scheme))
    if not proxy or _is_local(url) or proxy_bypass(str(url.host)):
        return urllib3.PoolManager(**options)
    login = urllib3.make_headers(proxy_basic_auth=parse_url(proxy).auth)
    return urllib3.ProxyManager(proxy, proxy_headers=login, **options)
