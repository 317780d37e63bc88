"""Withdrawal deletes what a person gave, and keeps their status and any money owed."""

from sqlalchemy import Connection, delete, select

from webapp.database.tables import metadata, studies
from webapp.jobs.store import forget
from webapp.participants.records import Participant, change


def withdraw(connection: Connection, participant: Participant) -> Participant:
    """The caller has locked the participant. Every table marked `responses` loses their rows."""
    for table in metadata.tables.values():
        if table.info.get("responses"):
            connection.execute(delete(table).where(table.c.participant_id == participant.id))
    study = connection.execute(select(studies.c.name).where(studies.c.id == participant.study_id)).scalar_one()
    forget(connection, study, only_answers=True)
    cleared = {"answered": 0, "scored": 0, "correct": 0, "points": 0, "flags": "", "notes": None}
    return change(connection, participant, status="withdrawn", exclusion=_kept(participant), **cleared)


def _kept(participant: Participant) -> str | None:
    """An exclusion that was worked out from the answers goes with them."""
    reason = participant.exclusion
    return None if reason is None or reason.startswith(("failed_", "flagged_")) else reason
