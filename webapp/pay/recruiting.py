"""One run of `recruit`: catch up with the recruiter, make a plan, and then carry out exactly that plan."""

from dataclasses import dataclass, field
from math import ceil
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from analysis.errors import InputError
from webapp.database import read
from webapp.pay import drafts
from webapp.pay.comparison import Comparison, compare
from webapp.pay.places import Order, make_order
from webapp.pay.remedies import again, remedy
from webapp.pay.steering import clear_met_warnings
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Recruiter
from webapp.recruiters.listings import leads_here, remember, remember_fee
from webapp.recruiters.service import Funds, Listing, Service
from webapp.studies.store import Study, study_by_id


class Cost(NamedTuple):
    label: str
    amount: str
    note: str = ""


@dataclass
class RecruitPlan:
    """With no `action` there is nothing to confirm, and the notes say why."""

    comparison: Comparison
    order: Order
    listing: Listing | None
    action: Literal["publish", "add", "restart"] | None = None
    places: int = 0  # to buy
    funds: Funds | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def expected_cost(self) -> int:
        return round(self.places * self.order.expected_each)

    @property
    def worst_cost(self) -> int:
        return ceil(self.places * self.order.worst_each)

    @property
    def terms(self) -> dict[str, object]:
        """What a confirmation covers, for an interface that asks in one process and carries out in another."""
        listing = [self.listing.id, *_terms(self.listing)] if self.listing else None
        return {"question": self.question, "places": self.places, "worst_cost": self.worst_cost, "listing": listing}

    @property
    def cost_heading(self) -> str:
        return f"{self.places:,} places, with fees of {(self.comparison.fee * 100).normalize():f}%"

    def costs(self) -> list[Cost]:
        money = self.comparison.study.frozen.money
        budget = self.order.budget
        costs = [
            Cost("Expected cost", money(self.expected_cost)),
            Cost("Worst-case cost", money(self.worst_cost), "if everyone earns the top bonus"),
            Cost("Committed so far", money(self.order.committed), "at worst"),
            Cost("Budget", "none set" if budget is None else money(budget)),
        ]
        if self.funds:
            costs.append(Cost("In the account", money(self.funds.cents)))
        return costs

    def outlook(self) -> str:
        """What later runs can be expected to add, or nothing."""
        more = self.order.replacements(self.places)
        if not more:
            return ""
        cost = self.comparison.study.frozen.money(round(more * self.order.expected_each))
        return f"If {self.order.excluded_share:.0%} are excluded, expect to add {more:,} more, for {cost}."

    @property
    def question(self) -> str:
        title = self.comparison.title
        idle = self.order.bought.idle
        if self.action == "publish":
            return f"Publish {self.places:,} places on {title}?"
        if self.action == "restart":
            return f"Start the study on {title} again, to refill {idle:,} places?"
        if idle:
            return f"Add {self.places:,} places on {title}, and reopen {idle:,} that are untaken?"
        return f"Add {self.places:,} places on {title}?"


def catch_up(study: Study, recruiter: Recruiter, url: str | None = None) -> Comparison:
    """Bring our seats and exclusions up to date with the recruiter's submissions."""
    service = _service(study, recruiter, url)
    drafts.recover_listing(study, recruiter.name, service)
    comparison = compare(study, recruiter.name, service)
    if not comparison.listings:
        comparison.quoted_fee = service.fee()
    comparison.apply()
    clear_met_warnings(study, comparison.listings.values())
    return comparison


def make_plan(comparison: Comparison, *, url: str | None, limit: int | None, unattended: bool) -> RecruitPlan:
    """Decide what to open. A study that is not yet published gets its draft here, which costs nothing.

    `limit` is the most places to have open or under way. `unattended` means that nobody will be asked.
    """
    study = comparison.study
    order = make_order(comparison)
    listing = comparison.newest_listing
    plan = RecruitPlan(comparison, order, listing, notes=_where_it_stands(comparison, order))
    if not (order.wanted or order.needs_restart):
        plan.notes += _why_none_are_needed(comparison, order)
        return plan
    _require_open(study)
    if listing is None or listing.state == "draft":  # a published reward can change only by an adjustment there
        RECRUITERS[comparison.recruiter].check_terms(study, study.frozen.spec.minutes)
    wanted = order.wanted
    if limit:
        wanted = min(wanted, max(0, limit - order.bought.coming))
    if not (wanted or order.needs_restart):
        most = remedy(command=f"--places {limit}", page=f"the limit of {limit:,}")
        plan.notes.append(f"That meets {most}, so none were added.")
        return plan
    if listing and listing.state == "ended":
        wanted = max(1, wanted)  # only a new place starts it again
    _fit_budget(plan, wanted)
    if listing is None or listing.state == "draft":
        plan.listing = _prepare_draft(plan, url)
        plan.action = "publish"
    else:
        _check_published(plan, listing, unattended=unattended)
        plan.listing = listing
        plan.action = "add" if plan.places else "restart"
    _check_funds(plan, plan.listing)
    for name, count in drafts.not_kept_out(study, comparison.recruiter, plan.listing).items():
        plan.notes.append(
            f"Warning: the screeners on {comparison.title} do not keep out {count:,} workers of {name}. Any who come "
            "are turned away here, and are owed pay there."
        )
    return plan


