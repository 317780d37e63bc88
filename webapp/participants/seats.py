"""Choose a newcomer's cell, so that every cell reaches its target with little surplus."""

from random import Random
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, true, tuple_, update

from webapp import clock
from webapp.database.tables import cells, participants
from webapp.participants.floods import crowding_networks

SILENCE_FREES_SEAT = 10 * clock.MINUTE
SILENCE_YIELDS_SEAT = 2 * clock.MINUTE

_holders = (participants.c.seated == true(), participants.c.study_id == bindparam("study"))
_silent = participants.c.last_seen_at < bindparam("since")
_held = (
    select(func.count())
    .where(*_holders, ~_silent, participants.c.condition == cells.c.condition, participants.c.block == cells.c.block)
    .scalar_subquery()
)
# One statement, so that someone who finishes meanwhile is counted once.
_CELLS = (
    select(cells.c.condition, cells.c.block, cells.c.target, cells.c.valid, _held)
    .where(cells.c.study_id == bindparam("study"))
    .order_by(cells.c.condition, cells.c.block)
)
_UNFILLED = select(cells.c.block).where(cells.c.study_id == bindparam("study"), cells.c.valid < cells.c.target).limit(1)
_FREE_SILENT_SEATS = update(participants).where(*_holders, _silent).values(seated=False)


class CellCount(NamedTuple):
    condition: str
    block: str
    target: int
    valid: int
    seated: int

    @property
    def free(self) -> int:
        return self.target - self.valid - self.seated


def cell_counts(connection: Connection, study_id: int) -> list[CellCount]:
    rows = connection.execute(_CELLS, {"study": study_id, "since": clock.now() - SILENCE_FREES_SEAT})
    return [CellCount._make(row) for row in rows]


def is_full(connection: Connection, study_id: int) -> bool:
    return connection.scalar(_UNFILLED, {"study": study_id}) is None


def take_seat(connection: Connection, study_id: int, network: int, random: Random) -> tuple[str, str] | None:
    """The condition and block for a newcomer, or None if there is no seat. The caller has locked the study."""
    now = clock.now()
    connection.execute(_FREE_SILENT_SEATS, {"study": study_id, "since": now - SILENCE_FREES_SEAT})
    counts = cell_counts(connection, study_id)
    most = max(cell.free for cell in counts)
    if most > 0:
        return random.choice([(cell.condition, cell.block) for cell in counts if cell.free == most])
    exactly_full = [(cell.condition, cell.block) for cell in counts if cell.free == 0]
    crowding = participants.c.network.in_(crowding_networks(connection, study_id, network))
    yields = _silent | (crowding & (participants.c.answered == 0))
    longest_silent = connection.execute(
        select(participants.c.id, participants.c.condition, participants.c.block)
        .where(*_holders, yields, tuple_(participants.c.condition, participants.c.block).in_(exactly_full))
        .order_by(participants.c.last_seen_at)
        .limit(1),
        {"study": study_id, "since": now - SILENCE_YIELDS_SEAT},
    ).first()
    if longest_silent is None:
        return None
    connection.execute(update(participants).where(participants.c.id == longest_silent.id).values(seated=False))
    return longest_silent.condition, longest_silent.block
