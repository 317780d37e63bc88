"""The supervisor's page. Opening it ends the last sitting on that tablet, in a study of any kind."""

import re
import secrets

from flask import Blueprint, Response, abort, make_response, redirect, request, url_for
from sqlalchemy import ColumnElement, Connection, select, update

from webapp.database import read, write
from webapp.database.tables import workers
from webapp.participants import records
from webapp.participants.entry import worker_key
from webapp.participants.pages import Refusal, page
from webapp.participants.sittings import sitting_of
from webapp.recruiters.kiosk import COOKIE, Kiosk, is_signed, signature
from webapp.studies.store import Study, find_study
from webapp.studyfile.section import NAME_PATTERN

bp = Blueprint("kiosk", __name__, url_prefix="/s/<name>/kiosk")
COOKIE_PATH = "/s/"
COOKIE_SECONDS = 400 * 24 * 3600  # as long as a browser allows: its history outlasts a restart, so this must too


@bp.route("/next", methods=["GET", "POST"])
def next_person(name: str) -> Response:
    study = _supervised(name)
    _end_last_sitting()
    if request.method == "GET":
        return _form(study)
    code = request.form.get("code", "").strip().upper()
    if not re.fullmatch(NAME_PATTERN, code):
        return _form(study, "code", 400)
    sitting = secrets.token_hex(16)
    resuming = "resume" in request.form
    with write() as connection:
        person = _holder(connection, code, workers.c.study_id == study.id)
        if person and sitting_of(connection, person).is_over:
            return _form(study, "over", 409)
        if bool(person) != resuming:  # a mistyped code must not put a newcomer in someone else's place
            return _form(study, "taken" if person else "unknown", 409)
        if person:
            connection.execute(
                update(workers).where(workers.c.participant_id == person.id).values(submission_id=sitting)
            )
            token = _replace_token(connection, person)
    cookie = f"{sitting}.{code}"
    ticket = signature(study, f"sitting {cookie}")
    consent = url_for("entry.consent", name=name, recruiter=Kiosk.name, ticket=ticket)
    reply = make_response(redirect(url_for("steps.due", token=token) if person else consent, 303))
    reply.set_cookie(
        COOKIE, cookie, COOKIE_SECONDS, path=COOKIE_PATH, httponly=True, samesite="Lax", secure=request.is_secure
    )
    return reply


def _supervised(name: str) -> Study:
    with read() as connection:
        study = (re.fullmatch(NAME_PATTERN, name) and find_study(connection, name)) or abort(404)
    if not is_signed(study, "supervisor", request.args.get("key", "")):
        raise Refusal("bad_link", study, 400)
    return study


def _form(study: Study, error: str | None = None, status: int = 200) -> Response:
    reply = make_response(page("battery/kiosk.html", study.frozen, error=error), status)
    reply.delete_cookie(COOKIE, path=COOKIE_PATH)
    return reply


def _end_last_sitting() -> None:
    """Someone who has since been resumed on another tablet has another sitting, and is left alone."""
    if found := re.fullmatch(r"([0-9a-f]{32})\.([\w-]+)", request.cookies.get(COOKIE, "")):
        with write() as connection:
            if person := _holder(connection, found[2], workers.c.submission_id == found[1]):
                _replace_token(connection, person)


def _holder(connection: Connection, code: str, condition: ColumnElement[bool]) -> records.Participant | None:
    """Find and lock whoever has a study code."""
    theirs = workers.c.worker_key == worker_key(connection, Kiosk.name, code)
    found = connection.scalar(select(workers.c.participant_id).where(theirs, condition))
    return records.by_id(connection, found) if found else None


def _replace_token(connection: Connection, person: records.Participant) -> str:
    """Every address that a browser has for this person stops working."""
    return records.change(connection, person, token=secrets.token_urlsafe(records.TOKEN_BYTES)).token
