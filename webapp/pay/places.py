"""How many places to buy from a recruiter, and what they will cost."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from sqlalchemy import Connection, func, select

from webapp import clock
from webapp.database import read
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import IS_PILOT, Participant, real_participants
from webapp.participants.seats import cell_counts
from webapp.pay.comparison import Comparison
from webapp.pay.totals import totals
from webapp.recruiters.service import FREES_PLACE, Submission
from webapp.studies.store import Study

ENOUGH_FINISHERS = 20  # from here on, the study's own figures replace the two guesses
GUESSED_BONUS_SHARE = Decimal("0.5")
GUESSED_EXCLUDED_SHARE = 0.13  # as in Dressel and Farid's study
RETURN_COMES_WITHIN = 24 * 60 * clock.MINUTE  # a place whose return has not come by then is bought again
SENDS_NOBODY = ("full", "ended")


@dataclass
class Bought:
    """What has become of the places bought so far, apart from those of people who finished here."""

    open: int = 0
    idle: int = 0  # untaken, but nobody is sent to them until the listing is started again
    working: int = 0
    reopening: int = 0  # held by someone who has left, and will return their submission or time out
    excluded_at_work: int = 0
    handed_in_unfinished: int = 0

    @property
    def under_way(self) -> int:
        return self.open + self.working

    @property
    def coming(self) -> int:
        """Those that may yet give a valid finisher."""
        return self.under_way + self.idle + self.reopening


@dataclass(frozen=True)
class Order:
    """What is lacking, and the price of a place. Money is in cents, with fees."""

    missing: int  # valid finishers that the cells lack
    bought: Bought
    reward_each: Decimal
    expected_each: Decimal
    worst_each: Decimal
    committed: int  # at worst, before this order
    budget: int | None
    excluded_share: float

    @property
    def wanted(self) -> int:
        return max(0, self.missing - self.bought.coming)

    @property
    def needs_restart(self) -> bool:
        return self.bought.idle > 0 and self.missing > self.bought.under_way

    def affordable(self, places: int) -> int:
        """How many of so many places the budget covers, at worst."""
        if self.budget is None:
            return places
        return min(places, max(0, int((self.budget - self.committed) / self.worst_each)))

    def replacements(self, places: int) -> int:
        """The places that later runs can be expected to add to so many."""
        return round(places * self.excluded_share / (1 - self.excluded_share))


def make_order(comparison: Comparison) -> Order:
    study = comparison.study
    frozen = study.frozen
    top_bonus = max(frozen.most_bonus_cents(condition) for condition in {cell.condition for cell in frozen.cells()})
    with read() as connection:
        missing = sum(max(0, cell.target - cell.valid) for cell in cell_counts(connection, study.id))
        mean_bonus, excluded_share = _experience(connection, study, top_bonus)
        money = totals(connection, study)
    rewards = [listing.reward_cents for listing in comparison.listings.values() if listing.state != "draft"]
    base = max([to_cents(frozen.spec.pay.base), *rewards])
    with_fees = 1 + comparison.fee
    reward_each = base * with_fees
    worst_each = (base + top_bonus) * with_fees
    bought = _count_bought(comparison)
    may_finish = bought.coming + bought.excluded_at_work
    # Work that was handed in unfinished is approved in the end, unless the researcher steps in.
    committed = money.spent + ceil(may_finish * worst_each + bought.handed_in_unfinished * reward_each)
    return Order(
        missing=missing,
        bought=bought,
        reward_each=reward_each,
        expected_each=(base + mean_bonus) * with_fees,
        worst_each=worst_each,
        committed=committed,
        budget=money.budget,
        excluded_share=excluded_share,
    )


def _experience(connection: Connection, study: Study, top_bonus: int) -> tuple[Decimal, float]:
    """The mean bonus and the share of finishers who are excluded, or guesses at them."""
    query = select(func.count(), func.sum(participants.c.bonus_cents), func.count(participants.c.exclusion)).where(
        real_participants(study.id), participants.c.is_paid, participants.c.finished_at.is_not(None), ~IS_PILOT
    )
    finishers, bonuses, excluded = connection.execute(query).one()
    if finishers < ENOUGH_FINISHERS:
        return top_bonus * GUESSED_BONUS_SHARE, GUESSED_EXCLUDED_SHARE
    return Decimal(bonuses) / finishers, min(excluded / finishers, 0.9)


def _count_bought(comparison: Comparison) -> Bought:
    people = {p.submission_id: p.participant for p in comparison.people if comparison.submission_of(p)}
    bought = Bought()
    taken: Counter[str] = Counter()
    for submission in comparison.submissions.values():
        if submission.standing in FREES_PLACE:
            continue
        listing = comparison.listing_of(submission)
        taken[listing.id] += 1
        who = people.get(submission.id)
        if who and who.finished_at:
            continue
        if _will_give_up_place(submission, who):
            # Only the newest listing is ever started again.
            if listing.state not in SENDS_NOBODY or listing == comparison.newest_listing:
                bought.reopening += 1
        elif submission.standing != "active":
            bought.handed_in_unfinished += 1
        elif who is None or who.may_hold_seat:
            bought.working += 1
        else:
            bought.excluded_at_work += 1
    for listing in comparison.listings.values():
        untaken = max(0, listing.places - taken[listing.id])
        if listing.state not in ("draft", *SENDS_NOBODY):
            bought.open += untaken
        elif listing.state in SENDS_NOBODY and listing == comparison.newest_listing:
            bought.idle += untaken
    return bought


def _will_give_up_place(submission: Submission, who: Participant | None) -> bool:
    if submission.standing == "asked to return":
        return clock.now() - (submission.return_asked_at or 0) < RETURN_COMES_WITHIN
    return submission.standing == "active" and who is not None and who.status != "started"
