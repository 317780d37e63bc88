"""Choose a newcomer's cell, so that every cell reaches its target with little surplus."""

from random import Random
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, true, tuple_, update

from webapp import clock
from webapp.database.tables import cells, participants
from webapp.participants.floods import crowding_networks
from webapp.studies.store import Study

SILENCE_FREES_SEAT = 10 * clock.MINUTE
SILENCE_YIELDS_SEAT = 2 * clock.MINUTE
# A study's own losses are counted beside this many imagined sittings, of which this share lost their seat.
IMAGINED_SITTINGS = 20
IMAGINED_LOSS = 0.2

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
_HOLDERS_STARTED = select(participants.c.started_at).where(*_holders)


class Seat(NamedTuple):
    condition: str
    block: str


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


def take_seat(
    connection: Connection, study_id: int, network: int, networks_ahead: list[int], random: Random
) -> Seat | None:
    """A newcomer's seat, if there is one beyond those kept for the people ahead. The caller has locked the study."""
    now = clock.now()
    connection.execute(_FREE_SILENT_SEATS, {"study": study_id, "since": now - SILENCE_FREES_SEAT})
    counts = cell_counts(connection, study_id)
    free = sum(max(cell.free, 0) for cell in counts)
    if free > len(networks_ahead):
        return _emptiest(counts, random)
    crowding = crowding_networks(connection, study_id, network)
    ahead = sum(other not in crowding for other in networks_ahead)  # a flood cannot hold the line either
    if free > ahead:
        return _emptiest(counts, random)
    not_overfull = [(cell.condition, cell.block) for cell in counts if cell.free >= 0]
    yields = _silent | (participants.c.network.in_(crowding) & (participants.c.answered == 0))
    holder = connection.execute(
        select(participants.c.id, participants.c.condition, participants.c.block)
        .where(*_holders, yields, tuple_(participants.c.condition, participants.c.block).in_(not_overfull))
        .order_by(participants.c.last_seen_at)
        .offset(ahead - free)
        .limit(1),
        {"study": study_id, "since": now - SILENCE_YIELDS_SEAT},
    ).first()
    if holder is None:
        return None
    connection.execute(update(participants).where(participants.c.id == holder.id).values(seated=False))
    return Seat(holder.condition, holder.block)


def _emptiest(counts: list[CellCount], random: Random) -> Seat:
    most = max(cell.free for cell in counts)
    return random.choice([Seat(cell.condition, cell.block) for cell in counts if cell.free == most])


def likely_to_come_free(connection: Connection, study: Study, *, within: int) -> int:
    """How many seats should come free in so many milliseconds, at the rate at which this study has lost people.

    Time is measured in sittings of the study's stated length. Whoever lost a seat is taken to have sat half of one.
    """
    now = clock.now()
    length = study.frozen.spec.minutes * clock.MINUTE
    progress = [
        min((now - started) / length, 1) for started in connection.scalars(_HOLDERS_STARTED, {"study": study.id})
    ]
    valid = sum(cell.valid for cell in cell_counts(connection, study.id))
    lost = max(study.entries - valid - len(progress), 0)
    sat = valid + lost / 2 + sum(progress)
    losses_per_sitting = (lost + IMAGINED_LOSS * IMAGINED_SITTINGS) / (sat + IMAGINED_SITTINGS)
    to_be_sat = sum(min(1 - done, within / length) for done in progress)
    return round(losses_per_sitting * to_be_sat)
