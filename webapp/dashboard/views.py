"""The pages behind the login."""

import os
from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from sqlalchemy import Connection

from webapp import clock
from webapp.dashboard import download, login, wording
from webapp.dashboard.overview import Seats, overview
from webapp.dashboard.people import MAX_SEARCH, Search, find_people
from webapp.dashboard.standing import STANDINGS
from webapp.database import read, snapshot
from webapp.hosting import public_url
from webapp.participants.entry import start_preview
from webapp.participants.flags import MEANINGS
from webapp.participants.records import code
from webapp.participants.seats import cell_counts
from webapp.pay.steering import STATES, NotTold, set_state
from webapp.studies.store import Study, choose_study, study_names

bp = Blueprint("dashboard", __name__, url_prefix=login.PREFIX)
bp.before_request(login.guard)
bp.add_url_rule("/logout", view_func=login.leave, methods=["POST"])


@bp.context_processor
def _shared() -> dict[str, object]:
    return {"csrf": login.csrf_token(), "wording": wording, "signed_in": True}


@bp.get("", strict_slashes=False)
def home() -> ResponseReturnValue:
    with read() as connection:
        names = study_names(connection)
    if len(names) == 1:
        return _to_study(names[0])
    return redirect(url_for(".studies"), 303)


@bp.get("/studies")
def studies() -> ResponseReturnValue:
    with snapshot() as connection:
        launched = [choose_study(connection, name) for name in reversed(study_names(connection))]
        listed = [(study, Seats.of(cell_counts(connection, study.id))) for study in launched]
    return render_template("dashboard/studies.html", listed=listed)


@bp.get("/studies/<name>")
def study(name: str) -> ResponseReturnValue:
    with snapshot() as connection:
        chosen = _study(connection, name)
        view = overview(connection, chosen, public_url() or request.url_root)
    return render_template("dashboard/study.html", study=chosen, view=view)


@bp.get("/studies/<name>/participants")
def people(name: str) -> ResponseReturnValue:
    try:
        search = Search.model_validate(
            {key: value for key, value in request.args.items() if key in Search.model_fields}
        )
    except ValidationError:
        return login.message("That search cannot be run", f"Search for at most {MAX_SEARCH} characters of text."), 400
    with snapshot() as connection:
        chosen = _study(connection, name)
        found = find_people(connection, chosen.id, search)
    choices = {"conditions": _conditions(chosen), "standings": STANDINGS, "flags": MEANINGS}
    return render_template(
        "dashboard/people.html", study=chosen, search=search, found=found, code=code, iso=clock.iso, **choices
    )


@bp.post("/studies/<name>/state")
def change_state(name: str) -> ResponseReturnValue:
    state = request.form.get("state", "")
    if state not in STATES:
        abort(400)
    with suppress(NotTold):  # the overview shows the warning
        set_state(_read_study(name), state, patient=False)
    return _to_study(name)


@bp.get("/studies/<name>/close")
def ask_close(name: str) -> ResponseReturnValue:
    return render_template("dashboard/close.html", study=_read_study(name))


@bp.post("/studies/<name>/preview")
def preview(name: str) -> ResponseReturnValue:
    chosen = _read_study(name)
    condition = request.form.get("condition", "")
    if condition not in _conditions(chosen):
        abort(400)
    return redirect(url_for("steps.due", token=start_preview(chosen, condition)), 303)


@bp.post("/studies/<name>/export")
def export(name: str) -> ResponseReturnValue:
    try:
        archive = download.zipped_export(_read_study(name).name)
    except download.Busy:
        return login.message("Nothing was downloaded", "Another export is being made. Try again shortly."), 429
    except download.ExportFailed:
        remedy = f"The export failed. The server's log gives the cause, as does: laybench export {name}"
        return login.message("Nothing was downloaded", remedy), 500
    response = send_file(archive, "application/zip", as_attachment=True, download_name=f"{name}.zip")
    response.content_length = os.fstat(archive.fileno()).st_size
    response.headers["Cache-Control"] = "no-store"
    return response


def _study(connection: Connection, name: str) -> Study:
    if name not in study_names(connection):
        abort(404)
    return choose_study(connection, name)


def _read_study(name: str) -> Study:
    with read() as connection:
        return _study(connection, name)


def _conditions(study: Study) -> dict[str, str]:
    return {cell.condition: cell.condition for cell in study.frozen.cells()}


def _to_study(name: str) -> ResponseReturnValue:
    return redirect(url_for(".study", name=name), 303)
