"""Ask a recruiter whether it sent someone, so that invented ids cannot harvest the answer key."""

from flask import current_app

from analysis.errors import InputError
from webapp import clock
from webapp.database import read
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival
from webapp.recruiters.listings import known_listings, leads_here
from webapp.recruiters.service import Service
from webapp.studies.store import Study

REMEMBERED = 4096
VOUCHING_LASTS = clock.MINUTE


def is_invented(study: Study, recruiter: str, arrival: Arrival) -> bool:
    """Whether the recruiter has no open submission with these ids. If it cannot say, `recruit` finds out later."""
    # Someone who waits for a seat asks every few seconds, and may return their submission meanwhile.
    vouched_until: dict[object, int] = current_app.extensions.setdefault("vouched", {})
    claim = study.id, recruiter, arrival.worker_id, arrival.submission_id
    if arrival.is_test or vouched_until.get(claim, 0) > clock.now():
        return False
    try:
        service = RECRUITERS[recruiter].service(patient=False)
        if service is None:
            return False
        if _denies(service, study, recruiter, arrival):
            return True
    except InputError as error:
        current_app.logger.warning("Let someone in without checking their ids. %s", _without_ids(error, arrival))
        return False
    if len(vouched_until) >= REMEMBERED:
        vouched_until.clear()
    vouched_until[claim] = clock.now() + VOUCHING_LASTS
    return False


def _denies(service: Service, study: Study, recruiter: str, arrival: Arrival) -> bool:
    with read() as connection:
        known = list(known_listings(connection, study.id, recruiter))
    submission = service.submission(arrival.submission_id or "")
    if submission is None:
        if known and service.listing(known[-1]) is None:
            raise InputError("The API token cannot see this study. Check that it is of the right account.")
        return True
    if submission.worker_id != arrival.worker_id or arrival.details.get("listing") not in submission.listings:
        return True
    if submission.standing not in ("active", "other"):
        return True
    if not known or set(known) & set(submission.listings):
        return False
    return not leads_here(service.listing(submission.listings[-1]), study, recruiter)


def _without_ids(error: Exception, arrival: Arrival) -> str:
    return str(error).replace(arrival.submission_id or "\0", "[id]")
