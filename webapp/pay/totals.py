"""What a study owes and has paid, summed by the database."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from sqlalchemy import ColumnElement, Connection, and_, case, exists, func, select

from webapp import clock
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import real_participants
from webapp.pay.tables import CREDITED, HELD, ISSUED, PAID, PAYING, UNKNOWN, WAIVED, payments, strangers
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study

PAYING_LASTS = 2 * clock.MINUTE  # longer than any pay call, so a payer who has not reported by then has crashed

IS_STRANGER = exists().where(strangers.c.participant_id == participants.c.id).correlate(participants)
EARNED = case(
    (IS_STRANGER, 0), else_=func.coalesce(participants.c.base_cents, 0) + func.coalesce(participants.c.bonus_cents, 0)
)
_theirs = payments.c.participant_id == participants.c.id
_credited = select(func.coalesce(func.sum(payments.c.cents), 0).label("cents")).where(payments.c.state.in_(CREDITED))
BALANCE = EARNED - _credited.where(_theirs).correlate(participants).scalar_subquery()


@dataclass(frozen=True)
class Totals:
    """Cents. `paid` includes sheets that were issued, and `fees` is an estimate on all four sums."""

    owed: int
    paying: int
    unknown: int
    paid: int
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


def totals(connection: Connection, study: Study) -> Totals:
    real, recruiter = real_participants(study.id), participants.c.recruiter
    # For everyone at once, a join is five times as fast as BALANCE on PostgreSQL.
    credited = _credited.add_columns(payments.c.participant_id).group_by(payments.c.participant_id).subquery()
    balance = EARNED - func.coalesce(credited.c.cents, 0)
    everyone = participants.outerjoin(credited, credited.c.participant_id == participants.c.id)
    owed = select(recruiter, func.sum(balance)).select_from(everyone).where(real, balance > 0).group_by(recruiter)
    rows = select(recruiter, state_now().label("state"), payments.c.cents).join_from(participants, payments)
    entries = rows.where(real).subquery()
    keys = entries.c.recruiter, entries.c.state
    sums = [(name, "owed", cents) for name, cents in connection.execute(owed)]
    sums += map(tuple, connection.execute(select(*keys, func.sum(entries.c.cents)).group_by(*keys)))
    by_state: Counter[str] = Counter()
    by_recruiter: Counter[str] = Counter()
    for name, state, cents in sums:
        if state in ("owed", PAYING, UNKNOWN, PAID, ISSUED):
            by_state[state] += int(cents)
            by_recruiter[name] += int(cents)
    budget = study.frozen.spec.pay.budget
    return Totals(
        owed=by_state["owed"],
        paying=by_state[PAYING],
        unknown=by_state[UNKNOWN],
        paid=by_state[PAID] + by_state[ISSUED],
        fees=sum(ceil(cents * RECRUITERS[name].fee(study)) for name, cents in by_recruiter.items()),
        budget=None if budget is None else to_cents(budget),
    )


def payment_state() -> ColumnElement[str | None]:
    """A column to select beside `participants`: unknown, held, paying, owed, issued, paid, waived or null."""

    def when_any(*states: str) -> list[tuple[ColumnElement[bool], str]]:
        return [(exists().where(_theirs, state_now() == state).correlate(participants), state) for state in states]

    return case(*when_any(UNKNOWN, HELD, PAYING), (BALANCE > 0, "owed"), *when_any(ISSUED, PAID, WAIVED), else_=None)
