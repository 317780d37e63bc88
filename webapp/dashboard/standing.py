"""Where a participant stands. The funnel counts by it, and the list filters by it."""

from sqlalchemy import ColumnElement, case

from webapp import clock
from webapp.database.tables import participants
from webapp.participants.seats import SILENCE_FREES_SEAT

STANDINGS = {
    "valid": "Valid",
    "excluded": "Finished, excluded",
    "active": "In progress",
    "silent": "Gone silent",
    "withdrawn": "Withdrew",
    "screened_out": "Screened out",
}


def standing() -> ColumnElement[str]:
    """A key of `STANDINGS`, as of now. Everyone who consented has exactly one."""
    person = participants.c
    return case(
        (person.status == "finished", case((person.exclusion.is_(None), "valid"), else_="excluded")),
        (person.status != "started", person.status),
        (person.last_seen_at < clock.now() - SILENCE_FREES_SEAT, "silent"),
        else_="active",
    ).label("standing")
