"""How many places to buy from a recruiter, what they will cost, and making its listing exactly once."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from sqlalchemy import delete, func, insert, select

from analysis.errors import InputError
from webapp import clock
from webapp.database import read
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import real_participants
from webapp.participants.seats import cell_counts
from webapp.pay import ledger
from webapp.pay.comparison import HANDED_IN, Comparison
from webapp.pay.listings import known_listings, of_study, remember
from webapp.pay.tables import listings
from webapp.pay.totals import totals
from webapp.recruiters import RECRUITERS
from webapp.recruiters.service import Declined, Listing, Service
from webapp.studies.store import Study

ENOUGH_FINISHERS = 20  # from here on, the study's own figures replace the two guesses
GUESSED_BONUS_SHARE = 0.5
GUESSED_EXCLUDED_SHARE = 0.13  # as in Dressel and Farid's study
CREATING_LASTS = 2 * clock.MINUTE


@dataclass(frozen=True)
class Order:
    """Places to buy now. Money is in cents, with fees."""

    missing: int  # valid finishers that the cells lack
    coming: int  # places bought already that may yet give one
    places: int
    expected_each: float
    worst_each: float
    committed: int  # at worst, before this order
    excluded_share: float

    @property
    def wanted(self) -> int:
        return max(0, self.missing - self.coming)

    @property
    def replacements(self) -> int:
        """The places that later runs can be expected to add."""
        return round(self.places * self.excluded_share / (1 - self.excluded_share))


def make_order(comparison: Comparison) -> Order:
    study, frozen = comparison.study, comparison.study.frozen
    paid_finishers = real_participants(study.id), participants.c.is_paid, participants.c.finished_at.is_not(None)
    figures = func.count(), func.avg(participants.c.bonus_cents), func.count(participants.c.exclusion)
    with read() as connection:
        missing = sum(max(0, cell.target - cell.valid) for cell in cell_counts(connection, study.id))
        finishers, mean_bonus, excluded = connection.execute(select(*figures).where(*paid_finishers)).one()
        money = totals(connection, study)
    people = {p.submission_id: p.participant for p in comparison.people if comparison.submission_of(p)}
    live = [listing for listing in comparison.listings.values() if not listing.is_draft]
    taken = [s for s in comparison.submissions.values() if s.standing in ("active", "other", *HANDED_IN)]
    untaken = max(0, sum(listing.places for listing in live) - len(taken))
    unfinished = [(s, who) for s in taken if not ((who := people.get(s.id)) and who.finished_at)]
    working = [who for s, who in unfinished if s.standing == "active"]
    coming = untaken + sum(who is None or who.may_hold_seat for who in working)

    with_fees = float(1 + RECRUITERS[comparison.recruiter].fee(study))
    base = max([to_cents(frozen.spec.pay.base), *(listing.reward_cents for listing in live)])
    top_bonus = max(map(frozen.most_bonus_cents, {cell.condition for cell in frozen.cells()}))
    is_measured = finishers >= ENOUGH_FINISHERS
    worst_each = (base + top_bonus) * with_fees
    # Work that was handed in unfinished is approved in the end, unless the researcher steps in.
    handed_in_unfinished = (len(unfinished) - len(working)) * base * with_fees
    committed = money.spent + ceil((untaken + len(working)) * worst_each + handed_in_unfinished)
    places = max(0, missing - coming)
    if money.budget is not None:
        places = min(places, max(0, int(Decimal(money.budget - committed) / Decimal(f"{worst_each:.6f}"))))
    expected_each = (base + (float(mean_bonus) if is_measured else top_bonus * GUESSED_BONUS_SHARE)) * with_fees
    share = min(excluded / finishers, 0.9) if is_measured else GUESSED_EXCLUDED_SHARE
    return Order(missing, coming, places, expected_each, worst_each, committed, share)


def recover_listing(study: Study, recruiter: str, service: Service) -> None:
    """Find a listing whose id was lost, to a crash, a time-out or a restored backup."""
    with read() as connection:
        if known_listings(connection, study.id, recruiter):
            return
    if listing := service.find_listing(study):
        remember(study, recruiter, listing, is_own=True)


def create_listing(study: Study, recruiter: str, service: Service, url: str, places: int) -> Listing:
    """Each request makes another draft, so the intent is recorded first."""
    ours = of_study(study.id, recruiter)
    unanswered = delete(listings).where(ours, listings.c.remote_id.is_(None))
    with ledger.locked(study) as connection:
        connection.execute(unanswered.where(listings.c.created_at < clock.now() - CREATING_LASTS))
        if connection.scalar(select(listings.c.id).where(ours)):
            raise InputError(
                "A draft was asked for a moment ago, and may be on its way. Run this again in two minutes."
            )
        intent = {"reward_cents": 0, "is_own": True, "created_at": clock.now()}
        connection.execute(insert(listings).values(study_id=study.id, recruiter=recruiter, **intent))
    try:
        listing = service.save_draft(study, url, places)
    except Declined:
        with ledger.locked(study) as connection:
            connection.execute(unanswered)
        raise
    remember(study, recruiter, listing, is_own=True)
    return listing


def detach(study: Study, recruiter: str, listing_id: str) -> None:
    with ledger.locked(study) as connection:
        theirs = delete(listings).where(of_study(study.id, recruiter), listings.c.remote_id == listing_id)
        if not connection.execute(theirs).rowcount:
            known = ", ".join(known_listings(connection, study.id, recruiter)) or "none"
            raise InputError(f'"{listing_id}" is not attached to {study.name}. Attached: {known}.')
