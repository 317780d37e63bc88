"""Let the threads of one process share a transaction, with its locks, its statements and its wait for the disk."""

from collections.abc import Callable, Hashable, Sequence
from threading import Event, Lock
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import Connection

from webapp.database import UNAVAILABLE, write

LARGEST_BATCH = 100

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Connection, list[Item]], Sequence[Result | Exception]]


def write_with_others(queue: str, work: Work[Item, Result], item: Item, *, key: Hashable) -> Result:
    """Have `work` write an item, with whatever else waits in the named queue. It is on disk before this returns.

    `work` is the same for a whole queue. It gives a result for each item, or an exception for one that it refused
    and wrote nothing of. Items with the same key never come to it together. Another request's thread may run it, and
    more than once, so it must use only the database and not `flask.request`. To erase, use `write`.
    """
    queues = shared_commits()
    if queue not in queues:
        queues.setdefault(queue, SharedCommits(work))  # another thread may have just made it
    return queues[queue].submit(item, key)


def shared_commits() -> dict[str, "SharedCommits"]:
    """The application's queues, by name."""
    return current_app.extensions.setdefault("shared commits", {})


class _Job:
    def __init__(self, item: Any, key: Hashable) -> None:
        self.item = item
        self.key = key
        self.is_done = False
        self.result: Any = None  # or the exception to raise
        self.woken = Event()  # set when the job is done, or when its thread is to lead


class SharedCommits:
    """The thread of the oldest waiting job does the jobs that are waiting, in one transaction."""

    def __init__(self, work: Work[Any, Any]) -> None:
        self._work = work
        self._guard = Lock()
        self.waiting: list[_Job] = []

    def submit(self, item: Any, key: Hashable) -> Any:
        job = _Job(item, key)
        with self._guard:
            self.waiting.append(job)
            leads = len(self.waiting) == 1
        if not leads:
            job.woken.wait()
        if not job.is_done:
            self._lead()
        if isinstance(job.result, BaseException):
            raise job.result
        return job.result

    def _lead(self) -> None:
        try:
            self._commit_waiting()
        except BaseException as error:  # the others have waited as long, and would fare no better
            for job in self.waiting.copy():
                if not job.is_done:
                    _settle(job, error)
        with self._guard:
            done = [job for job in self.waiting if job.is_done]
            self.waiting = [job for job in self.waiting if not job.is_done]
            successor = self.waiting[:1]
        for job in successor + done:
            job.woken.set()

    def _commit_waiting(self) -> None:
        jobs: list[_Job] = []
        try:
            with write(may_erase=False) as connection:
                jobs = self._next_batch()  # only now, so that those who came during the wait for the lock are in
                results = self._work(connection, [job.item for job in jobs])
        except UNAVAILABLE:
            raise
        except Exception as error:
            if not jobs:
                raise
            results = [error] if len(jobs) == 1 else [self._commit_alone(job) for job in jobs]
        for job, result in zip(jobs, results, strict=True):
            _settle(job, result)

    def _next_batch(self) -> list[_Job]:
        by_key: dict[Hashable, _Job] = {}
        for job in self.waiting[:LARGEST_BATCH]:
            by_key.setdefault(job.key, job)
        return list(by_key.values())

    def _commit_alone(self, job: _Job) -> Any:
        """After a batch has failed, so that only the job at fault does."""
        try:
            with write(may_erase=False) as connection:
                return self._work(connection, [job.item])[0]
        except Exception as error:
            return error


def _settle(job: _Job, result: Any) -> None:
    job.result = result
    job.is_done = True
