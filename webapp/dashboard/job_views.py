"""A job's progress, and the files that it made."""

import mimetypes
import re
from collections.abc import Callable
from typing import Any

from flask import Response, abort, redirect, render_template, stream_with_context, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from webapp.dashboard.frame import area
from webapp.database import read
from webapp.jobs import store
from webapp.jobs.store import Job
from webapp.jobs.work import kind_of

# A report quotes uploaded text. It is shown as if from no site at all, with no script and nothing from outside itself.
DOCUMENT_POLICY = (
    "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

bp = area("jobs")


def to_job(job_id: str) -> ResponseReturnValue:
    return redirect(url_for("jobs.progress", job_id=job_id), 303)


def job_or_404(connection: Connection, job_id: str) -> Job:
    job = store.find(connection, job_id) if re.fullmatch("[0-9a-f]+", job_id) else None
    if job is None:
        abort(404)
    return job


def job_shown(connection: Connection, function: Callable[..., Any], study: str, job_id: str | None) -> Job | None:
    """The job of this kind that has this id, or else the newest. So two tabs each follow their own."""
    if job_id is None:
        return store.latest(connection, function, study)
    job = job_or_404(connection, job_id)
    if job.kind != kind_of(function) or job.study != study:
        abort(404)
    return job


@bp.app_template_global()
def job_files(job: Job) -> dict[str, int]:
    with read() as connection:
        return store.file_sizes(connection, job)


@bp.get("/jobs/<job_id>")
def progress(job_id: str) -> ResponseReturnValue:
    with read() as connection:
        job = job_or_404(connection, job_id)
    return render_template("dashboard/job.html", job=job)


@bp.get("/jobs/<job_id>/files/<name>")
def download(job_id: str, name: str) -> Response:
    response = _file(job_id, name)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@bp.get("/jobs/<job_id>/view/<name>")
def view(job_id: str, name: str) -> Response:
    return _file(job_id, name)


def _file(job_id: str, name: str) -> Response:
    with read() as connection:
        sizes = store.file_sizes(connection, job_or_404(connection, job_id))
    if name not in sizes:
        abort(404)
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    response = Response(stream_with_context(store.file_parts(job_id, name)), mimetype=media_type)
    response.content_length = sizes[name]  # so that a browser refuses a file that was cut short
    response.headers["Content-Security-Policy"] = DOCUMENT_POLICY
    return response
