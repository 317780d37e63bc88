"""The researcher's word on money that the ledger cannot settle by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from analysis.errors import InputError
from webapp.participants.records import code
from webapp.pay import ledger
from webapp.pay.ledger import Account, Entry
from webapp.pay.tables import BY_HAND, HELD, ISSUED, OPEN, PAID, PAYING, RESTORED, UNKNOWN, UNRELATED, VOID, WAIVED
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study


@dataclass
class Resolution:
    entries: dict[Entry, int] = field(default_factory=dict)  # each with its participant
    balances: dict[int, int] = field(default_factory=dict)  # of people with nothing in doubt

    @property
    def people(self) -> list[str]:
        return [code(number) for number in sorted({*self.entries.values(), *self.balances})]

    @property
    def cents(self) -> int:
        return sum(entry.cents for entry in self.entries) + sum(self.balances.values())


def find(connection: Connection, study: Study, targets: Sequence[str], outcome: str) -> Resolution:
    """A target is `unknown`, `held`, `restored`, a batch's number, or a participant's code or worker id."""
    accounts, found = ledger.accounts(connection, study.id), Resolution()
    for target in targets:
        entries = {e: a.id for a in accounts for e in a.entries if _is_meant(target, e)}
        if target == RESTORED:
            entries = {e: a.id for a in restored_on_sheets(accounts) for e in a.restored_entries}
        named = [a for a in accounts if target in (a.code, a.worker_id)]
        if entries and named:
            raise InputError(f'"{target}" is also the worker id of {named[0].code}. Name participants by their codes.')
        balances = {}
        for account in named:
            entries |= dict.fromkeys(_in_doubt(account, outcome), account.id)
            if not (account.open_entries or account.restored_entries) and account.balance > 0 and outcome != "unpaid":
                balances[account.id] = account.balance
        if not (entries or balances):
            raise InputError(
                f'"{target}" names nothing to resolve as {outcome} in {study.name}. Give unknown, held, the number of '
                f"a batch, or a participant's code or worker id. `laybench pay {study.name}` lists what is open."
            )
        found.entries |= entries
        found.balances |= balances
    if outcome != "paid" and any(entry.state == PAYING for entry in found.entries):
        raise InputError("That pay call may still be under way. Wait two minutes, and run this again.")
    if outcome == "waived" and found.entries:
        raise InputError("Only money that is plainly owed can be waived. First resolve this as paid or unpaid.")
    return found


def restored_on_sheets(accounts: Sequence[Account]) -> list[Account]:
    """Those whose restored money only the researcher can settle. An API shows for itself what was paid."""
    return [account for account in accounts if account.restored_entries and not RECRUITERS[account.recruiter].token]


def resolve(study: Study, targets: Sequence[str], outcome: str, confirmed: Resolution) -> None:
    with ledger.locked(study) as connection:
        if find(connection, study, targets, outcome) != confirmed:
            raise InputError("The ledger changed while you were asked, so nothing was resolved. Run this again.")
        held = [entry for entry in confirmed.entries if entry.state == HELD]
        ours = [entry for entry in confirmed.entries if entry.state != HELD]
        ledger.restate(connection, held, PAID if outcome == "paid" else UNRELATED)
        ledger.restate(connection, ours, PAID if outcome == "paid" else VOID)
        ledger.record(connection, confirmed.balances.items(), BY_HAND, PAID if outcome == "paid" else WAIVED)


def _is_meant(target: str, entry: Entry) -> bool:
    if target in (UNKNOWN, HELD):
        return entry.state == target
    return target == str(entry.batch_id) != "None" and entry.state in (*OPEN, ISSUED)


def _in_doubt(account: Account, outcome: str) -> list[Entry]:
    """With nothing else open, `unpaid` is about the last sheet that the person was on."""
    issued = [entry for entry in account.entries if entry.state == ISSUED and outcome == "unpaid"]
    last_sheet = [entry for entry in issued if entry.batch_id == issued[-1].batch_id]
    return account.open_entries or account.restored_entries or last_sheet
