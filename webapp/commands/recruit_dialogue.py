"""What `recruit` says and asks."""

from dataclasses import replace
from decimal import Decimal
from math import ceil
from urllib.parse import urlsplit

import click

from analysis.errors import InputError
from webapp.commands.asking import agreed, show_lists
from webapp.money import to_cents
from webapp.pay import places
from webapp.pay.comparison import compare
from webapp.pay.listings import remember
from webapp.pay.places import Order
from webapp.recruiters.base import Recruiter
from webapp.recruiters.service import LOOPBACK, Listing, Service
from webapp.studies.store import Study


def recruit(study: Study, recruiter: Recruiter, *, url: str | None, limit: int | None, yes: bool) -> None:
    recruiter.check_terms(study, study.frozen.spec.minutes)
    service, title = _service(study, recruiter, url), recruiter.name.title()
    places.recover_listing(study, recruiter.name, service)
    comparison = compare(study, recruiter.name, service)
    comparison.apply()
    show_lists(comparison.differences())
    order = places.make_order(comparison)
    click.echo(f"{study.name} lacks {order.missing:,} valid finishers. {title} has {order.coming:,} open or under way.")
    listing = next(reversed(comparison.listings.values()), None)
    if listing and listing.is_paused:
        click.echo(f"The study is paused on {title}. Nobody will come until you run: laybench resume {study.name}")
    if not order.wanted:
        click.echo("No more places are needed." + (" Run this again when those have ended." if order.missing else ""))
        if order.coming and not order.missing and listing and listing.is_recruiting:
            click.echo(f"Stop the study, or {title} will send people to be turned away: laybench close {study.name}")
        return
    if study.state != "open":
        raise InputError(
            f"{study.name} is {study.state}, so it would turn people away. First run: laybench resume {study.name}"
        )
    if limit and order.coming >= limit:
        click.echo(f"That meets --places {limit}, so none were added.")
        return
    if order.places < order.wanted:
        _show_shortfall(study, order)
    order = replace(order, places=min(order.places, limit - order.coming) if limit else order.places)
    if listing is None or listing.is_draft:
        listing = _draft(study, recruiter, service, listing, url, order.places)
        _show_cost(study, recruiter, order)
        if agreed(f"Publish {order.places:,} places on {title}?", yes):
            service.publish(listing.id)
            click.echo("Published. Run this again when the places are taken.")
            click.echo(f"Set {recruiter.token_variable} on the server too, so that it refuses invented ids.")
        return
    _show_cost(study, recruiter, order)
    if yes:
        _refuse_runaway(study, listing.places + order.places)
    if agreed(f"Add {order.places:,} places on {title}?", yes):
        now = service.listing(listing.id)
        if now is None or now.places != listing.places:
            raise InputError(f"The places on {title} changed while you were asked, so none were added. Run this again.")
        service.set_places(listing.id, listing.places + order.places)
        click.echo(f"Added {order.places:,} places, making {listing.places + order.places:,}.")


def relink(study: Study, recruiter: Recruiter, *, attach: str | None, detach: str | None) -> None:
    if detach:
        places.detach(study, recruiter.name, detach)
        click.echo(f"Detached {detach}. Nothing was changed on {recruiter.name.title()}.")
    if attach:
        service = _service(study, recruiter, None)
        listing = service.listing(attach)
        if listing is None or listing.is_draft:
            raise InputError(f'This API token sees no published study "{attach}". Check its id, and publish it first.')
        remember(study, recruiter.name, listing)
        compare(study, recruiter.name, service).apply()
        click.echo(f"Attached {attach}, which has {listing.places:,} places.")


def _service(study: Study, recruiter: Recruiter, url: str | None) -> Service:
    if (service := recruiter.service()) is None:
        raise InputError(
            f"Set {recruiter.token_variable} to an API token from {recruiter.name.title()}. To do without one, make "
            f"the study on its own pages, with the completion code {study.completion_code} and this link:\n"
            + recruiter.link(study, url or "https://YOUR-SERVER")
        )
    return service


def _draft(
    study: Study, recruiter: Recruiter, service: Service, draft: Listing | None, url: str | None, count: int
) -> Listing:
    if not url:
        raise InputError("Set PUBLIC_URL, or --url, to the server's public address, such as https://study.example.edu")
    if not service.is_rehearsal and (not url.startswith("https:") or urlsplit(url).hostname in LOOPBACK):
        raise InputError(f"Participants need a public https:// address, which {url} is not. Deploy the server first.")
    link = recruiter.link(study, url)
    if draft:
        draft = service.save_draft(study, link, count, draft.id)
        remember(study, recruiter.name, draft)
    else:
        draft = places.create_listing(study, recruiter.name, service, link, count)
    click.echo(f"Draft {draft.id} on {recruiter.name.title()} leads to {link}")
    if draft.currency not in (None, currency := study.frozen.spec.pay.currency):
        raise InputError(
            f"The account pays in {draft.currency}, and the study promises {currency}, so it was not published. "
            f'Set pay.currency = "{draft.currency}" and launch the study again.'
        )
    return draft


def _refuse_runaway(study: Study, total: int) -> None:
    """If nearly everyone is excluded, as by a faulty catch trial, runs on a timer would buy places without end."""
    seats = sum(cell.target for cell in study.frozen.cells())
    if study.frozen.spec.pay.budget is None and total > 2 * seats:
        raise InputError(
            f"That would make {total:,} places for {seats:,} seats, with no budget set, so none were added. See why "
            f"with `laybench status {study.name}`. To go on, set pay.budget and launch again, or leave out --yes."
        )


def _show_shortfall(study: Study, order: Order) -> None:
    money, budget = study.frozen.money, to_cents(study.frozen.spec.pay.budget or Decimal(0))
    enough = money(order.committed + ceil(order.wanted * order.worst_each))
    message = (
        f"At worst, the budget of {money(budget)} covers {order.places:,} of the {order.wanted:,} places needed. "
        f"To open them all, raise pay.budget to {enough} and launch the study again."
    )
    if not order.places:
        raise InputError(message)
    click.echo(message)


def _show_cost(study: Study, recruiter: Recruiter, order: Order) -> None:
    money, budget = study.frozen.money, study.frozen.spec.pay.budget
    expected, worst = round(order.places * order.expected_each), ceil(round(order.places * order.worst_each, 6))
    later = money(round(order.replacements * order.expected_each))
    lines = [
        f"{order.places:,} places, with fees of {(recruiter.fee(study) * 100).normalize():f}%:",
        f"  Expected cost    {money(expected):>12}",
        f"  Worst-case cost  {money(worst):>12}  if everyone earns the top bonus",
        f"  Committed so far {money(order.committed):>12}  at worst",
        f"  Budget           {'none set' if budget is None else money(to_cents(budget)):>12}",
    ]
    if order.replacements:
        lines.append(
            f"If {order.excluded_share:.0%} are excluded, expect to add {order.replacements:,} more, for {later}."
        )
    click.echo("\n".join(lines))
