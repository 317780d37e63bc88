"""Count what the people of a condition were given, so that a newcomer can get what has been seen least.

Valid finishers are counted in a table, and those at work from their timelines. So the cases of someone who drops out or
is excluded come up again, and an entry reads nothing of other conditions or of people who are done.
"""

from collections import Counter

from sqlalchemy import Connection, bindparam, func, insert, select, true, update

from webapp.database.tables import case_counts, participants
from webapp.studies.kinds import kind_of
from webapp.studies.store import Study, frozen_study
from webapp.studies.timelines import read_timeline

_SEPARATOR = "\x1f"
# The counts are nearly even, so this gives a few rows. A row for each case would take several times as long.
_VALID = (
    select(case_counts.c.valid, func.aggregate_strings(case_counts.c.case_id, _SEPARATOR))
    .where(case_counts.c.study_id == bindparam("study"), case_counts.c.condition == bindparam("arm"))
    .group_by(case_counts.c.valid)
)
_SEATED = select(participants.c.launch_id, participants.c.block, participants.c.timeline).where(
    participants.c.seated == true(),
    participants.c.study_id == bindparam("study"),
    participants.c.condition == bindparam("arm"),
)


def seen_in(connection: Connection, study: Study, condition: str) -> Counter[str]:
    """The caller has locked the study. Someone who finishes between the two queries is counted once too often."""
    arm = {"study": study.id, "arm": condition}
    seated = connection.execute(_SEATED, arm).all()
    finished: dict[str, int] = {}
    for valid, keys in connection.execute(_VALID, arm):
        finished |= dict.fromkeys(keys.split(_SEPARATOR), valid)
    seen = Counter(finished)
    for launch_id, block, timeline in seated:
        seen.update(counted(connection, launch_id, condition, block, timeline))
    return seen


def counted(connection: Connection, launch_id: int, condition: str, block: str, timeline: str) -> list[str]:
    frozen = frozen_study(connection, launch_id)
    if not frozen.is_drawn_evenly:
        return []
    return kind_of(frozen).counted(frozen, condition, block, read_timeline(timeline))


def add_valid(connection: Connection, study_id: int, condition: str, keys: list[str], gained: int) -> None:
    """The caller has locked the study's cell of this person, and no one outside that cell has the same keys."""
    if not keys:
        return
    theirs = (case_counts.c.study_id == study_id, case_counts.c.condition == condition, case_counts.c.case_id.in_(keys))
    raised = update(case_counts).where(*theirs).values(valid=case_counts.c.valid + gained)
    known = set(connection.scalars(raised.returning(case_counts.c.case_id)))
    rows = [{"case_id": key} for key in keys if key not in known]
    if rows:
        connection.execute(insert(case_counts).values(study_id=study_id, condition=condition, valid=gained), rows)
