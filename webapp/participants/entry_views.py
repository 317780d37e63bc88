"""The study link: the consent page, and consenting."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp import clock
from webapp.database import read
from webapp.participants import entry, records
from webapp.participants.floods import address_of
from webapp.participants.pages import Refusal, consent_page, page, terms_digest
from webapp.participants.sittings import sitting_of
from webapp.participants.vouching import is_invented
from webapp.participants.waiting import LONGEST_WAIT
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, BadLink
from webapp.studies.store import Study, find_study
from webapp.studyfile.section import NAME_PATTERN

bp = Blueprint("entry", __name__)
VISIT_COOKIE = "visit"
VISIT_SECONDS = 30 * 24 * 3600
_VISIT = re.compile(r"[0-9a-f]{32}")


@bp.get("/s/<name>/<recruiter>")
def consent(name: str, recruiter: str) -> ResponseReturnValue:
    """Whoever has joined goes to their own step, since the terms here may be newer than theirs."""
    study, arrival = _arrive(name, recruiter)
    visit = _visit(arrival)
    with _showing_the_way_out(recruiter, arrival):
        token = _returning_token(study, recruiter, arrival, visit)
    if token and arrival.is_volunteer:
        return _returning_page(study, token)
    if token:
        return redirect(url_for("steps.due", token=token), 303)
    return consent_page(study.frozen, arrival, visit)


@bp.post("/s/<name>/<recruiter>")
def agree(name: str, recruiter: str) -> ResponseReturnValue:
    study, arrival = _arrive(name, recruiter)
    if request.form.get("person") == "other":
        return _forget_visit()
    choice = request.form.get("consent")
    visit = _visit(arrival)
    with _showing_the_way_out(recruiter, arrival):
        if request.form.get("browser") == "unfit":
            raise Refusal("old_browser", study)
        if choice not in ("yes", "no") or not arrival.may_consent:
            abort(400)
        if choice == "no":
            token = _returning_token(study, recruiter, arrival, visit)
            if token:  # something is stored already, so to decline now is to withdraw
                return redirect(url_for("steps.ask_withdraw", token=token), 303)
            raise Refusal("declined", study)
        has_changed = "terms" in request.form and request.form["terms"] != terms_digest(study.frozen)
        if has_changed or is_invented(study, recruiter, arrival):
            token = _returning_token(study, recruiter, arrival, visit)  # neither stops someone who has joined
            if not token and has_changed:
                return consent_page(study.frozen, arrival, visit, has_changed=True)
            if not token:
                raise Refusal("unknown_ids", study, 403)
        else:
            token = entry.enter(study, recruiter, arrival, visit, address_of(request))
    if token:
        reply = make_response(redirect(url_for("steps.due", token=token), 303))
    else:
        reply = make_response(_waiting_page(study, recruiter, arrival, visit), 202)
    if arrival.is_volunteer:
        _remember(reply, visit)
    return reply


def _returning_page(study: Study, token: str) -> str:
    """A cookie knows a browser, which people may share. So it asks, and never leads to anyone's results."""
    with read() as connection:
        sitting = sitting_of(connection, records.by_token(connection, token))
    return page("returning.html", study.frozen, token=None if sitting.is_over else token)


def _waiting_page(study: Study, recruiter: str, arrival: Arrival, visit: str) -> str:
    way_out = RECRUITERS[recruiter].way_out(study, arrival, "no_place")
    minutes = LONGEST_WAIT // clock.MINUTE
    digest = terms_digest(study.frozen)
    return page("waiting.html", study.frozen, visit=visit, digest=digest, way_out=way_out, minutes=minutes)


def _returning_token(study: Study, recruiter: str, arrival: Arrival, visit: str) -> str | None:
    with read() as connection:
        return entry.admit(connection, study, recruiter, arrival, visit)


@contextmanager
def _showing_the_way_out(recruiter: str, arrival: Arrival) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.topic != "unknown_ids":
            refusal.way_out = RECRUITERS[recruiter].way_out(refusal.study, arrival, refusal.topic)
        raise


def _arrive(name: str, recruiter: str) -> tuple[Study, Arrival]:
    if recruiter not in RECRUITERS or not re.fullmatch(NAME_PATTERN, name):
        abort(404)
    with read() as connection:
        study = find_study(connection, name)
    if study is None:
        abort(404)
    if not RECRUITERS[recruiter].has_key(study, request.args):
        raise Refusal("bad_link", study, 400)
    try:
        return study, RECRUITERS[recruiter].arrival(study, request.args)
    except BadLink as error:
        raise Refusal("bad_link", study, 400) from error


def _visit(arrival: Arrival) -> str:
    """The random value that stands in for the id of a volunteer, or of a test run."""
    remembered = request.cookies.get(VISIT_COOKIE, "") if arrival.is_volunteer else ""
    for given in (remembered, request.form.get("visit", "")):
        if _VISIT.fullmatch(given):
            return given
    return secrets.token_hex(16)


def _remember(reply: Response, visit: str) -> None:
    """The browser sends the cookie to this one link, and to no other page."""
    reply.set_cookie(
        VISIT_COOKIE, visit, VISIT_SECONDS, path=_link_path(), httponly=True, samesite="Lax", secure=request.is_secure
    )


def _forget_visit() -> Response:
    """Back to the link, as a newcomer."""
    reply = make_response(redirect(request.script_root + request.full_path, 303))
    reply.delete_cookie(VISIT_COOKIE, path=_link_path())
    return reply


def _link_path() -> str:
    return request.script_root + request.path
