"""Work out what one run will approve and pay through a recruiter's API. Planning changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from math import ceil
from statistics import median
from typing import NamedTuple, TypeVar

from analysis.progress import track
from webapp import clock
from webapp.database import read
from webapp.pay import ledger
from webapp.pay.comparison import Comparison
from webapp.pay.ledger import Account
from webapp.pay.places import ENOUGH_FINISHERS
from webapp.recruiters.base import decimal_amount
from webapp.recruiters.service import PAYABLE, Funds, ServiceError, Submission

CALLS_AT_ONCE = 4
BONUSES_SHOW_WITHIN = 60 * clock.MINUTE

Result = TypeVar("Result")


class Underpayment(NamedTuple):
    """The reward is too low for the time that people took, so the recruiter will demand an adjustment."""

    median_minutes: float
    reward_cents: int
    least_cents: int


@dataclass
class ApiPlan:
    """What one run will do. People are given by their participant's id."""

    comparison: Comparison
    underpayment: Underpayment | None
    funds: Funds | None = None
    submissions: dict[int, Submission] = field(default_factory=dict)
    rewards: dict[int, int] = field(default_factory=dict)  # what approving each submission pays
    approvals: list[int] = field(default_factory=list)
    approved_there: list[int] = field(default_factory=list)  # approved or adjusted, and not yet so in the ledger
    bonuses: dict[int, int] = field(default_factory=dict)
    settled: dict[int, int] = field(default_factory=dict)
    held: dict[int, list[int]] = field(default_factory=dict)
    never_appeared: list[str] = field(default_factory=list)  # a line for each bonus on a sheet that does not show
    waiting: list[int] = field(default_factory=list)  # restored so lately that a bonus to them may not show yet
    rechecked: list[int] = field(default_factory=list)  # restored, and now checked against the recruiter
    read_at: int = 0

    @property
    def has_work(self) -> bool:
        news = self.comparison.new_listings or self.comparison.outdated() or self.rechecked
        return bool(self.approvals or self.approved_there or self.bonuses or self.settled or self.held or news)

    def bonus_due(self, account: Account) -> int:
        """A bonus does not stand in for an adjustment, so the part of a raise that one will pay is kept back."""
        reward = self.rewards[account.id]
        if self.underpayment:
            reward = max(reward, self.underpayment.least_cents)
        return account.bonus_due(reward)

    def read_bonuses(self, people: Sequence[int]) -> None:
        def read_one(number: int) -> Submission:
            found = self.comparison.service.submission(self.submissions[number].id)
            if found is None or found.bonuses is None:
                raise ServiceError(f"The bonuses of submission {self.submissions[number].id} cannot be read. Retry.")
            return found

        self.read_at = clock.now()
        self.submissions |= zip(people, call_for_each(read_one, people, "Reading earlier bonuses"), strict=True)

    def steps(self) -> list[str]:
        """What will be done, for the researcher to confirm."""
        money = self.comparison.study.frozen.money
        rewards = sum(self.rewards[number] for number in self.approvals)
        bonuses = sum(self.bonuses.values())
        fees = ceil((rewards + bonuses) * self.comparison.fee)
        outdated = self.comparison.outdated()
        steps = {
            f"approve {len(self.approvals):,}, which pays {money(rewards)}": self.approvals,
            f"pay {money(bonuses)} in bonuses to {len(self.bonuses):,}": bonuses,
            f"pay about {money(fees)} in fees": fees,
            f"record the reward that {len(self.approved_there):,} have had there already": self.approved_there,
            f"record {money(sum(self.settled.values()))} as paid, now that those bonuses show": self.settled,
            f"hold {len(self.held):,}, who have a bonus there that the ledger does not explain": self.held,
            f"check {len(self.rechecked):,} again, who were owed money in the restored backup": self.rechecked,
            f"update the seats and exclusions of {len(outdated):,}": outdated,
        }
        return [step for step, applies in steps.items() if applies]

    def warnings(self) -> list[str]:
        title = self.comparison.title
        money = self.comparison.study.frozen.money
        warnings = []
        if self.waiting:
            warnings.append(
                f"{len(self.waiting):,} must wait until an hour after the restore, when any earlier bonus will show."
            )
        if self.underpayment:
            minutes, reward, least = self.underpayment
            warnings.append(
                f"Warning: at the median time of {minutes:g} minutes, the reward of {money(reward)} is under {title}'s "
                f"minimum. Make an adjustment on {title}'s own pages, to at least {decimal_amount(least)}. That tops "
                "everyone up, so no raise up to that amount is paid as a bonus."
            )
        cost = ceil(sum(self.bonuses.values()) * (1 + self.comparison.fee))
        if self.funds and self.funds.cents < cost:
            warnings.append(
                f"Warning: these bonuses cost {money(cost)} with fees, and the account has {money(self.funds.cents)}. "
                f"Add funds on {title}. A batch that it refuses stays owed."
            )
        return warnings


