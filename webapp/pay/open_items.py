"""The money that waits for the researcher's word."""

from functools import partial

from sqlalchemy import Connection

from webapp.pay import ledger
from webapp.pay.remedies import remedy, resolving_as
from webapp.pay.resolving import SINCE_BACKUP
from webapp.pay.restoring import owed_in_backup, owed_since_backup
from webapp.pay.tables import HELD, PAYING, UNKNOWN
from webapp.studies.store import Study


def open_items(connection: Connection, study: Study) -> dict[str, list[str]]:
    """A line for each person, under a heading that says what to do. A heading may have no lines."""
    accounts = ledger.accounts(connection, study.id)
    money = study.frozen.money
    resolve = partial(resolving_as, study.name)
    or_as = remedy(command="--as", page="as")
    in_doubt: dict[str, list[str]] = {PAYING: [], UNKNOWN: [], HELD: []}
    for account in accounts:
        for entry in account.open_entries:
            about = f"batch {entry.batch_id}" if entry.batch_id else f"we owe {money(max(0, account.balance))}"
            in_doubt[entry.state].append(f"{account.code}  {account.worker_id}  {money(entry.cents)}; {about}")
    restored = [
        f"{account.code}  {account.worker_id}  {money(sum(entry.cents for entry in account.restored_entries))}"
        for account in owed_in_backup(accounts)
    ]
    since = [f"{a.code}  {a.worker_id}  {money(a.balance)}" for a in owed_since_backup(accounts) if a.worker_id]
    nameless = [f"{a.code}  {money(a.balance)}" for a in accounts if a.worker_id is None and a.balance > 0]
    since_heading = (
        "Earned since the restored backup, and perhaps paid on a sheet that it does not know.\n"
        f"If you paid no batch between the backup and the restore: {resolve('restored', 'unpaid')}\n"
        f"Otherwise, for each who is on such a batch: {resolve('CODE', 'paid')}\n"
        f"and then for the rest: {resolve(SINCE_BACKUP, 'unpaid')}"
    )
    return {
        f"Owed in the restored backup. If paid since: {resolve('restored', 'paid')}. If not: {or_as} unpaid": restored,
        since_heading: since,
        "Being paid by another run, or by one that has just crashed": in_doubt[PAYING],
        f"Unknown. If they never show at the recruiter: {resolve('unknown', 'unpaid')}": in_doubt[UNKNOWN],
        f"Held. If these bonuses were ours: {resolve('held', 'paid')}. If not: {or_as} unpaid": in_doubt[HELD],
        f"Owed, but their ids are erased: {resolve('CODE', 'paid')}, or {or_as} waived": nameless,
    }
