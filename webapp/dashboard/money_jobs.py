"""Recruiting and paying, as jobs. One job makes a plan to show, and a later one carries out what that one showed."""

from typing import Any

from analysis.errors import InputError
from webapp import clock
from webapp.database import read
from webapp.jobs.store import Job
from webapp.jobs.work import Work
from webapp.pay import payout, recruiting
from webapp.pay.remedies import for_dashboard
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study, choose_study

PLAN_LASTS_MINUTES = 60


def open_plan(job: Job | None) -> dict[str, Any] | None:
    """The plan that a job showed, while it is recent enough to be confirmed."""
    if job is None or clock.now() - job.started_at > PLAN_LASTS_MINUTES * clock.MINUTE:
        return None
    return job.result


def confirmation(job: Job | None) -> dict[str, Any]:
    """The arguments that carry out a job's plan. They name that job, so that its plan is carried out once."""
    plan = open_plan(job)
    if job is None or plan is None or not plan["question"]:
        raise InputError(
            f"Those figures are over {PLAN_LASTS_MINUTES} minutes old, or hold nothing to do. Check again."
        )
    return {**plan["arguments"], "confirmed": {"job": job.id, "terms": plan["terms"]}}


@for_dashboard()
def recruit(
    work: Work, *, name: str, recruiter: str, url: str, limit: int | None, confirmed: dict[str, Any] | None = None
) -> dict[str, Any] | None:
    """Return the plan to show, unless it is the one that was confirmed."""
    work.step(f"Asking {recruiter.title()}")
    comparison = recruiting.catch_up(_study(name), RECRUITERS[recruiter], url)
    plan = recruiting.make_plan(comparison, url=url, limit=limit, unattended=False)
    if confirmed and plan.action and plan.terms == confirmed["terms"]:
        work.step("Opening places")
        work.say(recruiting.carry_out(plan))
        return None
    return {
        "arguments": {"name": name, "recruiter": recruiter, "url": url, "limit": limit},
        "warning": "The figures changed after you saw them, so no places were opened." if confirmed else "",
        "findings": comparison.differences(),
        "paragraphs": plan.notes,
        "cost_heading": plan.cost_heading,
        "costs": plan.costs() if plan.places else [],
        "outlook": plan.outlook(),
        "question": plan.question if plan.action else "",
        "terms": plan.terms,
    }


@for_dashboard()
def attach(work: Work, *, name: str, recruiter: str, listing_id: str) -> None:
    work.step(f"Asking {recruiter.title()}")
    listing = recruiting.attach(_study(name), RECRUITERS[recruiter], listing_id)
    work.say(f"Attached {listing_id}, which has {listing.places:,} places.")


@for_dashboard()
def pay(work: Work, *, name: str, confirmed: dict[str, Any] | None = None) -> dict[str, Any] | None:
    """Return the plan to show, or else pay whatever of the confirmed one is still due."""
    work.step("Working out what is owed")
    plan = payout.make_plan(_study(name))
    if confirmed is None:
        return {
            "arguments": {"name": name},
            "findings": plan.findings(),
            "paragraphs": plan.description()
            if plan.has_work
            else [*plan.description(), "There is nothing to pay now."],
            "question": "Go ahead?" if plan.has_work else "",
            "terms": plan.amounts(),
        }
    agreed = plan.limited_to(confirmed["terms"])
    gone = len(confirmed["terms"]) - len(agreed.amounts())
    if gone:
        work.say(f"{gone:,} of the payments shown have been made or have changed since, and were left out.")

    def hand_over(batch: int) -> None:
        work.say(f"Issued batch {batch}. Download its sheets below, and pay from them.")

    payout.carry_out(agreed, tell=work.say, hand_over=hand_over)
    is_more_due = len(plan.amounts()) > len(agreed.amounts())
    work.say("More is due than you were shown. Check again to pay it." if is_more_due else "Done.")
    return None


def _study(name: str) -> Study:
    with read() as connection:
        return choose_study(connection, name)
