"""Ask a recruiter whether it sent someone, so that invented ids cannot harvest the answer key."""

from flask import current_app

from analysis.errors import InputError
from webapp.database import read
from webapp.pay.listings import known_listings, leads_here
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Arrival
from webapp.recruiters.service import Service
from webapp.studies.store import Study

REMEMBERED = 4096


def is_invented(study: Study, recruiter: str, arrival: Arrival) -> bool:
    """Whether the recruiter denies these ids. If it cannot say, `recruit` and `pay` find out later."""
    # Someone who waits for a seat asks every few seconds, and the recruiter need be asked only once.
    vouched: set[object] = current_app.extensions.setdefault("vouched", set())
    claim = study.id, recruiter, arrival.worker_id, arrival.submission_id
    if arrival.is_test or claim in vouched:
        return False
    try:
        if (service := RECRUITERS[recruiter].service(patient=False)) is None:
            return False
        if _denies(service, study, recruiter, arrival):
            return True
    except InputError as error:
        current_app.logger.warning("Let someone in without checking their ids. %s", _without_ids(error, arrival))
        return False
    if len(vouched) >= REMEMBERED:
        vouched.clear()
    vouched.add(claim)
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
    if not known or set(known) & set(submission.listings):
        return False
    return not leads_here(service.listing(submission.listings[-1]), study, recruiter)


def _without_ids(error: Exception, arrival: Arrival) -> str:
    return str(error).replace(arrival.submission_id or "\0", "[id]")
