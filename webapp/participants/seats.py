"""Choose a newcomer's cell, so that every cell reaches its target with little surplus."""

from random import Random
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, func, select, true, tuple_, update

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
    select(
        participants.c.condition,
        participants.c.block,
        func.count().filter(~_silent).label("active"),
        func.count().filter(_silent).label("silent"),
    )
    .where(*_holders)
    .group_by(participants.c.condition, participants.c.block)
    .subquery()
)
# One statement, so that someone who finishes meanwhile is counted once.
_CELLS = (
    select(cells.c.condition, cells.c.block, cells.c.target, cells.c.valid, _held.c.active, _held.c.silent)
    .outerjoin_from(cells, _held, and_(_held.c.condition == cells.c.condition, _held.c.block == cells.c.block))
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
    counts, _has_silent = _read_cells(connection, study_id, clock.now() - SILENCE_FREES_SEAT)
    return counts


def _read_cells(connection: Connection, study_id: int, since: int) -> tuple[list[CellCount], bool]:
    """The counts, and whether they leave out anyone who is still marked as seated."""
    counts = []
    has_silent = False
    rows = connection.execute(_CELLS, {"study": study_id, "since": since})
    for condition, block, target, valid, active, silent in rows.all():
        counts.append(CellCount(condition, block, target, valid, active or 0))
        has_silent = has_silent or bool(silent)
    return counts, has_silent


def is_full(connection: Connection, study_id: int) -> bool:
    return connection.scalar(_UNFILLED, {"study": study_id}) is None


class Seating:
    """A study's seats during one transaction. The caller has locked the study, and enrols whoever is given a seat."""

    def __init__(self, connection: Connection, study_id: int) -> None:
        self._connection = connection
        self._study_id = study_id
        since = clock.now() - SILENCE_FREES_SEAT
        counts, has_silent = _read_cells(connection, study_id, since)
        if has_silent:
            connection.execute(_FREE_SILENT_SEATS, {"study": study_id, "since": since})
        self._free = {Seat(cell.condition, cell.block): cell.free for cell in counts}
        self.total = sum(cell.target for cell in counts)
        self.is_full = all(cell.valid >= cell.target for cell in counts)

    def take_spare(self, kept: int, random: Random) -> Seat | None:
        """A seat in one of the emptiest cells, if more are free than are kept for the people ahead."""
        if self._count_free() <= kept:
            return None
        most = max(self._free.values())
        seat = random.choice([seat for seat, count in self._free.items() if count == most])
        self._free[seat] -= 1
        return seat

    def take_contested(self, network: int, networks_ahead: list[int], random: Random) -> Seat | None:
        """With none to spare, a seat that someone else must give up."""
        crowding = crowding_networks(self._connection, self._study_id, network)
        ahead = sum(other not in crowding for other in networks_ahead)  # a flood cannot hold the line either
        return self.take_spare(ahead, random) or self._take_over(crowding, kept=ahead - self._count_free())

    def _count_free(self) -> int:
        return sum(count for count in self._free.values() if count > 0)

    def _take_over(self, crowding: list[int], *, kept: int) -> Seat | None:
        """The seat of someone who is silent or part of a flood, after the first few, which are kept for others."""
        not_overfull = [tuple(seat) for seat, count in self._free.items() if count >= 0]
        yields = _silent | (participants.c.network.in_(crowding) & (participants.c.answered == 0))
        holder = self._connection.execute(
            select(participants.c.id, participants.c.condition, participants.c.block)
            .where(*_holders, yields, tuple_(participants.c.condition, participants.c.block).in_(not_overfull))
            .order_by(participants.c.last_seen_at)
            .offset(kept)
            .limit(1),
            {"study": self._study_id, "since": clock.now() - SILENCE_YIELDS_SEAT},
        ).first()
        if holder is None:
            return None
        self._connection.execute(update(participants).where(participants.c.id == holder.id).values(seated=False))
        return Seat(holder.condition, holder.block)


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
