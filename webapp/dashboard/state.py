"""Open, pause or close a study, here and at its recruiters. Only newcomers notice: whoever has consented may finish."""

from sqlalchemy import update

from analysis.errors import InputError
from webapp.database import read, write
from webapp.database.tables import studies
from webapp.pay.listings import known_listings
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Recruiter
from webapp.studies.store import Study

STATES = {"open": "resume", "paused": "pause", "closed": "close"}  # each with its command


def set_state(study: Study, state: str, *, patient: bool = True) -> list[str]:
    """Return what was done at recruiters. If one cannot be told, raise `InputError`: the state here has changed."""
    with write() as connection:
        connection.execute(update(studies).where(studies.c.id == study.id).values(state=state))
    with read() as connection:
        listed = [(r, one) for r in RECRUITERS.values() for one in known_listings(connection, study.id, r.name)]
    done, failures, verb = [], [], "start" if state == "open" else "pause"
    for recruiter, listing_id in listed:
        title = recruiter.name.title()
        try:
            if _tell(recruiter, listing_id, paused=state != "open", patient=patient):
                done.append(f"{'Started' if state == 'open' else 'Paused'} {listing_id} on {title}.")
        except InputError as error:
            remedy = f"Run `laybench {STATES[state]} {study.name}` to try again, or {verb} it on {title}'s own pages."
            failures.append(f"{title} could not be told. {error} {remedy}")
    if failures:
        raise InputError("\n".join([f"{study.name} is {state} here.", *done, *failures]))
    return done


def _tell(recruiter: Recruiter, listing_id: str, *, paused: bool, patient: bool) -> bool:
    """Whether the listing had to change. Closing only pauses it, since a stopped one restarts only with more places."""
    if (service := recruiter.service(patient=patient)) is None:
        raise InputError(f"{recruiter.token_variable} is not set.")
    if (listing := service.listing(listing_id)) is None:
        raise InputError("The API token cannot see this study.")
    if must_change := listing.is_recruiting if paused else listing.is_paused:
        service.set_paused(listing_id, paused)
    return must_change
