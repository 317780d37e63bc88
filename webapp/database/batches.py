"""Let the threads of one process share a commit. SQLite has one writer, and a commit mostly waits for the disk."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Condition
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import Connection

from webapp.database import db, is_sqlite, write

Result = TypeVar("Result")
Job = tuple[Callable[[Connection], Any], Future[Any]]


def write_with_others(work: Callable[[Connection], Result]) -> Result:
    """Do `work` as `write` would: wholly or not at all, and on disk before this returns.

    Another request's thread may run it, so it must not use `flask.request`. To erase, use `write`.
    """
    if not is_sqlite(db.engine):
        with write() as connection:
            return work(connection)
    extensions = current_app.extensions
    return (extensions.get("batches") or extensions.setdefault("batches", _Batches())).submit(work)


class _Batches:
    """Whoever finds nobody leading runs every job that is waiting, in one transaction."""

    def __init__(self) -> None:
        self._changed, self._is_led = Condition(), False
        self._waiting: list[Job] = []

    def submit(self, work: Callable[[Connection], Result]) -> Result:
        future: Future[Result] = Future()
        with self._changed:
            self._waiting.append((work, future))
            self._changed.wait_for(lambda: future.done() or not self._is_led)
            leads = not future.done()
            self._is_led |= leads
        if leads:
            try:
                self._lead()
            finally:
                with self._changed:
                    self._is_led = False
                    self._changed.notify_all()
        return future.result()

    def _take(self) -> list[Job]:
        with self._changed:
            jobs, self._waiting = self._waiting, []
        return jobs

    def _lead(self) -> None:
        jobs: list[Job] = []
        try:
            with write(may_erase=False) as connection:
                jobs = self._take()  # only now, so that those who came during the wait for the lock are in
                outcomes = [_attempt(connection, work) for work, _ in jobs]
        except BaseException as error:
            for _, future in jobs or self._take():
                future.set_exception(error)
            return
        for (_, future), (result, refusal) in zip(jobs, outcomes, strict=True):
            future.set_exception(refusal) if refusal else future.set_result(result)


def _attempt(connection: Connection, work: Callable[[Connection], Any]) -> tuple[Any, Exception | None]:
    """Undo a failed job alone. If SQLite has dropped the whole transaction, the undoing fails, and all jobs do."""
    driver: Any = connection.connection.driver_connection
    driver.execute("SAVEPOINT job")  # left open until the commit; an undo goes to the newest of the name
    try:
        return work(connection), None
    except Exception as error:
        driver.execute("ROLLBACK TO job")
        return None, error
