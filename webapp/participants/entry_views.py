"""The study link: the consent page, and consenting."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp import clock
from webapp.database import read
from webapp.participants import entry
from webapp.participants.floods import address_of
from webapp.participants.pages import Refusal, page
from webapp.participants.vouching import is_invented
from webapp.participants.waiting import LONGEST_WAIT
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, BadLink
from webapp.studies.store import Study, find_study
from webapp.studyfile.section import NAME_PATTERN

bp = Blueprint("entry", __name__)
_VISIT = re.compile(r"[0-9a-f]{32}")


@bp.get("/s/<name>/<recruiter>")
def consent(name: str, recruiter: str) -> ResponseReturnValue:
    study, arrival = _arrive(name, recruiter)
    visit = _visit()
    with _showing_the_way_out(recruiter, arrival):
        is_returning = bool(_returning_token(study, recruiter, arrival, visit))
    return page(
        "consent.html", study.frozen, arrival=arrival, is_test=arrival.is_test, is_returning=is_returning, visit=visit
    )


@bp.post("/s/<name>/<recruiter>")
def agree(name: str, recruiter: str) -> ResponseReturnValue:
    study, arrival = _arrive(name, recruiter)
    choice = request.form.get("consent")
    visit = _visit()
    if choice not in ("yes", "no") or not arrival.may_consent:
        abort(400)
    with _showing_the_way_out(recruiter, arrival):
        token = _returning_token(study, recruiter, arrival, visit)
        if choice == "no":
            if token:  # something is stored already, so to decline now is to withdraw
                return redirect(url_for("steps.ask_withdraw", token=token), 303)
            raise Refusal("declined", study)
        if not token and is_invented(study, recruiter, arrival):
            raise Refusal("unknown_ids", study, 403)
        token = token or entry.enter(study, recruiter, arrival, visit, address_of(request))
    if token:
        return redirect(url_for("steps.due", token=token), 303)
    way_out = RECRUITERS[recruiter].way_out(study, arrival, "no_place")
    minutes = LONGEST_WAIT // clock.MINUTE
    return page("waiting.html", study.frozen, visit=visit, way_out=way_out, minutes=minutes), 202


def _returning_token(study: Study, recruiter: str, arrival: Arrival, visit: str) -> str | None:
    with read() as connection:
        return entry.admit(connection, study, recruiter, arrival, entry.identify(connection, recruiter, arrival, visit))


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


def _visit() -> str:
    given = request.form.get("visit", "")
    return given if _VISIT.fullmatch(given) else secrets.token_hex(16)
