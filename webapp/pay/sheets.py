"""Pay without an API: issue a batch once, as text to paste or as sheets, and print it again on request."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from analysis.errors import InputError
from webapp import clock
from webapp.database.tables import participants
from webapp.money import to_cents
from webapp.participants.records import real_participants
from webapp.pay import ledger
from webapp.pay.listings import known_listings
from webapp.pay.tables import BONUS, ISSUED, RESTORED, REWARD, VOID, batches, payments
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Payee, Sheet
from webapp.studies.store import Study, choose_study, frozen_study, study_names


class Due(NamedTuple):
    reward_cents: int
    bonus_cents: int


def fixed_reward(connection: Connection, study: Study, recruiter: str) -> int:
    """What an approval pays, which a raise cannot change: the listing's reward, or base pay when workers first came."""
    if rewards := known_listings(connection, study.id, recruiter):
        return min(rewards.values())
    theirs = real_participants(study.id), participants.c.recruiter == recruiter, participants.c.is_paid
    first = connection.scalar(select(func.min(participants.c.launch_id)).where(*theirs))
    return to_cents(frozen_study(connection, first or study.launch_id).spec.pay.base)


def dues(connection: Connection, study: Study, recruiters: Collection[str]) -> dict[int, Due]:
    rewards = {name: fixed_reward(connection, study, name) for name in recruiters}
    found = {}
    for account in ledger.accounts(connection, study.id):
        if account.recruiter in rewards and account.worker_id and account.balance > 0 and not account.restored_entries:
            reward = rewards[account.recruiter]
            if any(due := Due(account.reward_due(reward), account.bonus_due(reward))):
                found[account.id] = due
    return found


def issue(study: Study, recruiters: Collection[str], confirmed: dict[int, Due]) -> int | None:
    """Record a batch of whichever confirmed amounts are still due, and return its number."""
    with ledger.locked(study) as connection:
        due = {n: amounts for n, amounts in dues(connection, study, recruiters).items() if confirmed.get(n) == amounts}
        if not due:
            return None
        batch = ledger.new_batch(connection, study)
        _record(connection, due, ISSUED, batch)
        return batch


def doubt_what_is_owed(connection: Connection) -> None:
    """A backup knows of no payment made after it, so what it shows as owed goes on no sheet until it is resolved."""
    connection.execute(update(payments).where(payments.c.state == RESTORED).values(created_at=clock.now()))
    for name in study_names(connection):
        _record(connection, dues(connection, choose_study(connection, name), RECRUITERS), RESTORED)


def _record(connection: Connection, due: dict[int, Due], state: str, batch: int | None = None) -> None:
    ledger.record(connection, [(n, amounts.reward_cents) for n, amounts in due.items()], REWARD, state, batch)
    ledger.record(connection, [(n, amounts.bonus_cents) for n, amounts in due.items()], BONUS, state, batch)


def sheets_of(connection: Connection, study: Study, batch: int) -> list[Sheet]:
    on_paper = select(batches.c.id).where(batches.c.study_id == study.id, batches.c.reference.is_(None))
    if batch not in (issued := connection.scalars(on_paper.order_by(batches.c.id)).all()):
        known = f"Choose from: {', '.join(map(str, issued))}." if issued else "None has been issued."
        raise InputError(f"{study.name} has no batch {batch} of sheets. {known}")
    payees = defaultdict(list)
    for account in ledger.accounts(connection, study.id):
        if parts := {e.part: e.cents for e in account.entries if e.batch_id == batch and e.state != VOID}:
            if account.worker_id is None:
                raise InputError(f"The worker ids of batch {batch} have been erased, so it cannot be printed.")
            amounts = parts.get(REWARD, 0), parts.get(BONUS, 0)
            payees[account.recruiter].append(Payee(account.code, account.worker_id, account.submission_id, *amounts))
    if not payees:
        raise InputError(f"Batch {batch} was resolved as unpaid. Run `laybench pay {study.name}` for a new one.")
    return [sheet for name, people in payees.items() for sheet in RECRUITERS[name].sheets(study, people)]
