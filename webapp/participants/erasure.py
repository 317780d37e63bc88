"""Erase a worker's answers, or a study's link to its workers. The ledger's amounts stay."""

import secrets

from sqlalchemy import ColumnElement, Connection, func, select, true, update

from analysis.errors import InputError
from webapp import clock
from webapp.database import write
from webapp.database.tables import participants, studies, workers
from webapp.participants import records
from webapp.participants.entry import worker_key
from webapp.participants.seats import SILENCE_FREES_SEAT
from webapp.participants.withdrawal import withdraw
from webapp.pay import ledger
from webapp.pay.totals import totals
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study


def find_worker(connection: Connection, worker_id: str, study: Study | None) -> dict[int, str]:
    """Each participant who is this worker, with their study's name. The hash finds them if ids are erased."""
    query = select(workers.c.participant_id, studies.c.name).join(studies).order_by(workers.c.participant_id)
    query = query.where(studies.c.id == study.id) if study else query
    for spelling in (worker_id.strip(), worker_id.strip().lower(), worker_id.strip().upper()):
        keys = [worker_key(connection, recruiter, spelling) for recruiter in RECRUITERS]
        if rows := connection.execute(query.where(workers.c.worker_key.in_(keys))).all():
            return {row.participant_id: row.name for row in rows}
    raise InputError(f'No worker "{worker_id}" took part in {study.name if study else "any study"}. Check the id.')


def erase_answers(participant_ids: list[int]) -> None:
    with write() as connection:
        for number in participant_ids:
            withdraw(connection, records.by_id(connection, number))


def count_erasable(connection: Connection, study: Study) -> int:
    """How many worker ids a study holds. Refuse while any may still be needed for pay."""
    if (money := totals(connection, study)).unsettled:
        raise InputError(
            f"{study.name} has {study.frozen.money(money.unsettled)} that is owed, being paid or of unknown outcome, "
            f"and nobody can be paid without their id. Settle it with `laybench pay {study.name}` first."
        )
    is_recent = participants.c.last_seen_at >= clock.now() - SILENCE_FREES_SEAT
    if at_work := connection.scalar(select(func.count()).where(*_unfinished(study), is_recent)):
        raise InputError(
            f"{at_work:,} may still be working on {study.name}, and could not be paid without their ids. "
            f"Run `laybench close {study.name}`, and try again when they have finished or been silent for 10 minutes."
        )
    named = workers.c.study_id == study.id, workers.c.worker_id.is_not(None)
    return connection.scalar(select(func.count()).where(*named)) or 0


def erase_identifiers(study: Study) -> int:
    with ledger.locked(study) as connection:
        # Lock the unfinished first, so that none finishes between the check and the erasure.
        unfinished = connection.scalars(select(participants.c.id).where(*_unfinished(study))).all()
        dropped_out = [records.by_id(connection, number) for number in unfinished]
        count = count_erasable(connection, study)
        for person in dropped_out:  # they could not be paid for going on, so their address stops working
            records.change(connection, person, token=secrets.token_urlsafe(records.TOKEN_BYTES), seated=False)
        blank = {"worker_id": None, "submission_id": None, "details": "{}"}
        connection.execute(update(workers).where(workers.c.study_id == study.id).values(**blank))
    return count


def _unfinished(study: Study) -> tuple[ColumnElement[bool], ...]:
    return records.real_participants(study.id), participants.c.is_paid == true(), participants.c.status == "started"