def carry_out(plan: RecruitPlan) -> str:
    """Return what was done. If the listing is no longer as the plan found it, do nothing and raise `InputError`."""
    comparison = plan.comparison
    service = comparison.service
    listing = plan.listing
    if listing is None or plan.action is None:
        raise ValueError("This plan has nothing to carry out.")
    with read() as connection:
        _require_open(study_by_id(connection, comparison.study.id))
    now = service.listing(listing.id)
    if now is None or _terms(now) != _terms(listing):
        raise InputError(
            f"The study on {comparison.title} changed while you were asked, so no places were opened. {again()}."
        )
    if plan.action == "publish":
        drafts.refuse_second_listing(comparison.study, comparison.recruiter, service, listing.url)
        service.publish(listing.id)
        return f"Published. {again()} when the places are taken."
    done = []
    if plan.places:
        service.set_places(listing.id, listing.places + plan.places)
        done.append(f"Added {plan.places:,} places, making {listing.places + plan.places:,}.")
        now = service.listing(listing.id)
    if now and now.state == "full":
        service.start(listing.id)
        done.append(f"Started the study on {comparison.title} again.")
    return " ".join(done) or f"The study on {comparison.title} had been started already."


def attach(study: Study, recruiter: Recruiter, listing_id: str) -> Listing:
    """Count a listing that was made by hand as this study's."""
    service = _service(study, recruiter, None)
    listing = service.listing(listing_id)
    if listing is None or listing.state == "draft":
        raise InputError(f'This API token sees no published study "{listing_id}". Check its id, and publish it first.')
    remember(study, recruiter.name, listing)
    compare(study, recruiter.name, service).apply()
    return listing


def _service(study: Study, recruiter: Recruiter, url: str | None) -> Service:
    service = recruiter.service()
    if service is None:
        recruiter.check_terms(study, study.frozen.spec.minutes)
        screeners = ""
        if study.frozen.spec.exclude_workers_of:
            screeners = f"screeners that keep out the workers of {', '.join(study.frozen.spec.exclude_workers_of)}, "
        raise InputError(
            f"Set {recruiter.token_variable} to an API token from {recruiter.name.title()}. To do without one, make "
            f"the study on its own pages, with {screeners}the completion code {study.completion_code} and this link:\n"
            + recruiter.link(study, url or "https://YOUR-SERVER")
        )
    return service


def _terms(listing: Listing) -> tuple[object, ...]:
    return listing.url, listing.places, listing.reward_cents, listing.state == "draft", listing.state == "ended"


def _require_open(study: Study) -> None:
    if study.state != "open":
        raise InputError(f"{study.name} is {study.state}, so it would turn people away. First {_resume(study.name)}")


def _resume(name: str) -> str:
    return remedy(command=f"run: laybench resume {name}", page="resume it, on its overview.")


def _where_it_stands(comparison: Comparison, order: Order) -> list[str]:
    name = comparison.study.name
    title = comparison.title
    bought = order.bought
    notes = [f"{name} lacks {order.missing:,} valid finishers. {title} has {bought.under_way:,} open or under way."]
    if bought.reopening:
        notes.append(f"{bought.reopening:,} more will reopen when those who left return their submissions.")
    if order.needs_restart:
        notes.append(f"{bought.idle:,} places are untaken, and {title} has stopped sending people to them.")
    listing = comparison.newest_listing
    if listing and listing.state == "paused":
        notes.append(f"The study is paused on {title}. Nobody will come until you {_resume(name)}")
    if listing and listing.state == "scheduled":
        notes.append(f"The study is scheduled on {title}. Nobody will come until it is published there.")
    if listing and listing.state == "other":
        notes.append(f"{title} gives the study's status as {listing.status}. Check there that it is recruiting.")
    return notes


