"""The Launch tab: rehearse, get the protocol, see what a launch would change, launch, and end a pilot."""

import math
from collections.abc import Callable
from typing import Any

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from analysis.errors import InputError
from webapp.dashboard import launch_jobs
from webapp.dashboard.editor import placed_problems
from webapp.dashboard.frame import area, read_study
from webapp.database import read
from webapp.drafts.changes import changes
from webapp.drafts.checks import last_sound, verdict_on
from webapp.drafts.examining import Located
from webapp.drafts.store import Draft, find_draft
from webapp.jobs import running, store
from webapp.launch import refusals, unknown_studies
from webapp.participants.pilot import count_pilot, end_pilot
from webapp.studies.store import Study, find_study, study_names
from webapp.studies.summary import cost

MAX_BOTS = 5000
JOBS: dict[str, tuple[Callable[..., Any], str]] = {
    "check": (launch_jobs.check, "Check"),
    "rehearse": (launch_jobs.rehearse, "Rehearsal"),
    "power": (launch_jobs.plan_sample, "Power"),
    "protocol": (launch_jobs.write_protocol, "Protocol"),
    "launch": (launch_jobs.launch_draft, "Launch"),
}
HEAVY = ("check", "rehearse", "power")

bp = area("launching")


@bp.get("/studies/<name>/launch")
def show(name: str) -> ResponseReturnValue:
    with read() as connection:
        draft, study = _draft_and_study(connection, name)
        latest = {key: store.latest(connection, function, name) for key, (function, _) in JOBS.items()}
        people = count_pilot(connection, study) if study else 0
    if draft and not draft.text:
        return redirect(url_for("editor.design", name=name), 303)
    values = _plan(draft, study) if draft else {"frozen": study.frozen if study else None}
    if values["frozen"]:
        values |= {"cost": cost(values["frozen"]), "seats": sum(cell.target for cell in values["frozen"].cells())}
    return render_template(
        "dashboard/editor/launch.html",
        name=name,
        draft=draft,
        study=study,
        latest=latest,
        people=people,
        max_bots=MAX_BOTS,
        **values,
    )


@bp.post("/studies/<name>/launch/<any(check, rehearse, power, protocol, launch):key>")
def start(name: str, key: str) -> ResponseReturnValue:
    """Each job works on the version that the page showed, or not at all."""
    with read() as connection:
        _draft_and_study(connection, name)
    function, title = JOBS[key]
    arguments: dict[str, Any] = {"name": name, "version": request.form.get("version", "")}
    if key == "rehearse":
        arguments["participants"] = _bots()
    if key == "power":
        arguments |= {"hypothesis": request.form.get("hypothesis", ""), "difference": _difference()}
    back = url_for("launching.show", name=name, _anchor=key)
    running.start(function, arguments, title=title, study=name, back=back, is_heavy=key in HEAVY)
    return redirect(back, 303)


@bp.route("/studies/<name>/end-pilot", methods=["GET", "POST"])
def pilot(name: str) -> ResponseReturnValue:
    study = read_study(name)
    with read() as connection:
        people = count_pilot(connection, study)
    is_confirmed = request.method == "POST" and request.form.get("people", type=int) == people
    if people and not is_confirmed:
        return render_template("dashboard/editor/end_pilot.html", study=study, people=people)
    if people:
        end_pilot(study)
    return redirect(url_for("launching.show", name=name), 303)


def _draft_and_study(connection: Connection, name: str) -> tuple[Draft | None, Study | None]:
    draft = find_draft(connection, name)
    study = find_study(connection, name) if name in study_names(connection) else None
    if draft is None and study is None:
        abort(404)
    return draft, study


def _plan(draft: Draft, study: Study | None) -> dict[str, Any]:
    verdict = verdict_on(draft)
    sound = last_sound(draft.name)
    if verdict.problems or sound is None:
        return {"frozen": None, "verdict": verdict, "problems": placed_problems(draft, verdict.problems)}
    with read() as connection:
        refused = unknown_studies(connection, sound.study)
        if study:
            refused += refusals(connection, study, sound.study)
    located = [Located(place=place, message=message) for place, message in refused]
    return {
        "frozen": sound.study,
        "verdict": verdict,
        "refused": placed_problems(draft, located),
        "changes": changes(study.frozen, sound.study) if study else [],
    }


def _difference() -> float:
    difference = request.form.get("difference", math.nan, type=float)
    if not math.isfinite(difference):
        raise InputError("Give the true difference as a number, such as 0.05.")
    return difference


def _bots() -> int:
    number = request.form.get("participants", type=int)
    if number is None or not 1 <= number <= MAX_BOTS:
        raise InputError(f"Give a number of simulated participants from 1 to {MAX_BOTS:,}.")
    return number
