"""The list of studies, and each one's overview."""

from contextlib import suppress

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.dashboard import login
from webapp.dashboard.frame import address_in_use, area, launched_study, read_study
from webapp.dashboard.overview import overview
from webapp.dashboard.stages import has_participants, stage_of
from webapp.database import read, snapshot
from webapp.drafts.store import list_drafts
from webapp.participants.entry import start_preview
from webapp.pay.steering import STATES, NotTold, set_state
from webapp.studies.store import choose_study, study_names

bp = area("dashboard")
bp.add_url_rule("/logout", view_func=login.leave, methods=["POST"])


@bp.get("", strict_slashes=False)
def home() -> ResponseReturnValue:
    with read() as connection:
        names = study_names(connection)
        is_first_visit = not has_participants(connection)
        has_others = any(draft.name not in names for draft in list_drafts(connection))
    if len(names) == 1 and not is_first_visit and not has_others:
        return _to_study(names[0])
    return redirect(url_for(".studies"), 303)


@bp.get("/studies")
def studies() -> ResponseReturnValue:
    with snapshot() as connection:
        names = study_names(connection)
        drafts = [draft for draft in list_drafts(connection) if draft.name not in names]
        launched = [choose_study(connection, name) for name in reversed(names)]
        listed = [(study, stage_of(connection, study)) for study in launched]
        is_first_visit = not has_participants(connection)
    return render_template("dashboard/studies.html", drafts=drafts, listed=listed, is_first_visit=is_first_visit)


@bp.get("/studies/<name>")
def study(name: str) -> ResponseReturnValue:
    with snapshot() as connection:
        chosen = launched_study(connection, name)
        view = overview(connection, chosen, address_in_use())
        stage = stage_of(connection, chosen)
    return render_template("dashboard/study.html", study=chosen, view=view, stage=stage)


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
    if condition not in {cell.condition for cell in chosen.frozen.cells()}:
        abort(400)
    return redirect(url_for("steps.due", token=start_preview(chosen, condition)), 303)


def _to_study(name: str) -> ResponseReturnValue:
    return redirect(url_for(".study", name=name), 303)
