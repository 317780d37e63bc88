"""The client, against a stand-in with faults."""

import sqlite3
import time
from contextlib import closing
from email.utils import formatdate
from pathlib import Path
from threading import Barrier

import pytest
from urllib3 import HTTPHeaderDict

from laybench import InputError
from tests.support.chat import Chat, Raw, error
from webapp.asking.endpoint import retry_after

KEY = "sk-secret-1234567890"


def test_passing_faults_cost_no_answer(ask, chat):
    chat.faults = [error(500, "Oops", type="server_error"), Raw(None), Raw(502, b"<html>"), error(408, "Slow")]
    assert ask().answers["answer"].tolist() == [1] * 16
    assert len(chat.requests) == 20


def test_requests_run_side_by_side(ask, chat):
    together = Barrier(4, timeout=20)
    chat.model = lambda body: "Yes" if together.wait() >= 0 else ""
    assert ask(concurrency=4).answers["answer"].tolist() == [1] * 16


def test_nothing_is_sent_until_retry_after_has_passed(ask, chat):
    chat.faults = [error(429, "Rate limit reached", code="rate_limit_exceeded", headers={"Retry-After": "0.3"})]
    ask(concurrency=1)
    assert chat.times[1] - chat.times[0] >= 0.3


def test_retry_after_may_be_seconds_milliseconds_a_date_or_nonsense():
    assert retry_after(HTTPHeaderDict({"Retry-After": "7"})) == 7
    assert retry_after(HTTPHeaderDict({"Retry-After": "7", "retry-after-ms": "6500"})) == 6.5
    assert 50 < retry_after(HTTPHeaderDict({"Retry-After": formatdate(time.time() + 60, usegmt=True)})) <= 60
    assert retry_after(HTTPHeaderDict({"Retry-After": "soon"})) is None


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(429, "You exceeded your current quota", type="insufficient_quota"), "429: You exceeded"),
        (error(429, "Daily limit", headers={"Retry-After": "7200"}), "a wait of 120 minutes"),
        (error(404, "No such model", code="model_not_found"), "Check the model's name"),
        (error(400, "Unsupported value: 'temperature'", param="temperature"), "temperature=1"),
        (error(400, "Too many tokens", code="context_length_exceeded"), "Too many tokens"),
        (Raw(422, {"detail": "Unexpected fields"}), "422: Unexpected fields"),
        (Raw(307, b"", {"Location": "/elsewhere"}), "moved to"),
        (Raw(200, b"<html>"), "not a chat completion"),
        (Raw(200, {"choices": []}), "not a chat completion"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_and_says_why(ask, chat, fault, message):
    chat.faults = [fault]
    with pytest.raises(InputError, match=message):
        ask(concurrency=1, out="export")
    assert len(chat.requests) == 1
    assert not Path("export").exists()


def test_a_run_that_is_stopped_or_repeated_asks_nothing_twice(ask, chat):
    chat.model = lambda body: "No" if len(chat.requests) <= 5 else error(503, "Overloaded")
    with pytest.raises(InputError, match="Overloaded"):
        ask(concurrency=1)
    chat.model = lambda body: "Yes"
    chat.requests.clear()
    first = ask()
    again = ask(yes=False)
    assert len(chat.requests) == 11
    assert first.answers["answer"].tolist() == [0] * 5 + [1] * 11
    assert again.requests.equals(first.requests)


@pytest.mark.parametrize(
    "change", [{"model": "other"}, {"temperature": 0.5}, {"changes": {"trial": {"question": "?"}}}]
)
def test_a_kept_reply_serves_only_the_same_request(ask, chat, change):
    ask(sample=1)
    ask(sample=1, **change)
    assert len(chat.requests) == 4


def test_parameters_that_a_model_refuses_are_renamed_or_dropped(ask, chat):
    def strict(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return error(403, "You are not allowed to request logprobs from this model") if "logprobs" in body else "Yes"

    chat.model = strict
    assert ask(concurrency=1, max_tokens=50).answers["answer"].tolist() == [1] * 16
    assert len(chat.requests) == 18
    assert chat.requests[-1]["max_completion_tokens"] == 50


def test_the_key_is_sent_and_is_in_no_file_or_message(ask, chat, monkeypatch, capsys):
    monkeypatch.setenv("MODEL_API_KEY", KEY)
    chat.key = "another"
    with pytest.raises(InputError, match=r"Bearer \[key\].*MODEL_API_KEY"):
        ask()
    chat.key = KEY
    chat.faults = [error(500, f"Failed for {KEY}")]
    ask(out="export")
    assert KEY not in "".join(capsys.readouterr())
    assert [path for path in Path().rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


def test_an_address_that_is_unfit_gets_no_request(ask, chat, monkeypatch):
    for url in (chat.url.removeprefix("http://"), f"{chat.url}?key=1", chat.url.replace("//", "//me:secret@")):
        with pytest.raises(InputError, match="url="):
            ask(url=url)
    monkeypatch.setenv("MODEL_API_KEY", KEY)
    monkeypatch.setattr("webapp.asking.endpoint.LOOPBACK", ())
    with pytest.raises(InputError, match="unencrypted"):
        ask()
    assert chat.requests == []


def test_a_server_that_is_not_running_is_said_to_be_so(ask):
    with closing(Chat().socket) as gone:
        port = gone.getsockname()[1]
    with pytest.raises(InputError, match="server is running"):
        ask(url=f"http://127.0.0.1:{port}/v1")


def test_replies_are_never_kept_in_someone_elses_file(ask):
    with closing(sqlite3.connect("other.sqlite")) as other:
        other.execute("CREATE TABLE notes (text)")
    Path("notes.txt").write_text("Some notes of my own.")
    for name in ("other.sqlite", "notes.txt"):
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match="cannot be kept"):
            ask(replies=name)
        assert Path(name).read_bytes() == before
