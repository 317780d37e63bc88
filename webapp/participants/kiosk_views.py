"""The supervisor's page. Opening it ends the last sitting on that tablet, in a study of any kind.

The kiosk link leads on to a form whose address works only with the cookie that came with it. Starting a person replaces
that cookie, and every post is answered with a redirect. So the history holds no code, and no form that still works.
"""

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
ERRORS = ("code", "over", "taken", "unknown")


@bp.route("/next", methods=["GET", "POST"])
def next_person(name: str) -> Response:
    study = _supervised(name)
    _end_last_sitting()
    if request.method == "POST":
        return _seat(study)
    if "ticket" not in request.args:
        return _to_form(study)
    error = request.args.get("error")
    return make_response(page("battery/kiosk.html", study.frozen, error=error if error in ERRORS else None))


def _supervised(name: str) -> Study:
    with read() as connection:
        study = (re.fullmatch(NAME_PATTERN, name) and find_study(connection, name)) or abort(404)
    if "ticket" in request.args:
        if not is_signed(study, f"form {request.cookies.get(COOKIE, '')}", request.args["ticket"]):
            raise Refusal("kiosk_closed", study, 403)
    elif not is_signed(study, "supervisor", request.args.get("key", "")):
        raise Refusal("bad_link", study, 400)
    return study


def _seat(study: Study) -> Response:
    """Start or resume the person whose code was posted."""
    code = request.form.get("code", "").strip().upper()
    if not re.fullmatch(NAME_PATTERN, code):
        return _to_form(study, "code")
    sitting = secrets.token_hex(16)
    cookie = f"{sitting}.{code}"
    ticket = signature(study, f"sitting {cookie}")
    address = url_for("entry.consent", name=study.name, recruiter=Kiosk.name, ticket=ticket)
    with write() as connection:
        person = _holder(connection, code, workers.c.study_id == study.id)
        error = _error(connection, person)
        if person and not error:
            connection.execute(
                update(workers).where(workers.c.participant_id == person.id).values(submission_id=sitting)
            )
            address = url_for("steps.due", token=_replace_token(connection, person))
    return _to_form(study, error) if error else _redirect(address, cookie)


def _error(connection: Connection, person: records.Participant | None) -> str | None:
    """A mistyped code must not put a newcomer in someone else's place."""
    is_resuming = "resume" in request.form
    if not person:
        return "unknown" if is_resuming else None
    if sitting_of(connection, person).is_over:
        return "over"
    return None if is_resuming else "taken"


def _to_form(study: Study, error: str | None = None) -> Response:
    cookie = secrets.token_hex(16)
    ticket = signature(study, f"form {cookie}")
    return _redirect(url_for("kiosk.next_person", name=study.name, ticket=ticket, error=error), cookie)


def _redirect(address: str, cookie: str) -> Response:
    reply = make_response(redirect(address, 303))
    reply.set_cookie(
        COOKIE, cookie, COOKIE_SECONDS, path=COOKIE_PATH, httponly=True, samesite="Lax", secure=request.is_secure
    )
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
