"""Start a job, and watch over its process from a thread that mostly sleeps."""

import hashlib
import secrets
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from flask import Flask, current_app
from sqlalchemy import and_, func, or_, select
from sqlalchemy.dialects import postgresql, sqlite

from analysis.errors import InputError
from analysis.scratch import scratch_folder
from webapp import clock
from webapp.database import UNAVAILABLE, is_sqlite, read, write
from webapp.jobs import store
from webapp.jobs.tables import jobs
from webapp.jobs.work import Desk, Report, Request, kind_of, perform
from webapp.subprocesses import child_environment, job_command

IN_PROCESS = "JOBS_IN_PROCESS"  # a setting for tests, whose clock and stand-ins another process would not share
MAX_RUNNING = 8
TIME_LIMIT_MINUTES = 60
POLL_SECONDS = 0.5
SECONDS_BETWEEN_SIGNS_OF_LIFE = 5
WAITING = "Waiting for other work to finish"


def start(
    function: Callable[..., Any],
    arguments: dict[str, Any],
    *,
    title: str,
    study: str | None,
    back: str,
    is_heavy: bool = True,
    holds_answers: bool = False,
    once: bool = False,
) -> str:
    """Have `function(work, **arguments)` called in another process, and return the job's id at once.

    If the same work is already running, its id is returned. With `once`, that holds after it has ended too.
    Heavy jobs take turns, and leave the processor to participants. One that writes to the database must not be heavy,
    since it would be slow to give up the lock. A job that `holds_answers` is deleted when anyone's are erased.
    """
    request = Request(kind=kind_of(function), arguments=arguments, is_heavy=is_heavy)
    claim = hashlib.sha256(request.model_dump_json().encode()).hexdigest()
    job_id = secrets.token_hex(12)
    with write(may_erase=False) as connection:
        store.sweep(connection)
        others = select(func.count()).where(store.is_alive(), jobs.c.claim != claim)
        if connection.execute(others).scalar_one() >= MAX_RUNNING:
            raise InputError(f"{MAX_RUNNING} jobs are running already. Try again when one has finished.")
        dialect = sqlite if is_sqlite(connection) else postgresql
        new_job = dialect.insert(jobs).values(
            id=job_id,
            kind=request.kind,
            study=study,
            title=title,
            back=back,
            claim=claim,
            is_heavy=is_heavy,
            holds_answers=holds_answers,
            state=store.RUNNING,
            report=Report(step="Starting").model_dump_json(),
            started_at=clock.now(),
            seen_at=clock.now(),
        )
        # An update that changes nothing makes the statement return the job that holds the claim.
        or_the_holder = new_job.on_conflict_do_update(index_elements=["claim"], set_={"claim": claim})
        holder = connection.execute(or_the_holder.returning(jobs.c.id)).scalar_one()
    if holder != job_id:
        return holder
    app: Flask = current_app._get_current_object()  # type: ignore[attr-defined]
    watcher = threading.Thread(target=_Watcher(app, job_id, request, keeps_claim=once).run, daemon=True)
    watcher.start()
    if is_in_process():
        watcher.join()
    return job_id


def is_in_process() -> bool:
    return current_app.config.get(IN_PROCESS, current_app.testing)


class _Unwanted(Exception):
    """The job has been erased, or given up for dead."""


class _Watcher:
    def __init__(self, app: Flask, job_id: str, request: Request, *, keeps_claim: bool) -> None:
        self.app = app
        self.job_id = job_id
        self.request = request
        self.keeps_claim = keeps_claim
        self.report = Report(step="Starting")
        self.noted_at = time.monotonic()

    def run(self) -> None:
        with self.app.app_context():
            try:
                self._work()
            except _Unwanted:
                return
            except Exception:
                self.app.logger.exception("The job %s failed.", self.request.kind)
                self.report.has_ended = False
            self._conclude()

    def _work(self) -> None:
        with scratch_folder() as folder:
            desk = Desk(folder)
            desk.prepare(self.request)
            if is_in_process():
                self._run_thread(desk)
            else:
                self._wait_for_turn()
                self._run_process(desk)
            self.report = desk.last_report()
            if self.report.has_ended and not self.report.error:
                for path in desk.files.iterdir():
                    if path.is_file():
                        store.add_file(self.job_id, path)

    def _wait_for_turn(self) -> None:
        if not self.request.is_heavy:
            return
        mine = jobs.alias()
        began = select(mine.c.started_at).where(mine.c.id == self.job_id).scalar_subquery()
        is_earlier = or_(jobs.c.started_at < began, and_(jobs.c.started_at == began, jobs.c.id < self.job_id))
        while True:
            with read() as connection:
                if not connection.scalar(select(func.count()).where(store.is_alive(), jobs.c.is_heavy, is_earlier)):
                    return
            self._note(Report(step=WAITING))
            time.sleep(POLL_SECONDS)

    def _run_process(self, desk: Desk) -> None:
        deadline = time.monotonic() + TIME_LIMIT_MINUTES * 60
        process = subprocess.Popen(
            job_command(desk.folder), env=child_environment(), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        try:
            while process.poll() is None:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"It took over {TIME_LIMIT_MINUTES} minutes.")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
                self._note(desk.last_report())
        finally:
            process.kill()
            process.wait()

    def _run_thread(self, desk: Desk) -> None:
        def work() -> None:
            with self.app.app_context():
                perform(desk)

        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            while not wait([future], POLL_SECONDS).done:
                self._note(desk.last_report())
            future.result()

    def _note(self, report: Report) -> None:
        if report == self.report and time.monotonic() - self.noted_at < SECONDS_BETWEEN_SIGNS_OF_LIFE:
            return
        self.report = report
        with suppress(*UNAVAILABLE):  # the work goes on, and the next note may get through
            with write(may_erase=False) as connection:
                is_wanted = store.note_life(connection, self.job_id, report=report.model_dump_json())
            self.noted_at = time.monotonic()
            if not is_wanted:
                raise _Unwanted

    def _conclude(self) -> None:
        is_done = self.report.has_ended and not self.report.error
        changes: dict[str, object] = {"state": store.DONE if is_done else store.FAILED}
        if not self.keeps_claim:
            changes["claim"] = None
        with write(may_erase=False) as connection:
            store.note_life(connection, self.job_id, report=self.report.model_dump_json(), **changes)
            job = store.find(connection, self.job_id)
            if job and job.is_done:
                store.drop_older_files(connection, job)
