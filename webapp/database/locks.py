"""Queues for writers. No wait is endless, since a suspended process keeps its locks."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import portalocker
from flask import current_app, has_request_context
from sqlalchemy import Engine

REQUEST_SECONDS = 10  # less than the 15 after which a page gives up on a reply
COMMAND_SECONDS = 60  # enough for another command's migration or restore
RETRY_SECONDS = 0.001


class DatabaseLocked(Exception):
    """Another writer has held the database for too long."""

    def __init__(self) -> None:
        super().__init__("another process holds its write lock. Resume or end any suspended Laybench command")


def patience() -> float:
    """How many seconds this request or command waits for a lock."""
    return REQUEST_SECONDS if has_request_context() else COMMAND_SECONDS


@contextmanager
def _turn_in_process(seconds: float) -> Iterator[None]:
    lock = current_app.extensions.setdefault("writers queue", threading.Lock())
    if not lock.acquire(timeout=seconds):
        raise DatabaseLocked
    try:
        yield
    finally:
        lock.release()


@contextmanager
def writers_queue(engine: Engine, seconds: float | None = None) -> Iterator[None]:
    """Queue SQLite's writers on a file lock. Its own busy handler sleeps ever longer, which starves some of them."""
    if seconds is None:
        seconds = patience()
    deadline = time.monotonic() + seconds
    with _turn_in_process(seconds):
        lock = portalocker.Lock(
            f"{engine.url.database}.lock",
            "ab",
            timeout=max(0, deadline - time.monotonic()),
            check_interval=RETRY_SECONDS,
            opener=partial(os.open, mode=0o600),
        )
        try:
            lock.acquire()
        except portalocker.AlreadyLocked as error:
            raise DatabaseLocked from error
        try:
            yield
        finally:
            lock.release()