def _why_none_are_needed(comparison: Comparison, order: Order) -> list[str]:
    if order.missing:
        return [f"No more places are needed for now. {again()} when those have ended."]
    notes = ["No more places are needed."]
    listing = comparison.newest_listing
    if order.bought.coming and listing and listing.state in ("scheduled", "publishing", "recruiting"):
        close = remedy(command=f"laybench close {comparison.study.name}", page="press Close on its overview.")
        notes.append(f"Stop the study, or {comparison.title} will send people to be turned away: {close}")
    return notes


def _fit_budget(plan: RecruitPlan, wanted: int) -> None:
    order = plan.order
    plan.places = order.affordable(wanted)
    if order.budget is None or plan.places == wanted:
        return
    money = plan.comparison.study.frozen.money
    enough = order.committed + ceil(wanted * order.worst_each)
    shortfall = (
        f"At worst, the budget of {money(order.budget)} covers {plan.places:,} of the {wanted:,} places needed. "
        f"To open them all, raise pay.budget to {money(enough)} and launch the study again."
    )
    can_refill = order.needs_restart and plan.listing is not None and plan.listing.state == "full"
    if not (plan.places or can_refill):
        raise InputError(shortfall)
    plan.notes.append(shortfall)


def _prepare_draft(plan: RecruitPlan, url: str | None) -> Listing:
    comparison = plan.comparison
    study = comparison.study
    if not url:
        raise InputError("Set PUBLIC_URL, or --url, to the server's public address, such as https://study.example.edu")
    link = RECRUITERS[comparison.recruiter].link(study, url)
    drafts.check_address(comparison.service, url)
    drafts.refuse_second_listing(study, comparison.recruiter, comparison.service, link)
    draft = drafts.save_draft(study, comparison.recruiter, comparison.service, link, plan.places, plan.listing)
    if comparison.quoted_fee is not None:
        remember_fee(study, comparison.recruiter, comparison.quoted_fee)
    plan.notes.append(f"Draft {draft.id} on {comparison.title} leads to {remedy(command=link, page=url)}")
    return draft


def _check_published(plan: RecruitPlan, listing: Listing, *, unattended: bool) -> None:
    comparison = plan.comparison
    study = comparison.study
    if leads_here(listing, study, comparison.recruiter):
        link = urlsplit(listing.url)
        drafts.check_address(comparison.service, f"{link.scheme}://{link.netloc}")
    if not unattended:
        return
    if listing.state == "ended" and plan.order.bought.idle:
        raise InputError(
            f"The study was stopped on {comparison.title} with places untaken, so it was not started again. "
            f"To start it, leave out --yes. To leave it stopped: laybench close {study.name}"
        )
    # If nearly everyone is excluded, as by a faulty catch trial, runs on a timer would buy places without end.
    seats = sum(cell.target for cell in study.frozen.cells())
    total = listing.places + plan.places
    if plan.places and plan.order.budget is None and total > 2 * seats:
        raise InputError(
            f"That would make {total:,} places for {seats:,} seats, with no budget set, so none were added. See why "
            f"with `laybench status {study.name}`. To go on, set pay.budget and launch again, or leave out --yes."
        )


def _check_funds(plan: RecruitPlan, listing: Listing) -> None:
    title = plan.comparison.title
    frozen = plan.comparison.study.frozen
    funds = plan.comparison.service.funds(listing)
    if funds is None:
        plan.notes.append(f"{title} does not show this token the account's funds or currency. Check both there.")
        return
    plan.funds = funds
    if funds.currency != frozen.spec.pay.currency:
        raise InputError(
            f"The account pays in {funds.currency}, and the study promises {frozen.spec.pay.currency}, so no places "
            f'were opened. Set pay.currency = "{funds.currency}" and launch the study again.'
        )
    rewards = round(plan.places * plan.order.reward_each)
    if funds.cents < rewards:
        raise InputError(
            f"{title} takes {frozen.money(rewards)} to open {plan.places:,} places, and the account has "
            f"{frozen.money(funds.cents)}. Add funds there, or open fewer{remedy(command=' with --places', page='')}."
        )
    if funds.cents < plan.worst_cost:
        lacking = frozen.money(plan.worst_cost - funds.cents)
        plan.notes.append(f"Warning: the account may need {lacking} more before their bonuses can be paid.")
