"""Open, pause or close a study, here and at its recruiters. Only newcomers notice: whoever has consented may finish."""

from collections.abc import Iterable

from sqlalchemy import Connection, exists, select, update

from analysis.errors import InputError
from webapp.database import write
from webapp.database.tables import studies
from webapp.pay.remedies import remedy
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Recruiter
from webapp.recruiters.service import Listing, ServiceError
from webapp.recruiters.tables import listings
from webapp.studies.store import Study

STATES = {"open": "resume", "paused": "pause", "closed": "close"}  # each with its command


class NotTold(InputError):
    """The study's state has changed here, and a recruiter has not followed."""


def set_state(study: Study, state: str, *, patient: bool = True) -> list[str]:
    """Return what was done at recruiters. A recruiter that did not follow leaves a warning, and raises `NotTold`."""
    made = listings.c.study_id == study.id, listings.c.remote_id.is_not(None)
    with write() as connection:
        connection.execute(update(studies).where(studies.c.id == study.id).values(state=state))
        # The warning comes first, so that a crash leaves it standing.
        connection.execute(update(listings).where(*made).values(untold="It has not answered yet."))
        listed = connection.execute(select(listings.c.recruiter, listings.c.remote_id).where(*made)).all()
    done = []
    failures = []
    for name, listing_id in listed:
        try:
            done += _tell(RECRUITERS[name], listing_id, state, patient=patient)
        except InputError as error:
            _note(study, state, listing_id, str(error))
            failures.append(f"{_warning(name, state, str(error))} To try again: laybench {STATES[state]} {study.name}")
        else:
            _note(study, state, listing_id, None)
    if failures:
        raise NotTold("\n".join([f"{study.name} is {state} here.", *done, *failures]))
    return done


def warnings(connection: Connection, study: Study) -> list[str]:
    """One for each listing that has not followed the study's state. Setting the same state again is the retry."""
    query = select(listings.c.recruiter, listings.c.untold).order_by(listings.c.id)
    rows = connection.execute(query.where(listings.c.study_id == study.id, listings.c.untold.is_not(None)))
    return [_warning(row.recruiter, study.state, row.untold) for row in rows]


def clear_met_warnings(study: Study, seen: Iterable[Listing]) -> None:
    """The researcher may have paused or started a listing on the recruiter's own pages."""
    for listing in seen:
        if _follows(listing, study.state):
            _note(study, study.state, listing.id, None)


def _warning(recruiter: str, state: str, reason: str) -> str:
    risk = "so it may send nobody" if state == "open" else "so it may still send people, who are turned away"
    return f"{recruiter.title()} could not be told that the study is {state}, {risk}. {reason}"


def _note(study: Study, state: str, listing_id: str, untold: str | None) -> None:
    is_still_wanted = exists().where(studies.c.id == study.id, studies.c.state == state)
    listing = listings.c.study_id == study.id, listings.c.remote_id == listing_id
    with write() as connection:
        connection.execute(update(listings).where(*listing, is_still_wanted).values(untold=untold))


def _follows(listing: Listing | None, state: str) -> bool:
    if listing is None:
        return False
    if state == "open":
        return listing.state != "paused"
    return listing.state in ("draft", "paused", "full", "ended")


def _tell(recruiter: Recruiter, listing_id: str, state: str, *, patient: bool) -> list[str]:
    """Closing only pauses a listing, since a stopped one restarts only with more places."""
    title = recruiter.name.title()
    service = recruiter.service(patient=patient)
    if service is None:
        raise InputError(f"{recruiter.token_variable} is not set.")
    listing = service.listing(listing_id)
    if listing is None:
        raise InputError("The API token cannot see this study.")
    if _follows(listing, state):
        if state == "open" and listing.state in ("draft", "full", "ended"):
            recruit = remedy(command="`laybench recruit`", page="The Recruit page")
            return [f"{listing_id} is {listing.status} on {title}. {recruit} opens any places needed."]
        return []
    try:
        if state == "open":
            service.start(listing_id)
        else:
            service.pause(listing)
    except ServiceError:
        # The reply may have been lost, or a second click may have got there first.
        if not _follows(service.listing(listing_id), state):
            raise
    if listing.state == "scheduled":
        return [f"Cancelled the scheduled start of {listing_id} on {title}. It is a draft again."]
    return [f"{'Started' if state == 'open' else 'Paused'} {listing_id} on {title}."]
