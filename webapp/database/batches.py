"""Let the threads of one process share a commit. SQLite has one writer, and a commit mostly waits for the disk."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import Connection

from webapp.database import UNAVAILABLE, db, is_sqlite, write

Result = TypeVar("Result")


def write_with_others(work: Callable[[Connection], Result]) -> Result:
    """Do `work` as `write` would: wholly or not at all, and on disk before this returns.

    Another request's thread may run it, and more than once, so it must use only the database and not `flask.request`.
    To erase, use `write`.
    """
    if not is_sqlite(db.engine):
        with write() as connection:
            return work(connection)
    extensions = current_app.extensions
    return (extensions.get("batches") or extensions.setdefault("batches", _Batches())).submit(work)


class _Job:
    def __init__(self, work: Callable[[Connection], Any]) -> None:
        self.work, self.is_done = work, False
        self.result: Any = None
        self.error: BaseException | None = None
        self.turn = Lock()  # released when the job is done, or when its thread is to lead
        self.turn.acquire()


class _Spoilt(Exception):
    """A job failed after it had written, so the others must run again without it."""


class _Batches:
    """The thread of the oldest waiting job runs every job that is waiting, in one transaction."""

    def __init__(self) -> None:
        self._guard = Lock()
        self._waiting: list[_Job] = []

    def submit(self, work: Callable[[Connection], Result]) -> Result:
        job = _Job(work)
        with self._guard:
            self._waiting.append(job)
            leads = len(self._waiting) == 1
        if not leads:
            job.turn.acquire()
        if not job.is_done:
            self._lead()
        if job.error:
            raise job.error
        return job.result

    def _lead(self) -> None:
        jobs: list[_Job] = []
        try:
            while True:
                with suppress(_Spoilt), write(may_erase=False) as connection:
                    jobs = self._waiting[:]  # only now, so that those who came during the wait for the lock are in
                    _run(connection, jobs)
                    break
        except BaseException as error:
            jobs = self._waiting[:]
            for job in jobs:
                job.error = error
        with self._guard:
            del self._waiting[: len(jobs)]
            successor = self._waiting[:1]
        for job in jobs:
            job.is_done = True
        for job in jobs + successor:
            job.turn.release()


def _run(connection: Connection, jobs: list[_Job]) -> None:
    driver: Any = connection.connection.driver_connection
    for job in jobs:
        if job.error is None:
            written = driver.total_changes
            try:
                job.result = job.work(connection)
            except UNAVAILABLE:
                raise
            except Exception as error:
                job.error = error
                if driver.total_changes != written or not driver.in_transaction:
                    raise _Spoilt from error