def make_api_plan(comparison: Comparison) -> ApiPlan:
    plan = ApiPlan(comparison, _underpayment(comparison))
    for person in comparison.people:
        submission = comparison.submission_of(person)
        if submission:
            plan.submissions[person.participant.id] = submission
            plan.rewards[person.participant.id] = comparison.listing_of(submission).reward_cents
    plan.read_bonuses([account.id for account in _accounts(plan) if _needs_reading(plan, account)])
    for account in _accounts(plan):  # read again, so that another payer's bonus is not taken for a stranger's
        _plan_for(plan, account)
    if plan.bonuses and comparison.newest_listing:
        plan.funds = comparison.service.funds(comparison.newest_listing)
    return plan


def call_for_each(call: Callable[[int], Result], people: Sequence[int], description: str) -> Iterator[Result]:
    pool = ThreadPoolExecutor(CALLS_AT_ONCE)
    try:
        yield from track(pool.map(call, people), description, total=len(people))
    finally:
        pool.shutdown(cancel_futures=True)


def _accounts(plan: ApiPlan) -> list[Account]:
    with read() as connection:
        return ledger.accounts(connection, plan.comparison.study.id, plan.submissions.keys())


def _needs_reading(plan: ApiPlan, account: Account) -> bool:
    if account.open_entries or account.issued_bonuses:
        return True
    return plan.submissions[account.id].standing in PAYABLE and plan.bonus_due(account) > 0


def _plan_for(plan: ApiPlan, account: Account) -> None:
    number = account.id
    submission = plan.submissions[number]
    is_payable = submission.standing in PAYABLE
    is_just_restored = account.restore is not None and clock.now() - account.restore.at < BONUSES_SHOW_WITHIN
    if is_payable and is_just_restored and account.balance > 0:
        plan.waiting.append(number)
        return
    if is_payable and account.restored_entries:
        plan.rechecked.append(number)

    if submission.standing == "submitted" and not account.is_settled_by_hand:
        plan.approvals.append(number)
    elif submission.standing == "approved" and account.reward_due(plan.rewards[number]):
        plan.approved_there.append(number)

    if submission.bonuses is None:
        return
    settled, foreign = account.explain(submission.bonuses)
    if settled:
        plan.settled[number] = sum(entry.cents for entry in settled)
    if foreign:
        plan.held[number] = foreign
    elif is_payable and plan.bonus_due(account):
        plan.bonuses[number] = plan.bonus_due(account)
    for entry in account.issued_bonuses:
        if entry not in settled:
            amount = plan.comparison.study.frozen.money(entry.cents)
            plan.never_appeared.append(f"{account.code}  {account.worker_id}  {amount}; batch {entry.batch_id}")


def _underpayment(comparison: Comparison) -> Underpayment | None:
    people = [person.participant for person in comparison.people if comparison.submission_of(person)]
    times = [who.finished_at - who.started_at for who in people if who.finished_at]
    if len(times) < ENOUGH_FINISHERS:
        return None
    minutes = round(median(times) / clock.MINUTE, 1)
    reward = min(listing.reward_cents for listing in comparison.listings.values())
    least = comparison.service.least_reward(comparison.study, minutes)
    return Underpayment(minutes, reward, least) if reward < least else None
