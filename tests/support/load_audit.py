"""After a load test: does the database hold what the visitors were told?"""

from collections import Counter

from sqlalchemy import func, select

from webapp.database import snapshot
from webapp.database.tables import cells, participants, workers
from webapp.judgments.tables import answers
from webapp.participants.records import SELECT_PARTICIPANTS, Participant


def acknowledged(visitors):
    """The token, position, answer and rt_ms of each answer that a visitor saw accepted."""
    return Counter(
        (visitor.address.rpartition("/")[2], position, *given)
        for visitor in visitors
        for position, given in visitor.acknowledged.items()
    )


def answer_faults(visitors, rows):
    """Compare stored rows with `acknowledged`. Every visitor has had a reply to its last request."""
    told, stored = acknowledged(visitors), Counter(map(tuple, rows))
    return Counter({"answers lost or changed": (told - stored).total(), "answers in excess": (stored - told).total()})


def faults(site, visitors, *, stored_before=0):
    """Counts of each kind of fault that was found. The first `stored_before` participants are not the visitors."""
    theirs, is_scored = participants.c.id > stored_before, answers.c.is_catch == 0
    given = select(participants.c.token, answers.c.position, answers.c.answer, answers.c.rt_ms).join(answers)
    right = func.count().filter(is_scored, answers.c.answer == answers.c.outcome)
    sums = select(answers.c.participant_id, func.count(), func.count().filter(is_scored), right)
    sums = sums.where(answers.c.participant_id > stored_before).group_by(answers.c.participant_id)
    with site.app.app_context(), snapshot() as connection:
        found = answer_faults(visitors, connection.execute(given.where(theirs)))
        people = [Participant._make(row) for row in connection.execute(SELECT_PARTICIPANTS)]
        counted = {number: tuple(counts) for number, *counts in connection.execute(sums)}
        named = set(connection.scalars(select(workers.c.participant_id)))
        targets = connection.execute(select(cells)).all()
    new = [person for person in people if person.id > stored_before]
    tokens = {visitor.address.rpartition("/")[2] for visitor in visitors if visitor.address}
    valid = Counter((person.condition, person.block) for person in people if person.is_valid)
    found["participants lost or in excess"] = len(tokens ^ {person.token for person in new})
    found["participants without a worker"] = sum(person.id not in named for person in new)
    found["wrong tallies"] = sum((p.answered, p.scored, p.correct) != counted.get(p.id, (0, 0, 0)) for p in new)
    found["wrong seats"] = sum(person.seated and not person.may_hold_seat for person in new)
    found["wrong counts of valid finishers"] = sum(cell.valid != valid[cell.condition, cell.block] for cell in targets)
    return +found
