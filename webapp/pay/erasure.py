"""Erase a worker's answers, or a study's link to its workers. The ledger's amounts stay."""

import secrets

from sqlalchemy import ColumnElement, Connection, func, select, true, update

from analysis.errors import InputError
from webapp import clock
from webapp.database import write
from webapp.database.tables import participants, studies, workers
from webapp.jobs.store import forget
from webapp.participants import records
from webapp.participants.entry import worker_key
from webapp.participants.withdrawal import withdraw
from webapp.pay import ledger
from webapp.pay.comparison import RETURNED
from webapp.pay.remedies import pay_run, remedy
from webapp.pay.totals import totals
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study, study_by_id

HOURS_TO_COME_BACK = 24


def find_worker(connection: Connection, worker_id: str, study: Study | None) -> dict[int, str]:
    """Each participant who is this worker, with their study's name. The hash finds them if ids are erased."""
    query = select(workers.c.participant_id, studies.c.name).join(studies).order_by(workers.c.participant_id)
    if study:
        query = query.where(studies.c.id == study.id)
    typed = worker_id.strip()
    spellings = {typed, typed.lower(), typed.upper()}
    keys = [worker_key(connection, recruiter, spelling) for recruiter in RECRUITERS for spelling in spellings]
    rows = connection.execute(query.where(workers.c.worker_key.in_(keys))).all()
    if not rows:
        raise InputError(f'No worker "{worker_id}" took part in {study.name if study else "any study"}. Check the id.')
    return {row.participant_id: row.name for row in rows}


def erase_answers(participant_ids: list[int]) -> None:
    with write() as connection:
        for number in participant_ids:
            withdraw(connection, records.by_id(connection, number))


def count_erasable(connection: Connection, study: Study) -> int:
    """How many worker ids a study holds. Refuse while any may still be needed for pay."""
    money = totals(connection, study)
    if money.unsettled:
        raise InputError(
            f"{study.name} has {study.frozen.money(money.unsettled)} that is owed, being paid or of unknown outcome, "
            f"and nobody can be paid without their id. Settle it with {pay_run(study.name)} first."
        )
    _refuse_to_strand(connection, study)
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
        forget(connection, study.name, only_answers=False)
    return count


def _refuse_to_strand(connection: Connection, study: Study) -> None:
    """Someone who has paused may come back, and could not be paid without their id."""
    has_not_returned = participants.c.exclusion.is_distinct_from(RETURNED)
    last_seen = connection.scalars(select(participants.c.last_seen_at).where(*_unfinished(study), has_not_returned))
    hours_silent = [(clock.now() - moment) / (60 * clock.MINUTE) for moment in last_seen]
    if hours_silent and study_by_id(connection, study.id).state != "closed":
        close = remedy(command=f"run: laybench close {study.name}", page="close it, on its overview.")
        raise InputError(
            f"{study.name} is not closed, and {len(hours_silent):,} who are unfinished may still be working on it. "
            f"They could not be paid without their ids. First {close}"
        )
    recent = [hours for hours in hours_silent if hours < HOURS_TO_COME_BACK]
    if recent:
        raise InputError(
            f"{len(recent):,} may still be working on {study.name}, and could not be paid without their ids. "
            f"Try again when they have finished, or have been silent for {HOURS_TO_COME_BACK} hours."
        )


def _unfinished(study: Study) -> tuple[ColumnElement[bool], ...]:
    return records.real_participants(study.id), participants.c.is_paid == true(), participants.c.status == "started"
