"""A study at one moment. The page, the terminal and `--json` all show this."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from webapp import clock
from webapp.dashboard.funnel import Funnel, funnels
from webapp.participants.entry import entry_links
from webapp.participants.seats import CellCount, cell_counts
from webapp.pay.steering import warnings
from webapp.pay.totals import Totals, totals
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study


@dataclass(frozen=True)
class Seats:
    target: int
    filled: int  # valid finishers, up to each cell's target
    surplus: int  # valid finishers beyond it

    @classmethod
    def of(cls, cells: Sequence[CellCount]) -> "Seats":
        filled = sum(min(cell.valid, cell.target) for cell in cells)
        return cls(sum(cell.target for cell in cells), filled, sum(cell.valid for cell in cells) - filled)


@dataclass(frozen=True)
class Cell:
    block: str
    target: int
    valid: int
    seated: int


@dataclass(frozen=True)
class Condition:
    name: str
    seats: Seats
    cells: list[Cell]
    funnel: Funnel


@dataclass(frozen=True)
class Money:
    currency: str
    owed_cents: int
    paying_cents: int
    unknown_cents: int
    paid_cents: int
    fees_cents: int  # an estimate
    budget_cents: int | None
    left_cents: int | None

    @classmethod
    def of(cls, study: Study, sums: Totals) -> "Money":
        currency = study.frozen.spec.pay.currency
        return cls(currency, sums.owed, sums.paying, sums.unknown, sums.paid, sums.fees, sums.budget, sums.left)


@dataclass(frozen=True)
class Overview:
    name: str
    title: str
    kind: str
    state: str
    warnings: list[str]  # of recruiters that have not followed the state
    as_of: str | None
    seats: Seats
    funnel: Funnel
    conditions: list[Condition]
    money: Money
    links: dict[str, str]
    link_labels: dict[str, str]


def overview(connection: Connection, study: Study, base_url: str) -> Overview:
    """Give it a snapshot, so that its counts agree with each other."""
    spec = study.frozen.spec
    counts = {(cell.condition, cell.block): cell for cell in cell_counts(connection, study.id)}
    cells: dict[str, list[CellCount]] = {}
    for planned in study.frozen.cells():  # in the study's own order
        cells.setdefault(planned.condition, []).append(counts[planned.condition, planned.block])
    whole, each = funnels(connection, study, list(cells))
    return Overview(
        name=study.name,
        title=spec.title,
        kind=spec.kind,
        state=study.state,
        warnings=warnings(connection, study),
        as_of=clock.iso(clock.now()),
        seats=Seats.of(list(counts.values())),
        funnel=whole,
        conditions=[
            Condition(name, Seats.of(own), [Cell(c.block, c.target, c.valid, c.seated) for c in own], each[name])
            for name, own in cells.items()
        ],
        money=Money.of(study, totals(connection, study)),
        links=entry_links(study, base_url),
        link_labels={name: recruiter.label(study) for name, recruiter in RECRUITERS.items()},
    )
