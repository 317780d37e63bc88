"""The researcher's own exclusions. Each has a recorded reason, frees a seat, and changes nobody's pay."""

from sqlalchemy import Connection, delete, insert, select

from analysis.errors import InputError
from webapp import clock
from webapp.database import write
from webapp.database.tables import exclusions, participants
from webapp.participants import records

BY_RESEARCHER = "by_researcher"
MAX_REASON = 500


def exclude(participant_id: int, reason: str) -> None:
    """Only a valid finisher can be excluded, so that taking it back can never hide another exclusion."""
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= MAX_REASON:
        raise InputError(f"Give the reason for the exclusion, in at most {MAX_REASON} characters.")
    with write() as connection:
        person = records.by_id(connection, participant_id)
        if recorded_reasons(connection, person.study_id).get(person.id) == reason:
            return
        if not person.is_valid:
            raise InputError(f"{records.code(person.id)} is unfinished or excluded already, and so does not count.")
        records.change(connection, person, exclusion=BY_RESEARCHER)
        connection.execute(insert(exclusions).values(participant_id=person.id, reason=reason, excluded_at=clock.now()))


def include_again(participant_id: int) -> None:
    with write() as connection:
        person = records.by_id(connection, participant_id)
        if person.exclusion == BY_RESEARCHER:
            records.change(connection, person, exclusion=None)
            connection.execute(delete(exclusions).where(exclusions.c.participant_id == person.id))


def recorded_reasons(connection: Connection, study_id: int) -> dict[int, str]:
    query = select(exclusions).join(participants).where(participants.c.study_id == study_id)
    return {row.participant_id: row.reason for row in connection.execute(query)}
