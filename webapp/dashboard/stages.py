"""Where a study stands between draft and paid, and what to do next."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, false, select

from webapp.dashboard.overview import Seats
from webapp.database.tables import participants
from webapp.participants.records import IS_PILOT, real_participants
from webapp.participants.seats import cell_counts
from webapp.pay.totals import totals
from webapp.studies.store import Study


@dataclass(frozen=True)
class Stage:
    name: str  # Launched, Recruiting, Collected or Paid; a study that is not launched is a Draft
    advice: str
    action: str
    endpoint: str  # of the page on which to take the action
    seats: Seats


def stage_of(connection: Connection, study: Study) -> Stage:
    seats = Seats.of(cell_counts(connection, study.id))
    lacking = seats.target - seats.filled
    unsettled = totals(connection, study).unsettled
    to_pay = f"{study.frozen.money(unsettled)} is not yet paid."
    if lacking and study.state != "closed":
        if not connection.scalar(select(exists().where(real_participants(study.id), ~IS_PILOT))):
            advice = "Nobody has come yet. Preview each condition, then bring people in."
            return Stage("Launched", advice, "Recruit", "recruit.page", seats)
        advice = f"{lacking:,} of {seats.target:,} seats are still to be filled."
        return Stage("Recruiting", f"{advice} {to_pay}" if unsettled else advice, "Recruit", "recruit.page", seats)
    ended = "The study is closed." if lacking else "Every seat is filled."
    if unsettled:
        return Stage("Collected", f"{ended} {to_pay}", "Pay", "pay.page", seats)
    return Stage("Paid", f"{ended} Nothing is owed.", "See the results", "results.page", seats)


def has_participants(connection: Connection) -> bool:
    """Whether anyone has yet consented to any study."""
    return bool(connection.scalar(select(exists().where(participants.c.is_test == false()))))
