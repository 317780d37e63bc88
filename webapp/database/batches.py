"""Let the threads of one process share a commit. SQLite has one writer, and a commit mostly waits for the disk."""

from collections.abc import Callable
from threading import Event, Lock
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
    return shared_commits().submit(work)


def shared_commits() -> "SharedCommits":
    """The application's one queue of jobs."""
    if "shared commits" not in current_app.extensions:
        current_app.extensions.setdefault("shared commits", SharedCommits())  # another thread may have just made it
    return current_app.extensions["shared commits"]


class _Job:
    def __init__(self, work: Callable[[Connection], Any]) -> None:
        self.work = work
        self.is_done = False
        self.result: Any = None
        self.error: BaseException | None = None
        self.woken = Event()  # set when the job is done, or when its thread is to lead


class _Spoilt(Exception):
    """A job failed after it had written, so the others must run again without it."""


class SharedCommits:
    """The thread of the oldest waiting job runs every job that is waiting, in one transaction."""

    def __init__(self) -> None:
        self._guard = Lock()
        self.waiting: list[_Job] = []

    def submit(self, work: Callable[[Connection], Result]) -> Result:
        job = _Job(work)
        with self._guard:
            self.waiting.append(job)
            leads = len(self.waiting) == 1
        if not leads:
            job.woken.wait()
        if not job.is_done:
            self._lead()
        if job.error:
            raise job.error
        return job.result

    def _lead(self) -> None:
        try:
            jobs = self._commit_waiting()
        except BaseException as error:
            jobs = self.waiting.copy()
            for job in jobs:
                job.error = error
        with self._guard:
            del self.waiting[: len(jobs)]
            successor = self.waiting[:1]
        for job in jobs:
            job.is_done = True
        for job in jobs + successor:
            job.woken.set()

    def _commit_waiting(self) -> list[_Job]:
        while True:
            try:
                with write(may_erase=False) as connection:
                    jobs = self.waiting.copy()  # only now, so that those who came during the wait for the lock are in
                    for job in jobs:
                        if job.error is None:
                            _run(connection, job)
            except _Spoilt:
                continue
            return jobs


def _run(connection: Connection, job: _Job) -> None:
    driver: Any = connection.connection.driver_connection
    changes_before = driver.total_changes
    try:
        job.result = job.work(connection)
    except UNAVAILABLE:
        raise
    except Exception as error:
        job.error = error
        if driver.total_changes != changes_before or not driver.in_transaction:
            raise _Spoilt from error
