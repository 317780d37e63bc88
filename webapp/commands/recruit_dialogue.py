"""What `recruit` says and asks."""

import click

from webapp.commands.asking import agreed, show_lists
from webapp.pay import drafts, recruiting
from webapp.pay.recruiting import RecruitPlan
from webapp.recruiters.base import Recruiter
from webapp.studies.store import Study


def recruit(study: Study, recruiter: Recruiter, *, url: str | None, limit: int | None, yes: bool) -> None:
    comparison = recruiting.catch_up(study, recruiter, url)
    show_lists(comparison.differences())
    plan = recruiting.make_plan(comparison, url=url, limit=limit, unattended=yes)
    click.echo("\n".join(plan.notes))
    if plan.places:
        _show_cost(plan)
    if plan.action and agreed(plan.question, yes):
        click.echo(recruiting.carry_out(plan))
        if plan.action == "publish":
            click.echo(f"Set {recruiter.token_variable} on the server too, so that it refuses invented ids.")


def relink(study: Study, recruiter: Recruiter, *, attach: str | None, detach: str | None) -> None:
    if detach:
        drafts.detach(study, recruiter.name, detach)
        click.echo(f"Detached {detach}. Nothing was changed on {recruiter.name.title()}.")
    if attach:
        listing = recruiting.attach(study, recruiter, attach)
        click.echo(f"Attached {attach}, which has {listing.places:,} places.")


def _show_cost(plan: RecruitPlan) -> None:
    click.echo(f"{plan.cost_heading}:")
    for cost in plan.costs():
        click.echo(f"  {cost.label:17}{cost.amount:>12}  {cost.note}".rstrip())
    if plan.outlook():
        click.echo(plan.outlook())
