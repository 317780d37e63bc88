"""The list of a study's participants, and each one's page."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from webapp.dashboard import login, wording
from webapp.dashboard.frame import area, launched_study
from webapp.dashboard.people import MAX_SEARCH, Search, exclusions_in, find_people
from webapp.dashboard.person import find_person, person_id
from webapp.dashboard.standing import STANDINGS
from webapp.database import read, snapshot
from webapp.participants import excluding, records
from webapp.participants.flags import MEANINGS

bp = area("people")


@bp.context_processor
def _shared() -> dict[str, object]:
    """The search goes along to a participant's page, so that the way back leads to the same list."""
    return {"code": records.code, "standings": STANDINGS, "flags": MEANINGS, "terms": _terms()}


@bp.get("/studies/<name>/participants")
def search(name: str) -> ResponseReturnValue:
    try:
        wanted = Search.model_validate(_terms())
    except ValidationError:
        return login.message("That search cannot be run", f"Search for at most {MAX_SEARCH} characters of text."), 400
    with snapshot() as connection:
        study = launched_study(connection, name)
        found = find_people(connection, study.id, wanted)
        reasons = exclusions_in(connection, study.id)
    if wanted.exclusion:
        reasons.append(wanted.exclusion)
    return render_template(
        "dashboard/people.html",
        study=study,
        search=wanted,
        found=found,
        conditions={cell.condition: cell.condition for cell in study.frozen.cells()},
        exclusions={reason: wording.exclusion(reason) for reason in reasons},
    )


@bp.get("/studies/<name>/participants/<code>")
def person(name: str, code: str) -> ResponseReturnValue:
    with snapshot() as connection:
        study = launched_study(connection, name)
        found = find_person(connection, study, code)
    return render_template("dashboard/person.html", study=study, person=found, excluding=excluding)


@bp.post("/studies/<name>/participants/<code>/exclude")
def exclude(name: str, code: str) -> ResponseReturnValue:
    excluding.exclude(_id_of(name, code), request.form.get("reason", ""))
    return _to_person(name, code)


@bp.post("/studies/<name>/participants/<code>/include")
def include(name: str, code: str) -> ResponseReturnValue:
    excluding.include_again(_id_of(name, code))
    return _to_person(name, code)


def _terms() -> dict[str, str]:
    return {key: value for key, value in request.args.items() if value and key in Search.model_fields}


def _id_of(name: str, code: str) -> int:
    with read() as connection:
        return person_id(connection, launched_study(connection, name), code)


def _to_person(name: str, code: str) -> ResponseReturnValue:
    return redirect(url_for(".person", name=name, code=code, **_terms()), 303)  # type: ignore[arg-type]
