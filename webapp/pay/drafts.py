"""Make a study's listing exactly once, and keep track of it."""

from collections import defaultdict
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, insert, select

from analysis.errors import InputError
from webapp import clock
from webapp.database import read
from webapp.database.tables import participants, workers
from webapp.participants.records import real_participants
from webapp.pay import ledger
from webapp.pay.remedies import remedy
from webapp.pay.totals import IS_STRANGER
from webapp.public_address import address_problem
from webapp.recruiters.listings import known_listings, of_study, remember
from webapp.recruiters.service import LOOPBACK, Blocklist, Declined, Listing, Service
from webapp.recruiters.tables import listings
from webapp.studies.store import Study, choose_study

CREATING_LASTS = 2 * clock.MINUTE


def recover_listing(study: Study, recruiter: str, service: Service) -> None:
    """Find a listing whose id was lost, to a crash, a time-out or a restored backup."""
    with read() as connection:
        if known_listings(connection, study.id, recruiter):
            return
    listing = service.find_listing(study)
    if listing:
        remember(study, recruiter, listing, is_own=True)


def check_address(service: Service, url: str) -> None:
    if not service.is_rehearsal and (not url.startswith("https:") or urlsplit(url).hostname in LOOPBACK):
        raise InputError(f"Participants need a public https:// address, which {url} is not. Deploy the server first.")
    problem = address_problem(url)
    if problem:
        raise InputError(f"{problem} No places were opened.")


def refuse_second_listing(study: Study, recruiter: str, service: Service, link: str) -> None:
    """Another live listing with this link would send its people to the same seats, whatever its key."""
    with read() as connection:
        known = known_listings(connection, study.id, recruiter)
    for other in service.live_listings():
        if other.id not in known and _without_query(other.url) == _without_query(link):
            command = f"laybench recruit {study.name} --attach {other.id}"
            attach = remedy(command=command, page="attach it on the Recruit page.")
            raise InputError(
                f"{recruiter.title()} has a study with this link already, {other.id} ({other.status}), so no second "
                f"one was published. Stop it there, or count it as this study's: {attach}"
            )


def save_draft(
    study: Study, recruiter: str, service: Service, link: str, places: int, draft: Listing | None
) -> Listing:
    with read() as connection:
        blocklist = _blocklist(connection, study, recruiter)
    if draft:
        listing = service.save_draft(study, link, places, blocklist, draft.id)
    else:
        listing = _create(study, recruiter, service, link, places, blocklist)
    remember(study, recruiter, listing, is_own=True)
    return listing


def not_kept_out(study: Study, recruiter: str, listing: Listing) -> dict[str, int]:
    """For each study in `exclude_workers_of`, how many of its workers the listing's screeners would let through."""
    counts: dict[str, int] = defaultdict(int)
    with read() as connection:
        for name in study.frozen.spec.exclude_workers_of:
            earlier = choose_study(connection, name)
            its_listings = known_listings(connection, earlier.id, recruiter)
            if its_listings and listing.blocked.issuperset(its_listings):
                continue
            for worker_id in _worker_ids(connection, earlier, recruiter):
                if worker_id not in listing.blocked:
                    counts[name] += 1
    return dict(counts)


def detach(study: Study, recruiter: str, listing_id: str) -> None:
    with ledger.locked(study) as connection:
        theirs = delete(listings).where(of_study(study.id, recruiter), listings.c.remote_id == listing_id)
        if not connection.execute(theirs).rowcount:
            known = ", ".join(known_listings(connection, study.id, recruiter)) or "none"
            raise InputError(f'"{listing_id}" is not attached to {study.name}. Attached: {known}.')


def _create(study: Study, recruiter: str, service: Service, link: str, places: int, blocklist: Blocklist) -> Listing:
    """Each request makes another draft, so the intent is recorded first."""
    ours = of_study(study.id, recruiter)
    unanswered = delete(listings).where(ours, listings.c.remote_id.is_(None))
    with ledger.locked(study) as connection:
        connection.execute(unanswered.where(listings.c.created_at < clock.now() - CREATING_LASTS))
        if connection.scalar(select(listings.c.id).where(ours)):
            raise InputError(
                "A draft was asked for a moment ago, and may be on its way. Run this again in two minutes."
            )
        intent = {"reward_cents": 0, "is_own": True, "created_at": clock.now()}
        connection.execute(insert(listings).values(study_id=study.id, recruiter=recruiter, **intent))
    try:
        return service.save_draft(study, link, places, blocklist)
    except Declined:
        with ledger.locked(study) as connection:
            connection.execute(unanswered)
        raise


def _blocklist(connection: Connection, study: Study, recruiter: str) -> Blocklist:
    """The listings cover people who are yet to come or whose ids are erased, and the ids cover unknown listings."""
    listing_ids: list[str] = []
    worker_ids: list[str] = []
    for name in study.frozen.spec.exclude_workers_of:
        earlier = choose_study(connection, name)
        listing_ids += known_listings(connection, earlier.id, recruiter)
        worker_ids += [worker_id for worker_id in _worker_ids(connection, earlier, recruiter) if worker_id]
    return Blocklist(listing_ids, worker_ids)


def _worker_ids(connection: Connection, study: Study, recruiter: str) -> list[str | None]:
    """An id that is erased is None."""
    theirs = real_participants(study.id), participants.c.recruiter == recruiter, ~IS_STRANGER
    return list(connection.scalars(select(workers.c.worker_id).join(participants).where(*theirs)))


def _without_query(url: str) -> str:
    parts = urlsplit(url)
    return parts.netloc.lower() + parts.path.rstrip("/")
