"""Jobs in the database."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, func, insert, or_, select, update

from webapp import clock
from webapp.database import read, write
from webapp.jobs.tables import job_files, jobs
from webapp.jobs.work import Report, kind_of

RUNNING = "running"
DONE = "done"
FAILED = "failed"
ERASED = "erased"
SILENCE_IS_DEATH = clock.MINUTE
KEPT_DAYS = 7
PART_BYTES = 1_000_000
DIED = (
    "The work stopped before it had finished, as when its server restarts or runs out of memory. Start it again. "
    "If it stops again, the server's log gives the cause."
)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    study: str | None
    title: str
    back: str
    state: str
    report: Report
    started_at: int

    @property
    def is_running(self) -> bool:
        return self.state == RUNNING

    @property
    def is_done(self) -> bool:
        return self.state == DONE

    @property
    def result(self) -> Any:
        """What the function returned, once it is done."""
        return self.report.result if self.is_done else None


def find(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(select(jobs).where(jobs.c.id == job_id)).first()
    return _as_job(row) if row else None


def latest(connection: Connection, function: Callable[..., Any], study: str | None) -> Job | None:
    """The newest job that ran this function for this study."""
    query = select(jobs).where(jobs.c.kind == kind_of(function), jobs.c.study == study)
    row = connection.execute(query.order_by(jobs.c.started_at.desc()).limit(1)).first()
    return _as_job(row) if row else None


def file_sizes(connection: Connection, job: Job) -> dict[str, int]:
    """The job's files, each with its bytes. It has none until it is done."""
    if not job.is_done:
        return {}
    sizes = select(job_files.c.name, func.sum(func.length(job_files.c.content))).where(job_files.c.job_id == job.id)
    return {name: int(size) for name, size in connection.execute(sizes.group_by(job_files.c.name).order_by("name"))}


def file_parts(job_id: str, name: str) -> Iterator[bytes]:
    """A file's bytes. No connection is held while a slow browser takes a part."""
    this_file = select(job_files.c.content).where(job_files.c.job_id == job_id, job_files.c.name == name)
    number = 0
    while True:
        with read() as connection:
            part = connection.scalar(this_file.where(job_files.c.part == number))
        if part is None:
            return
        yield part
        number += 1


def add_file(job_id: str, path: Path) -> None:
    """Stops as soon as the job is no longer running, so that an erasure is never undone."""
    with path.open("rb") as file:
        for number, part in enumerate(iter(lambda: file.read(PART_BYTES), b"")):
            with write(may_erase=False) as connection:
                if not note_life(connection, job_id):
                    return
                connection.execute(insert(job_files).values(job_id=job_id, name=path.name, part=number, content=part))


def note_life(connection: Connection, job_id: str, **changes: object) -> bool:
    """Update a job that is still running, and return whether it is."""
    statement = update(jobs).where(jobs.c.id == job_id, is_alive()).values(seen_at=clock.now(), **changes)
    return connection.execute(statement).rowcount > 0


def is_alive() -> ColumnElement[bool]:
    return and_(jobs.c.state == RUNNING, jobs.c.seen_at >= clock.now() - SILENCE_IS_DEATH)


def sweep(connection: Connection) -> None:
    """Free the claims of jobs that died, and delete old jobs."""
    connection.execute(update(jobs).where(jobs.c.state == RUNNING, ~is_alive()).values(state=FAILED, claim=None))
    connection.execute(delete(jobs).where(jobs.c.seen_at < clock.now() - KEPT_DAYS * 24 * 60 * clock.MINUTE))


def drop_older_files(connection: Connection, job: Job) -> None:
    """Only the newest export, report or backup is kept."""
    older = select(jobs.c.id).where(
        jobs.c.kind == job.kind, jobs.c.study == job.study, jobs.c.started_at < job.started_at, ~is_alive()
    )
    connection.execute(delete(jobs).where(jobs.c.id.in_(older), jobs.c.id.in_(select(job_files.c.job_id))))


def forget(connection: Connection, study: str, *, only_answers: bool) -> None:
    """Delete what jobs hold of a study's people, in the transaction that erases it from the study itself."""
    concerned = [or_(jobs.c.study == study, and_(jobs.c.study.is_(None), jobs.c.holds_answers)), jobs.c.state != ERASED]
    if only_answers:
        concerned.append(jobs.c.holds_answers)
    erasure = update(jobs).where(*concerned).values(state=ERASED, claim=None, report=Report().model_dump_json())
    erased = connection.scalars(erasure.returning(jobs.c.id)).all()
    if erased:
        connection.execute(delete(job_files).where(job_files.c.job_id.in_(erased)))


def _as_job(row: Row) -> Job:
    report = Report.model_validate_json(row.report)
    state = row.state
    if state == RUNNING and row.seen_at < clock.now() - SILENCE_IS_DEATH:
        state = FAILED
    if state == FAILED and not report.error:
        report.error = DIED
    return Job(row.id, row.kind, row.study, row.title, row.back, state, report, row.started_at)
