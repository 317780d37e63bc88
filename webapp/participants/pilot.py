"""End a pilot, so that a study starts afresh under the same name and links."""

from sqlalchemy import Connection, Select, func, insert, select, update

from webapp.database import write
from webapp.database.tables import participants, pilots, studies
from webapp.participants import records
from webapp.participants.records import IS_PILOT, PILOT, Participant, real_participants
from webapp.studies.store import Study, lock_study


def reason_left_out(person: Participant) -> str | None:
    """The export's `exclusion`, which also covers those who did not finish."""
    # A restore marks everyone who was unfinished as replayed, though most never come back.
    if person.exclusion not in (None, "replayed") or person.status == "finished":
        return person.exclusion
    return "unfinished" if person.status == "started" else person.status


def count_pilot(connection: Connection, study: Study) -> int:
    """How many people `end_pilot` would set aside."""
    return connection.execute(select(func.count()).select_from(_not_set_aside(study).subquery())).scalar_one()


def end_pilot(study: Study) -> int:
    """Exclude everyone so far as `pilot`, which empties the cells, and return their number.

    They keep their answers and their pay, and cannot take part again. Anyone at work may finish the launch that
    they joined.
    """
    with write() as connection:
        lock_study(connection, study.name)
        # All are locked before any cell is, which is the order in which someone who finishes takes the locks.
        people = [records.by_id(connection, number) for number in connection.scalars(_not_set_aside(study)).all()]
        last_launch = max((person.launch_id for person in people), default=None)
        for person in people:
            row = {"participant_id": person.id, "launch_id": last_launch, "exclusion": reason_left_out(person)}
            connection.execute(insert(pilots), row)
            records.change(connection, person, exclusion=PILOT)
        connection.execute(update(studies).where(studies.c.id == study.id).values(entries=0))
    return len(people)


def ended_pilots(connection: Connection, study_id: int) -> dict[int, dict[int, str | None]]:
    """By each pilot's launch, oldest first: its people's ids, each with the exclusion that they had when it ended."""
    query = select(pilots).join(participants).where(participants.c.study_id == study_id).order_by(pilots.c.launch_id)
    found: dict[int, dict[int, str | None]] = {}
    for row in connection.execute(query):
        found.setdefault(row.launch_id, {})[row.participant_id] = row.exclusion
    return found


def _not_set_aside(study: Study) -> Select:
    return select(participants.c.id).where(real_participants(study.id), ~IS_PILOT).order_by(participants.c.id)
