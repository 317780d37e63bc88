"""The researcher's word on money that the ledger cannot settle by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from sqlalchemy import Connection, update

from analysis.errors import InputError
from webapp.participants.records import code
from webapp.pay import ledger
from webapp.pay.ledger import Account, Entry
from webapp.pay.remedies import pay_run
from webapp.pay.restoring import mark_second_sittings, owed_in_backup, owed_since_backup
from webapp.pay.tables import (
    BY_HAND,
    CLEARANCE,
    HELD,
    ISSUED,
    OPEN,
    PAID,
    PAYING,
    RESTORED,
    UNKNOWN,
    UNRELATED,
    VOID,
    WAIVED,
    restores,
)
from webapp.studies.store import Study

SINCE_BACKUP = "since-backup"
NAMED_AT_MOST = 10
MEANINGS = {
    "paid": "It will count as paid.",
    "unpaid": "The next run of pay will pay what these people are owed, so make sure they have not had it.",
    "waived": "Neither this nor any later raise will be paid, unless you resolve it as unpaid.",
}


@dataclass
class Resolution:
    outcome: str  # paid, unpaid or waived
    entries: dict[Entry, int] = field(default_factory=dict)  # each with its participant
    balances: dict[int, int] = field(default_factory=dict)  # of people with no entry in doubt
    suspects: dict[int, int] = field(default_factory=dict)  # the balances of those who may be on a lost sheet
    ends_hold: bool = False  # no sheet was lost in the restore

    def __bool__(self) -> bool:
        return bool(self.entries or self.balances or self.ends_hold)

    @property
    def people(self) -> list[str]:
        return [code(number) for number in sorted({*self.entries.values(), *self.balances})]

    @property
    def cents(self) -> int:
        return sum(entry.cents for entry in self.entries) + sum(self.balances.values())

    @property
    def digest(self) -> str:
        """The same for two resolutions only if they cover the same money in the same way."""
        covered = [sorted(part.items()) for part in (self.entries, self.balances, self.suspects)]
        return sha256(repr([self.outcome, self.ends_hold, covered]).encode()).hexdigest()

    def add_entries(self, account: Account, entries: Sequence[Entry]) -> None:
        self.entries |= dict.fromkeys(entries, account.id)

    def add_balance(self, account: Account) -> None:
        self.balances[account.id] = account.balance
        if account.may_be_on_lost_sheet:
            self.suspects[account.id] = account.balance

    def include(self, other: "Resolution") -> None:
        self.entries |= other.entries
        self.balances |= other.balances
        self.suspects |= other.suspects
        self.ends_hold |= other.ends_hold


def find(connection: Connection, study: Study, targets: Sequence[str], outcome: str) -> Resolution:
    """What resolving would cover. Change nothing.

    A target is `unknown`, `held`, `restored`, `since-backup`, a batch's number, or a participant's code or worker id.
    """
    accounts = ledger.accounts(connection, study.id)
    restore = ledger.last_restore(connection, study.id)
    is_on_hold = restore is not None and restore.may_have_lost_sheets
    found = Resolution(outcome)
    for target in targets:
        part = _group(accounts, target, outcome, is_on_hold=is_on_hold)
        named = [account for account in accounts if target in (account.code, account.worker_id)]
        if part and named:
            raise InputError(f'"{target}" is also the worker id of {named[0].code}. Name participants by their codes.')
        for account in named:
            _add_person(part, account)
        if not part:
            raise InputError(
                f'"{target}" names nothing to resolve as {outcome} in {study.name}. Give unknown, held, the number of '
                f"a batch, or a participant's code or worker id. See {pay_run(study.name)} for what is open."
            )
        found.include(part)
    if outcome != "paid" and any(entry.state == PAYING for entry in found.entries):
        raise InputError("That pay call may still be under way. Wait two minutes, and try again.")
    if outcome == "waived" and found.entries:
        raise InputError("Only money that is plainly owed can be waived. First resolve this as paid or unpaid.")
    return found


def description(study: Study, found: Resolution) -> str:
    sentences = []
    if found.people:
        people = ", ".join(found.people) if len(found.people) <= NAMED_AT_MOST else f"{len(found.people):,} people"
        sentences.append(f"This concerns {study.frozen.money(found.cents)}, for {people}. {MEANINGS[found.outcome]}")
    if found.ends_hold:
        sentences.append("It says that you paid no batch between the backup and the restore, so nobody more is held.")
    return " ".join(sentences)


def resolve(study: Study, targets: Sequence[str], confirmed: Resolution) -> None:
    """Record exactly what was confirmed, or nothing."""
    with ledger.locked(study) as connection:
        if find(connection, study, targets, confirmed.outcome) != confirmed:
            raise InputError("The ledger changed while you were asked, so nothing was resolved. Try again.")
        held = [entry for entry in confirmed.entries if entry.state == HELD]
        ours = [entry for entry in confirmed.entries if entry.state != HELD]
        if confirmed.outcome == "paid":
            ledger.restate(connection, [*held, *ours], PAID)
            ledger.record(connection, confirmed.balances.items(), BY_HAND, PAID)
            restore = ledger.last_restore(connection, study.id)
            if restore:
                mark_second_sittings(connection, list(confirmed.suspects), restore.at)
        elif confirmed.outcome == "unpaid":
            ledger.restate(connection, held, UNRELATED)
            ledger.restate(connection, ours, VOID)
            ledger.record(connection, confirmed.suspects.items(), CLEARANCE, VOID)
        else:
            ledger.record(connection, confirmed.balances.items(), BY_HAND, WAIVED)
        if confirmed.ends_hold:
            ending = update(restores).where(restores.c.study_id == study.id)
            connection.execute(ending.values(may_have_lost_sheets=False))


def _group(accounts: Sequence[Account], target: str, outcome: str, *, is_on_hold: bool) -> Resolution:
    found = Resolution(outcome)
    if target == RESTORED:
        for account in owed_in_backup(accounts):
            found.add_entries(account, account.restored_entries)
        found.ends_hold = is_on_hold and outcome == "unpaid"
    if target == SINCE_BACKUP or found.ends_hold:
        for account in owed_since_backup(accounts):
            found.add_balance(account)
    for account in accounts:
        found.add_entries(account, [entry for entry in account.entries if _is_meant(target, entry)])
    return found


def _is_meant(target: str, entry: Entry) -> bool:
    if target in (UNKNOWN, HELD):
        return entry.state == target
    return entry.batch_id is not None and target == str(entry.batch_id) and entry.state in (*OPEN, ISSUED)


def _add_person(found: Resolution, account: Account) -> None:
    is_unpaid = found.outcome == "unpaid"
    if account.open_entries:
        found.add_entries(account, account.open_entries)
    elif account.restored_entries:
        found.add_entries(account, account.restored_entries)
        if is_unpaid:
            found.suspects[account.id] = account.balance
    elif account.balance > 0 and (account.may_be_on_lost_sheet or not is_unpaid):
        found.add_balance(account)
    elif is_unpaid:
        found.add_entries(account, _last_taken_on_trust(account))
    elif account.is_waived:
        raise InputError(f"The pay of {account.code} is waived. To undo that, first resolve it as unpaid.")


def _last_taken_on_trust(account: Account) -> list[Entry]:
    """The person's last waiver, payment by hand or sheet, which `unpaid` takes back."""
    on_trust = [e for e in account.entries if e.state == ISSUED or (e.part == BY_HAND and e.state != VOID)]
    if not on_trust:
        return []
    last = on_trust[-1]
    if last.batch_id is None:
        return [last]
    return [entry for entry in on_trust if entry.batch_id == last.batch_id]
