"""What a study owes and has paid, summed by the database."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from sqlalchemy import ColumnElement, Connection, and_, case, exists, func, select

from webapp import clock
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import real_participants
from webapp.pay.tables import CREDITED, HELD, ISSUED, PAID, PAYING, REWARD, UNKNOWN, WAIVED, payments
from webapp.recruiters import RECRUITERS
from webapp.recruiters.listings import quoted_fees
from webapp.recruiters.tables import strangers
from webapp.studies.store import Study

PAYING_LASTS = 2 * clock.MINUTE  # longer than any pay call, so a payer who has not reported by then has crashed

IS_STRANGER = exists().where(strangers.c.participant_id == participants.c.id).correlate(participants)
EARNED = case(
    (IS_STRANGER, 0), else_=func.coalesce(participants.c.base_cents, 0) + func.coalesce(participants.c.bonus_cents, 0)
)
_THEIRS = payments.c.participant_id == participants.c.id
_CREDITS = select(
    func.sum(payments.c.cents).label("cents"),
    func.sum(payments.c.cents).filter(payments.c.part == REWARD).label("rewards"),
    func.count().filter(payments.c.state == WAIVED).label("waivers"),
).where(payments.c.state.in_(CREDITED))


@dataclass(frozen=True)
class Totals:
    """Cents. `paid` includes sheets that were issued, and `fees` is an estimate on all four sums."""

    owed: int
    paying: int
    unknown: int
    paid: int
    issued: int
    fees: int
    budget: int | None

    @property
    def unsettled(self) -> int:
        return self.owed + self.paying + self.unknown

    @property
    def spent(self) -> int:
        return self.unsettled + self.paid + self.fees

    @property
    def left(self) -> int | None:
        return None if self.budget is None else self.budget - self.spent


def state_now() -> ColumnElement[str]:
    """A payment's state, where a pay call that was never heard of again counts as unknown."""
    lost = and_(payments.c.state == PAYING, payments.c.created_at < clock.now() - PAYING_LASTS)
    return case((lost, UNKNOWN), else_=payments.c.state)


def fees(connection: Connection, study: Study) -> dict[str, Decimal]:
    """Each recruiter's fee as a share of pay: its own quote, or else the study file's figure."""
    assumed = {name: recruiter.fee(study) for name, recruiter in RECRUITERS.items()}
    return assumed | quoted_fees(connection, study.id)


def totals(connection: Connection, study: Study) -> Totals:
    by_state: Counter[str] = Counter()
    by_recruiter: Counter[str] = Counter()
    for recruiter, cents in _owed(connection, study):
        by_state["owed"] += cents
        by_recruiter[recruiter] += cents
    for recruiter, state, cents in _entered(connection, study):
        if state in (PAYING, UNKNOWN, PAID, ISSUED):
            by_state[state] += cents
            by_recruiter[recruiter] += cents
    shares = fees(connection, study)
    budget = study.frozen.spec.pay.budget
    return Totals(
        owed=by_state["owed"],
        paying=by_state[PAYING],
        unknown=by_state[UNKNOWN],
        paid=by_state[PAID] + by_state[ISSUED],
        issued=by_state[ISSUED],
        fees=sum(ceil(cents * shares[recruiter]) for recruiter, cents in by_recruiter.items()),
        budget=None if budget is None else to_cents(budget),
    )


def payment_state() -> ColumnElement[str | None]:
    """A column to select beside `participants`: unknown, held, paying, owed, waived, issued, paid or null."""

    def when_any(*states: str) -> list[tuple[ColumnElement[bool], str]]:
        return [(exists().where(_THEIRS, state_now() == state).correlate(participants), state) for state in states]

    balance = _CREDITS.with_only_columns(_balance(*_CREDITS.selected_columns)).select_from(payments)
    is_owed = balance.where(_THEIRS).correlate(participants).scalar_subquery() > 0
    return case(*when_any(UNKNOWN, HELD, PAYING), (is_owed, "owed"), *when_any(WAIVED, ISSUED, PAID), else_=None)


def _balance(credited: ColumnElement[int], rewards: ColumnElement[int], waivers: ColumnElement[int]) -> ColumnElement:
    """The rule of `Account.balance`."""
    above_base = case((rewards > participants.c.base_cents, rewards - participants.c.base_cents), else_=0)
    return case((waivers > 0, 0), else_=EARNED + above_base - func.coalesce(credited, 0))


def _owed(connection: Connection, study: Study) -> list[tuple[str, int]]:
    # For everyone at once, a join is five times as fast as a subquery on PostgreSQL.
    credits = _CREDITS.add_columns(payments.c.participant_id).group_by(payments.c.participant_id).subquery()
    balance = _balance(credits.c.cents, credits.c.rewards, credits.c.waivers)
    query = (
        select(participants.c.recruiter, func.sum(balance))
        .outerjoin_from(participants, credits, credits.c.participant_id == participants.c.id)
        .where(real_participants(study.id), balance > 0)
        .group_by(participants.c.recruiter)
    )
    return [(recruiter, int(cents)) for recruiter, cents in connection.execute(query)]


def _entered(connection: Connection, study: Study) -> list[tuple[str, str, int]]:
    entries = (
        select(participants.c.recruiter, state_now().label("state"), payments.c.cents)
        .join_from(participants, payments)
        .where(real_participants(study.id))
        .subquery()
    )
    query = select(entries.c.recruiter, entries.c.state, func.sum(entries.c.cents))
    rows = connection.execute(query.group_by(entries.c.recruiter, entries.c.state))
    return [(recruiter, state, int(cents)) for recruiter, state, cents in rows]
