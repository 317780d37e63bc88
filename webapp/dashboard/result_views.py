"""The page of a study's report, export and backup."""

from collections.abc import Callable
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.dashboard import login, model_exports, results
from webapp.dashboard.frame import area, launched_study, read_study
from webapp.dashboard.overview import Seats
from webapp.database import snapshot
from webapp.jobs import store
from webapp.jobs.running import start
from webapp.participants.seats import cell_counts

bp = area("results")


@bp.get("/studies/<name>/results")
def page(name: str) -> ResponseReturnValue:
    with snapshot() as connection:
        study = launched_study(connection, name)
        values = {
            "seats": Seats.of(cell_counts(connection, study.id)),
            "version": results.version_of(connection, study),
            "report_version": results.report_version(connection, study),
            "models": model_exports.listed(connection, study),
            "report": store.latest(connection, results.make_report, name),
            "export": store.latest(connection, results.make_export, name),
            "backup": store.latest(connection, results.make_backup, None),
        }
    return render_template("dashboard/results.html", study=study, max_megabytes=model_exports.MAX_MEGABYTES, **values)


@bp.post("/studies/<name>/report")
def report(name: str) -> ResponseReturnValue:
    return _make(results.make_report, name, "The report")


@bp.post("/studies/<name>/export")
def export(name: str) -> ResponseReturnValue:
    return _make(results.make_export, name, "The export")


@bp.post("/studies/<name>/models")
@login.takes_uploads(model_exports.MAX_MEGABYTES)
def add_model(name: str) -> ResponseReturnValue:
    upload = request.files.get("export")
    model_exports.add(read_study(name), upload.read() if upload else b"")
    return redirect(url_for(".page", name=name), 303)


@bp.post("/studies/<name>/models/remove")
def remove_model(name: str) -> ResponseReturnValue:
    model_exports.remove(read_study(name), request.form.get("model", ""))
    return redirect(url_for(".page", name=name), 303)


def _make(function: Callable[..., Any], name: str, title: str) -> ResponseReturnValue:
    back = url_for(".page", name=read_study(name).name)
    start(function, {"name": name}, title=title, study=name, back=back, holds_answers=True)
    return redirect(back, 303)
