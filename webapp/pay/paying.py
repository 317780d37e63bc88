"""Approve and pay through a recruiter's API, so that no crash, time-out or second payer pays anyone twice.

A pay call is recorded before it is made, and is never repeated. Whoever records it first makes it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import update

from analysis.progress import track
from webapp import clock
from webapp.database import read
from webapp.pay import ledger
from webapp.pay.comparison import HANDED_IN, Comparison
from webapp.pay.ledger import Account
from webapp.pay.tables import BONUS, HELD, OPEN, PAID, PAYING, REWARD, UNKNOWN, VOID, payments
from webapp.recruiters.service import Declined, ServiceError, Submission

CALLS_AT_ONCE = 4
READING_LASTS = 2 * clock.MINUTE  # after a longer wait for confirmation, bonuses are read again
BONUSES_SHOW_WITHIN = 60 * clock.MINUTE

Result = TypeVar("Result")


@dataclass
class Plan:
    """What one run will do. Everything is keyed by participant."""

    comparison: Comparison
    submissions: dict[int, Submission] = field(default_factory=dict)
    rewards: dict[int, int] = field(default_factory=dict)  # what approving each submission pays
    approvals: list[int] = field(default_factory=list)
    approved_there: list[int] = field(default_factory=list)  # by hand or by time, and not yet in the ledger
    bonuses: dict[int, int] = field(default_factory=dict)
    settled: dict[int, int] = field(default_factory=dict)
    held: dict[int, list[int]] = field(default_factory=dict)
    waiting: list[int] = field(default_factory=list)  # restored so lately that a bonus to them may not show yet
    rechecked: list[int] = field(default_factory=list)  # restored, and now checked against the recruiter
    read_at: int = 0

    @property
    def has_work(self) -> bool:
        news = self.comparison.new_listings or self.comparison.outdated() or self.rechecked
        return bool(self.approvals or self.approved_there or self.bonuses or self.settled or self.held or news)

    def read_bonuses(self, people: Sequence[int]) -> None:
        def read_one(number: int) -> Submission:
            found = self.comparison.service.submission(self.submissions[number].id)
            if found is None or found.bonuses is None:
                raise ServiceError(f"The bonuses of submission {self.submissions[number].id} cannot be read. Retry.")
            return found

        self.read_at = clock.now()
        self.submissions |= zip(people, _each(read_one, people, "Reading earlier bonuses"), strict=True)


def make_plan(comparison: Comparison) -> Plan:
    plan = Plan(comparison)
    for person in comparison.people:
        if submission := comparison.submission_of(person):
            plan.submissions[person.participant.id] = submission
            plan.rewards[person.participant.id] = comparison.listing_of(submission).reward_cents
    payable = {number for number, submission in plan.submissions.items() if submission.standing in HANDED_IN}

    def accounts() -> list[Account]:
        with read() as connection:
            return ledger.accounts(connection, comparison.study.id, plan.submissions.keys())

    plan.read_bonuses(
        [a.id for a in accounts() if a.open_entries or (a.id in payable and a.bonus_due(plan.rewards[a.id]))]
    )
    for account in accounts():  # read again, so that another payer's bonus is not taken for a stranger's
        number, submission = account.id, plan.submissions[account.id]
        if account.restored_entries and number in payable:
            if clock.now() - account.restored_entries[-1].created_at < BONUSES_SHOW_WITHIN:
                plan.waiting.append(number)
                continue
            plan.rechecked.append(number)
        settled, foreign = account.explain(submission.bonuses or ())
        if settled:
            plan.settled[number] = sum(entry.cents for entry in settled)
        if foreign:
            plan.held[number] = foreign
        if submission.standing == "submitted" and not account.is_settled_by_hand:
            plan.approvals.append(number)
        elif submission.standing == "approved" and account.reward_due(plan.rewards[number]):
            plan.approved_there.append(number)
        is_clear = number in payable and submission.bonuses is not None and not foreign
        if is_clear and (cents := account.bonus_due(plan.rewards[number])):
            plan.bonuses[number] = cents
    return plan


def carry_out(plan: Plan, tell: Callable[[str], None]) -> None:
    """Raise `ServiceError` if anything was left undone. A later run takes up the rest."""
    plan.comparison.apply()
    if plan.rechecked:
        with ledger.locked(plan.comparison.study) as connection:
            accounts = ledger.accounts(connection, plan.comparison.study.id, plan.rechecked)
            ledger.restate(connection, [entry for account in accounts for entry in account.restored_entries], VOID)
    failures = _approve(plan, tell)
    if clock.now() - plan.read_at > READING_LASTS:
        plan.read_bonuses(list(plan.bonuses))
    _note_bonuses_seen(plan)
    by_listing = defaultdict(list)
    for number in plan.bonuses:
        if number not in failures:
            by_listing[plan.submissions[number].listings[0]].append(number)
    size = plan.comparison.service.bonuses_per_call
    for listing_id, people in by_listing.items():
        for start in range(0, len(people), size):
            _pay_batch(plan, listing_id, people[start : start + size], tell)
    if failures:
        raise ServiceError(
            f"{len(failures):,} could not be approved, and are still owed. {next(iter(failures.values()))}"
        )


def _each(call: Callable[[int], Result], people: Sequence[int], description: str) -> Iterator[Result]:
    pool = ThreadPoolExecutor(CALLS_AT_ONCE)
    try:
        yield from track(pool.map(call, people), description, total=len(people))
    finally:
        pool.shutdown(cancel_futures=True)


def _approve(plan: Plan, tell: Callable[[str], None]) -> dict[int, Declined]:
    def approve(number: int) -> Declined | None:
        try:
            plan.comparison.service.approve(plan.submissions[number].id)
        except Declined as refusal:
            return refusal
        return None

    outcomes = zip(plan.approvals, _each(approve, plan.approvals, "Approving"), strict=True)
    failures = {number: refusal for number, refusal in outcomes if refusal}
    with ledger.locked(plan.comparison.study) as connection:
        approved = {*plan.approvals, *plan.approved_there} - failures.keys()
        accounts = ledger.accounts(connection, plan.comparison.study.id, approved)
        ledger.record(connection, [(a.id, a.reward_due(plan.rewards[a.id])) for a in accounts], REWARD, PAID)
    if count := len(plan.approvals) - len(failures):
        tell(f"Approved {count:,}.")
    return failures


def _note_bonuses_seen(plan: Plan) -> None:
    with ledger.locked(plan.comparison.study) as connection:
        seen = {number: found.bonuses for number, found in plan.submissions.items() if found.bonuses}
        for account in ledger.accounts(connection, plan.comparison.study.id, seen.keys()):
            settled, foreign = account.explain(seen[account.id])
            ledger.restate(connection, settled, PAID)
            ledger.record(connection, [(account.id, cents) for cents in foreign], BONUS, HELD)


def _pay_batch(plan: Plan, listing_id: str, people: list[int], tell: Callable[[str], None]) -> None:
    study, service, money = plan.comparison.study, plan.comparison.service, plan.comparison.study.frozen.money

    def still_due(accounts: list[Account]) -> dict[int, int]:
        """Never more, or to anyone else, than the researcher confirmed."""
        return {a.id: plan.bonuses[a.id] for a in accounts if a.bonus_due(plan.rewards[a.id]) == plan.bonuses[a.id]}

    with read() as connection:
        due = still_due(ledger.accounts(connection, study.id, people))
    if not due:
        return
    total = sum(due.values())
    quote = service.quote(listing_id, {plan.submissions[number].id: cents for number, cents in due.items()})
    if quote.cents != total:
        raise ServiceError(
            f"{plan.comparison.recruiter.title()} quoted {money(round(quote.cents))} for bonuses that come to "
            f"{money(total)}, so they were not paid. Find out why before you pay them in any other way."
        )
    with ledger.locked(study) as connection:
        if still_due(ledger.accounts(connection, study.id, due.keys())) != due:
            tell("Another run is paying some of these bonuses. Run this again for any that are left.")
            return
        batch = ledger.new_batch(connection, study, quote.id)
        ledger.record(connection, due.items(), BONUS, PAYING, batch)

    def conclude(state: str, *even_if: str) -> None:
        with ledger.locked(study) as connection:
            ours = payments.c.batch_id == batch, payments.c.state.in_((*OPEN, *even_if))
            connection.execute(update(payments).where(*ours).values(state=state))

    try:
        service.pay(quote)
    except Declined as refusal:
        conclude(VOID)
        raise ServiceError(f"{refusal} Batch {batch} was not paid, and is owed again.") from refusal
    except ServiceError as failure:
        conclude(UNKNOWN)
        raise ServiceError(
            f"{failure}\nWhether batch {batch} ({money(total)}) was paid is unknown, so it will not be sent again. "
            f"Run `laybench pay {study.name}` in an hour to look for those bonuses."
        ) from failure
    conclude(PAID, VOID)
    tell(f"Batch {batch}: paid {money(total)} in bonuses to {len(due):,}, or {money(quote.total_cents)} with fees.")
