"""The pages behind the login."""

from contextlib import suppress

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from webapp import clock
from webapp.dashboard import login
from webapp.dashboard.frame import area, launched_study, read_study
from webapp.dashboard.job_views import to_job
from webapp.dashboard.overview import Seats, overview
from webapp.dashboard.people import MAX_SEARCH, Search, find_people
from webapp.dashboard.results import make_export
from webapp.dashboard.standing import STANDINGS
from webapp.database import read, snapshot
from webapp.hosting import public_url
from webapp.jobs.running import start
from webapp.participants.entry import start_preview
from webapp.participants.flags import MEANINGS
from webapp.participants.records import code
from webapp.participants.seats import cell_counts
from webapp.pay.steering import STATES, NotTold, set_state
from webapp.studies.store import Study, choose_study, study_names

bp = area("dashboard")
bp.add_url_rule("/logout", view_func=login.leave, methods=["POST"])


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
        chosen = launched_study(connection, name)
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
        chosen = launched_study(connection, name)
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
        set_state(read_study(name), state, patient=False)
    return _to_study(name)


@bp.get("/studies/<name>/close")
def ask_close(name: str) -> ResponseReturnValue:
    return render_template("dashboard/close.html", study=read_study(name))


@bp.post("/studies/<name>/preview")
def preview(name: str) -> ResponseReturnValue:
    chosen = read_study(name)
    condition = request.form.get("condition", "")
    if condition not in _conditions(chosen):
        abort(400)
    return redirect(url_for("steps.due", token=start_preview(chosen, condition)), 303)


@bp.post("/studies/<name>/export")
def export(name: str) -> ResponseReturnValue:
    back = url_for(".study", name=read_study(name).name)
    return to_job(start(make_export, {"name": name}, title="The export", study=name, back=back, holds_answers=True))


def _conditions(study: Study) -> dict[str, str]:
    return {cell.condition: cell.condition for cell in study.frozen.cells()}


def _to_study(name: str) -> ResponseReturnValue:
    return redirect(url_for(".study", name=name), 303)
