"""The page on which people are brought in."""

from typing import Any

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.errors import InputError
from webapp.dashboard import money_jobs
from webapp.dashboard.frame import address_in_use, area, launched_study, read_study
from webapp.dashboard.job_views import job_shown, to_job
from webapp.dashboard.reach import reach
from webapp.database import read
from webapp.drafts.changes import is_ahead
from webapp.drafts.store import find_draft
from webapp.jobs.running import start
from webapp.participants.entry import entry_links
from webapp.participants.pilot import count_pilot
from webapp.pay import drafts
from webapp.recruiters import RECRUITERS
from webapp.recruiters.listings import known_listings
from webapp.studies.summary import lacking_contact

MAX_PLACES = 1_000_000
WITH_API = {name: recruiter for name, recruiter in RECRUITERS.items() if recruiter.token_variable}

bp = area("recruit")


@bp.get("/studies/<name>/recruit")
def page(name: str) -> ResponseReturnValue:
    with read() as connection:
        study = launched_study(connection, name)
        job = job_shown(connection, money_jobs.recruit, name, request.args.get("job"))
        listings = {recruiter: known_listings(connection, study.id, recruiter) for recruiter in WITH_API}
        address = reach(connection)
        people = count_pilot(connection, study)
        draft = find_draft(connection, name)
    links = entry_links(study, address.url)
    return render_template(
        "dashboard/recruit.html",
        study=study,
        is_draft_ahead=draft is not None and is_ahead(draft, study.frozen),
        notes=[] if people else lacking_contact(study.frozen),
        job=job,
        plan=money_jobs.open_plan(job),
        recruiters=WITH_API,
        listings=listings,
        address=address,
        links={RECRUITERS[recruiter].label(study): link for recruiter, link in links.items()},
    )


@bp.post("/studies/<name>/recruit")
def check(name: str) -> ResponseReturnValue:
    limit = request.form.get("limit", type=int)
    if request.form.get("limit", "").strip() and not (limit and 1 <= limit <= MAX_PLACES):
        raise InputError(f"Give the most places as a whole number from 1 to {MAX_PLACES:,}, or leave it empty.")
    arguments = {"name": read_study(name).name, "recruiter": _recruiter(), "url": address_in_use(), "limit": limit}
    return _start(name, arguments, once=False)


@bp.post("/studies/<name>/recruit/confirm/<job_id>")
def confirm(name: str, job_id: str) -> ResponseReturnValue:
    with read() as connection:
        shown = job_shown(connection, money_jobs.recruit, name, job_id)
    return _start(name, money_jobs.confirmation(shown), once=True)


@bp.post("/studies/<name>/recruit/attach")
def attach(name: str) -> ResponseReturnValue:
    listing_id = request.form.get("listing", "").strip()
    if not (listing_id.isascii() and listing_id.isalnum()):
        raise InputError("Give the study's id at the recruiter, which is the last part of its address there.")
    arguments = {"name": read_study(name).name, "recruiter": _recruiter(), "listing_id": listing_id}
    back = url_for(".page", name=name)
    return to_job(start(money_jobs.attach, arguments, title="Attaching", study=name, back=back, is_heavy=False))


@bp.post("/studies/<name>/recruit/detach")
def detach(name: str) -> ResponseReturnValue:
    drafts.detach(read_study(name), _recruiter(), request.form.get("listing", ""))
    return redirect(url_for(".page", name=name), 303)


def _recruiter() -> str:
    if request.form.get("recruiter") not in WITH_API:
        abort(400)
    return request.form["recruiter"]


def _start(name: str, arguments: dict[str, Any], *, once: bool) -> ResponseReturnValue:
    back = url_for(".page", name=name)
    job_id = start(money_jobs.recruit, arguments, title="Recruiting", study=name, back=back, is_heavy=False, once=once)
    return redirect(url_for(".page", name=name, job=job_id), 303)
