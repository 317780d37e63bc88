"""Pay without an API: issue a batch once, as text to paste or as sheets, and print it again on request."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from analysis.errors import InputError
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import real_participants
from webapp.pay import ledger
from webapp.pay.ledger import Account
from webapp.pay.remedies import pay_run
from webapp.pay.tables import BONUS, ISSUED, REWARD, VOID, batches, payments
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Payee, Sheet
from webapp.recruiters.listings import known_listings
from webapp.studies.store import Study, frozen_study


class Due(NamedTuple):
    reward_cents: int
    bonus_cents: int


class IssuedBatch(NamedTuple):
    number: int
    issued_at: int
    people: int
    cents: int


def fixed_reward(connection: Connection, study: Study, recruiter: str) -> int:
    """What an approval pays, which a raise cannot change: the listing's reward, or base pay when workers first came."""
    rewards = known_listings(connection, study.id, recruiter)
    if rewards:
        return min(rewards.values())
    theirs = real_participants(study.id), participants.c.recruiter == recruiter, participants.c.is_paid
    first = connection.scalar(select(func.min(participants.c.launch_id)).where(*theirs))
    return to_cents(frozen_study(connection, first or study.launch_id).spec.pay.base)


def dues(connection: Connection, study: Study, accounts: Collection[Account]) -> dict[int, Due]:
    recruiters = {account.recruiter for account in accounts}
    rewards = {name: fixed_reward(connection, study, name) for name in recruiters}
    found = {}
    for account in accounts:
        reward = rewards[account.recruiter]
        due = Due(account.reward_due(reward), account.bonus_due(reward))
        if account.worker_id and account.balance > 0 and any(due):
            found[account.id] = due
    return found


def to_issue(connection: Connection, study: Study, recruiters: Collection[str]) -> dict[int, Due]:
    """What the next batch would hold. Nobody is on it whom a sheet that was lost in a restore may have paid."""
    accounts = [
        account
        for account in ledger.accounts(connection, study.id)
        if account.recruiter in recruiters and not account.restored_entries and not account.may_be_on_lost_sheet
    ]
    return dues(connection, study, accounts)


def issue(study: Study, recruiters: Collection[str], confirmed: dict[int, Due]) -> int | None:
    """Record a batch of whichever confirmed amounts are still due, and return its number."""
    with ledger.locked(study) as connection:
        due_now = to_issue(connection, study, recruiters)
        due = {number: amounts for number, amounts in due_now.items() if confirmed.get(number) == amounts}
        if not due:
            return None
        batch = ledger.new_batch(connection, study)
        record(connection, due, ISSUED, batch)
        return batch


def record(connection: Connection, due: dict[int, Due], state: str, batch: int | None = None) -> None:
    ledger.record(connection, [(n, amounts.reward_cents) for n, amounts in due.items()], REWARD, state, batch)
    ledger.record(connection, [(n, amounts.bonus_cents) for n, amounts in due.items()], BONUS, state, batch)


def issued_batches(connection: Connection, study: Study) -> list[IssuedBatch]:
    """The batches of sheets that still stand, newest first."""
    query = (
        select(batches.c.id, batches.c.created_at)
        .add_columns(func.count(payments.c.participant_id.distinct()), func.sum(payments.c.cents))
        .join_from(batches, payments)
        .where(batches.c.study_id == study.id, batches.c.reference.is_(None), payments.c.state != VOID)
        .group_by(batches.c.id, batches.c.created_at)
        .order_by(batches.c.id.desc())
    )
    return [IssuedBatch._make(row) for row in connection.execute(query)]


def sheets_of(connection: Connection, study: Study, batch: int) -> list[Sheet]:
    on_paper = select(batches.c.id).where(batches.c.study_id == study.id, batches.c.reference.is_(None))
    issued = connection.scalars(on_paper.order_by(batches.c.id)).all()
    if batch not in issued:
        known = f"Choose from: {', '.join(map(str, issued))}." if issued else "None has been issued."
        raise InputError(f"{study.name} has no batch {batch} of sheets. {known}")
    payees = defaultdict(list)
    for account in ledger.accounts(connection, study.id):
        parts = {e.part: e.cents for e in account.entries if e.batch_id == batch and e.state != VOID}
        if not parts:
            continue
        if account.worker_id is None:
            raise InputError(f"The worker ids of batch {batch} have been erased, so it cannot be printed.")
        payee = Payee(account.code, account.worker_id, account.submission_id, parts.get(REWARD, 0), parts.get(BONUS, 0))
        payees[account.recruiter].append(payee)
    if not payees:
        raise InputError(f"Batch {batch} was resolved as unpaid. Use {pay_run(study.name)} for a new one.")
    return [sheet for name, people in payees.items() for sheet in RECRUITERS[name].sheets(study, people)]
