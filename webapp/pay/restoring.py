"""A backup knows nothing of what happened after it was taken, so restoring one puts pay and sittings in doubt."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from webapp import clock
from webapp.database.tables import participants
from webapp.participants import records
from webapp.pay import ledger, sheets
from webapp.pay.ledger import Account
from webapp.pay.tables import RESTORED, restores
from webapp.recruiters import RECRUITERS
from webapp.studies.store import choose_study, study_names

REPLAYED = "replayed"  # a reason for exclusion


def hold_after_restore(connection: Connection) -> None:
    """Call this in the transaction that restores."""
    connection.execute(delete(restores))
    for name in study_names(connection):
        study = choose_study(connection, name)
        unmarked = [account for account in ledger.accounts(connection, study.id) if not account.restored_entries]
        sheets.record(connection, sheets.dues(connection, study, unmarked), RESTORED)
        row = {"study_id": study.id, "restored_at": clock.now(), "may_have_lost_sheets": True}
        connection.execute(insert(restores).values(row))
        # They may have gone on since, and seen the answers. The unfinished are in no cell's count, so none changes.
        unfinished = records.real_participants(study.id), participants.c.status == "started"
        marking = update(participants).where(*unfinished, participants.c.exclusion.is_(None))
        connection.execute(marking.values(exclusion=REPLAYED, seated=False))


def owed_in_backup(accounts: Sequence[Account]) -> list[Account]:
    """Any batch of sheets that was issued after the backup included these people."""
    return [account for account in _paid_by_sheet(accounts) if account.restored_entries]


def owed_since_backup(accounts: Sequence[Account]) -> list[Account]:
    """These people may be on such a batch too, if they first finished or had a raise in the stretch that was lost."""
    return [
        account
        for account in _paid_by_sheet(accounts)
        if account.may_be_on_lost_sheet and account.balance > 0 and not account.restored_entries
    ]


def mark_second_sittings(connection: Connection, paid_on_lost_sheet: Sequence[int], restored_at: int) -> None:
    """Someone who entered after the restore, and yet was paid before it, has sat the study twice."""
    entered_since = select(participants.c.id).where(participants.c.started_at >= restored_at)
    for number in set(paid_on_lost_sheet).intersection(connection.scalars(entered_since)):
        person = records.by_id(connection, number)
        records.change(connection, person, exclusion=person.exclusion or REPLAYED)


def _paid_by_sheet(accounts: Sequence[Account]) -> list[Account]:
    """An API shows for itself what was paid."""
    with_api = {name for name, recruiter in RECRUITERS.items() if recruiter.token}
    return [account for account in accounts if account.recruiter not in with_api]
