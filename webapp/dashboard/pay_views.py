"""The page on which people are paid, with its sheets and the researcher's word on money in doubt."""

from io import BytesIO
from typing import Any

from flask import abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from analysis.errors import InputError
from webapp.dashboard import money_jobs
from webapp.dashboard.frame import area, ask, launched_study, read_study
from webapp.dashboard.job_views import job_shown
from webapp.database import read, snapshot
from webapp.jobs.running import start
from webapp.pay import resolving, sheets
from webapp.pay.open_items import open_items
from webapp.pay.totals import totals

bp = area("pay")


@bp.get("/studies/<name>/pay")
def page(name: str) -> ResponseReturnValue:
    with snapshot() as connection:
        study = launched_study(connection, name)
        job = job_shown(connection, money_jobs.pay, name, request.args.get("job"))
        sums = totals(connection, study)
        batches = sheets.issued_batches(connection, study)
        # The page is asked for every second while a job runs, and this reads every account.
        in_doubt = {} if job and job.is_running else open_items(connection, study)
    values = {"sums": sums, "batches": batches, "in_doubt": in_doubt}
    return render_template("dashboard/pay.html", study=study, job=job, plan=money_jobs.open_plan(job), **values)


@bp.post("/studies/<name>/pay")
def check(name: str) -> ResponseReturnValue:
    return _start(name, {"name": read_study(name).name}, once=False)


@bp.post("/studies/<name>/pay/confirm/<job_id>")
def confirm(name: str, job_id: str) -> ResponseReturnValue:
    with read() as connection:
        shown = job_shown(connection, money_jobs.pay, name, job_id)
    return _start(name, money_jobs.confirmation(shown), once=True)


@bp.get("/studies/<name>/pay/batches/<int:number>")
def batch(name: str, number: int) -> ResponseReturnValue:
    with read() as connection:
        study = launched_study(connection, name)
        found = sheets.sheets_of(connection, study, number)
    return render_template("dashboard/batch.html", study=study, number=number, sheets=found)


@bp.get("/studies/<name>/pay/batches/<int:number>/<file>")
def sheet(name: str, number: int, file: str) -> ResponseReturnValue:
    with read() as connection:
        found = sheets.sheets_of(connection, launched_study(connection, name), number)
    texts = {each.file: each.text for each in found}
    if file not in texts:
        abort(404)
    response = send_file(BytesIO(texts[file].encode()), as_attachment=True, download_name=f"{name}-{number}-{file}")
    response.headers["Cache-Control"] = "no-store"
    return response


@bp.post("/studies/<name>/pay/resolve")
def resolve(name: str) -> ResponseReturnValue:
    targets = request.form.get("targets", "").replace(",", " ").split()
    outcome = request.form.get("outcome", "")
    if not targets or outcome not in resolving.MEANINGS:
        raise InputError("Say what to resolve, and whether it is paid, unpaid or waived.")
    with read() as connection:
        study = launched_study(connection, name)
        found = resolving.find(connection, study, targets, outcome)
    if request.form.get("shown") == found.digest:
        resolving.resolve(study, targets, found)
        return redirect(url_for(".page", name=name, done="resolved"), 303)
    paragraphs = [resolving.description(study, found)]
    if "shown" in request.form:
        paragraphs.insert(0, "The ledger has changed since you were asked, so this is a new question.")
    back = url_for(".page", name=name)
    return ask(f"Record it as {outcome}?", paragraphs, button=f"Record as {outcome}", shown=found.digest, back=back)


def _start(name: str, arguments: dict[str, Any], *, once: bool) -> ResponseReturnValue:
    back = url_for(".page", name=name)
    job_id = start(money_jobs.pay, arguments, title="Paying", study=name, back=back, is_heavy=False, once=once)
    return redirect(url_for(".page", name=name, job=job_id), 303)
