"""The study link: the consent page, and consenting."""

import re
import secrets

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp.database import read
from webapp.participants import entry
from webapp.participants.pages import Refusal, page
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival, BadLink
from webapp.studies.section import NAME_PATTERN
from webapp.studies.store import Study, find_study

bp = Blueprint("entry", __name__)
_VISIT = re.compile(r"[0-9a-f]{32}")


@bp.get("/s/<name>/<recruiter>")
def consent(name: str, recruiter: str) -> ResponseReturnValue:
    study, arrival = _arrive(name, recruiter)
    visit = _visit()
    with read() as connection:
        entry.admit(connection, study, arrival, entry.identify(connection, recruiter, arrival, visit))
    return page("consent.html", study.frozen, arrival=arrival, is_test=arrival.is_test, visit=visit)


@bp.post("/s/<name>/<recruiter>")
def agree(name: str, recruiter: str) -> ResponseReturnValue:
    study, arrival = _arrive(name, recruiter)
    if request.form.get("consent") != "yes" or not arrival.may_consent:
        abort(400)
    visit = _visit()
    if token := entry.enter(study, recruiter, arrival, visit):
        return redirect(url_for("steps.due", token=token), 303)
    return page("waiting.html", study.frozen, visit=visit), 202


def _arrive(name: str, recruiter: str) -> tuple[Study, Arrival]:
    if recruiter not in RECRUITERS or not re.fullmatch(NAME_PATTERN, name):
        abort(404)
    with read() as connection:
        study = find_study(connection, name) or abort(404)
    try:
        return study, RECRUITERS[recruiter].arrival(study, request.args)
    except BadLink as error:
        raise Refusal("bad_link", study, 400) from error


def _visit() -> str:
    given = request.form.get("visit", "")
    return given if _VISIT.fullmatch(given) else secrets.token_hex(16)
