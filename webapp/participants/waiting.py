"""The line for a seat: in order of arrival, no longer than is likely to get in, and for five minutes at most."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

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

_ROWS = (
    select(waiting)
    .where(waiting.c.study_id == bindparam("study"))
    .where((waiting.c.joined_at > bindparam("since")) | waiting.c.worker_key.in_(bindparam("identities")))
    .order_by(waiting.c.id)
)


class Turn(NamedTuple):
    """Where someone stands who asks for a seat."""

    identity: str
    network: int
    row_id: int | None  # None unless they have waited
    is_overdue: bool
    networks_ahead: list[int]  # one for each person who waits in front of them


class Line:
    """A study's line during one transaction, in which these people ask for seats. The caller has locked the study."""

    def __init__(self, connection: Connection, study_id: int, identities: list[str]) -> None:
        self._connection = connection
        self._study_id = study_id
        self._identities = identities
        self._now = clock.now()
        self._rows = self._read()

    def _read(self) -> Sequence[Row[Any]]:
        values = {"study": self._study_id, "since": self._now - LONGEST_WAIT, "identities": self._identities}
        return self._connection.execute(_ROWS, values).all()

    def _is_overdue(self, row: Row[Any]) -> bool:
        return row.joined_at <= self._now - LONGEST_WAIT

    def turn_of(self, identity: str, network: int) -> Turn:
        own = next((row for row in self._rows if row.worker_key == identity), None)
        ahead = []
        for other in self._rows:
            if self._is_overdue(other):
                continue
            if other is own:
                break
            if other.asked_at > self._now - SILENCE_LEAVES_LINE:
                ahead.append(other.network)
        if own is None:
            return Turn(identity, network, None, False, ahead)
        return Turn(identity, network, own.id, self._is_overdue(own), ahead)

    def leave(self, turn: Turn) -> None:
        if turn.row_id is not None:
            self._connection.execute(delete(waiting).where(waiting.c.id == turn.row_id))
            self._rows = self._read()

    def wait_or_go(self, study: Study, turn: Turn) -> Verdict:
        """Keep someone in line, or put them at its end, or let them go."""
        if turn.is_overdue:
            return "waited"
        if turn.row_id is not None:
            self._connection.execute(update(waiting).where(waiting.c.id == turn.row_id).values(asked_at=self._now))
        elif len(turn.networks_ahead) < seats.likely_to_come_free(self._connection, study, within=LONGEST_WAIT):
            self._join(turn)
        else:
            return "no_place"
        self._rows = self._read()
        return "wait"

    def _join(self, turn: Turn) -> None:
        forgotten = waiting.c.joined_at < self._now - REMEMBERED_FOR
        self._connection.execute(delete(waiting).where(waiting.c.study_id == self._study_id, forgotten))
        row = {"study_id": self._study_id, "worker_key": turn.identity, "network": turn.network}
        self._connection.execute(insert(waiting).values(**row, joined_at=self._now, asked_at=self._now))
