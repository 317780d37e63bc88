"""The line for a seat: in order of arrival, no longer than is likely to get in, and for five minutes at most."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from webapp import clock
from webapp.database.tables import waiting
from webapp.participants import seats
from webapp.studies.store import Study

LONGEST_WAIT = 5 * clock.MINUTE
# The page asks every 12 seconds or so, and a browser lets a tab in the background ask once a minute.
SILENCE_LEAVES_LINE = 70_000
REMEMBERED_FOR = 60 * clock.MINUTE  # so that reloading the page does not start another wait

# What someone is told who gets no seat now. The last two are topics of a `Refusal`.
Verdict = Literal["wait", "no_place", "waited"]

_LINE = (
    select(waiting)
    .where(waiting.c.study_id == bindparam("study"), waiting.c.joined_at > bindparam("since"))
    .order_by(waiting.c.id)
)
_OWN_ROW = select(waiting).where(waiting.c.study_id == bindparam("study"), waiting.c.worker_key == bindparam("key"))


@dataclass(frozen=True)
class Turn:
    """Where someone stands who asks for a seat. The caller has locked the study."""

    study: Study
    identity: str
    network: int
    row_id: int | None  # None unless they have waited
    is_overdue: bool
    networks_ahead: list[int]  # one for each person who waits in front of them

    def leave(self, connection: Connection) -> None:
        if self.row_id is not None:
            connection.execute(delete(waiting).where(waiting.c.id == self.row_id))


def turn_of(connection: Connection, study: Study, identity: str, network: int) -> Turn:
    now = clock.now()
    own = connection.execute(_OWN_ROW, {"study": study.id, "key": identity}).first()
    ahead = []
    for other in connection.execute(_LINE, {"study": study.id, "since": now - LONGEST_WAIT}).all():
        if other.worker_key == identity:
            break
        if other.asked_at > now - SILENCE_LEAVES_LINE:
            ahead.append(other.network)
    is_overdue = own is not None and own.joined_at <= now - LONGEST_WAIT
    return Turn(study, identity, network, own.id if own else None, is_overdue, ahead)


def wait_or_go(connection: Connection, turn: Turn) -> Verdict:
    """Keep someone in line, or put them at its end, or let them go."""
    now = clock.now()
    if turn.is_overdue:
        return "waited"
    if turn.row_id is not None:
        connection.execute(update(waiting).where(waiting.c.id == turn.row_id).values(asked_at=now))
        return "wait"
    if len(turn.networks_ahead) >= seats.likely_to_come_free(connection, turn.study, within=LONGEST_WAIT):
        return "no_place"
    forgotten = waiting.c.joined_at < now - REMEMBERED_FOR
    connection.execute(delete(waiting).where(waiting.c.study_id == turn.study.id, forgotten))
    row = {"study_id": turn.study.id, "worker_key": turn.identity, "network": turn.network}
    connection.execute(insert(waiting).values(**row, joined_at=now, asked_at=now))
    return "wait"
