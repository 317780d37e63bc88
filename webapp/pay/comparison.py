"""Set our participants beside a recruiter's submissions. Comparing changes nothing, until `apply`."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from analysis.errors import InputError
from analysis.progress import track
from webapp.database import read
from webapp.database.tables import participants, workers
from webapp.participants import records
from webapp.participants.entry import worker_key
from webapp.participants.records import Participant
from webapp.pay import ledger
from webapp.pay.listings import known_listings, leads_here, remember
from webapp.pay.tables import strangers
from webapp.pay.totals import IS_STRANGER
from webapp.recruiters.service import Listing, Service, Submission
from webapp.studies.store import Study

STRANGER, RETURNED = "unknown_to_recruiter", "returned"  # reasons for exclusion
HANDED_IN = ("submitted", "approved")


class Person(NamedTuple):
    participant: Participant
    worker_id: str
    submission_id: str
    was_stranger: bool


@dataclass
class Comparison:
    study: Study
    recruiter: str
    service: Service
    people: list[Person]
    erased_keys: set[str]
    listings: dict[str, Listing] = field(default_factory=dict)
    new_listings: list[Listing] = field(default_factory=list)
    submissions: dict[str, Submission] = field(default_factory=dict)

    def submission_of(self, person: Person) -> Submission | None:
        found = self.submissions.get(person.submission_id)
        return found if found and found.worker_id == person.worker_id else None

    def listing_of(self, submission: Submission) -> Listing:
        return next(self.listings[name] for name in reversed(submission.listings) if name in self.listings)

    def add(self, listing: Listing) -> None:
        self.listings[listing.id] = listing
        if not listing.is_draft:
            self.submissions |= {submission.id: submission for submission in self.service.submissions(listing.id)}

    def outdated(self) -> list[Person]:
        """Those of whom our record must change."""
        return [
            person
            for person in self.people
            if person.was_stranger != ((submission := self.submission_of(person)) is None)
            or _changes(person.participant, submission)
        ]

    def apply(self) -> None:
        for listing in self.new_listings:
            remember(self.study, self.recruiter, listing)
        for person in self.outdated():
            with ledger.locked(self.study) as connection:
                _update(connection, records.by_id(connection, person.participant.id), self.submission_of(person))

    def differences(self) -> dict[str, list[str]]:
        """Lines for the researcher to read, under their headings."""
        unknown, ours_only, theirs_only, name = [], [], [], self.recruiter.title()
        unmatched = dict(self.submissions)
        for person in self.people:
            who, submission = person.participant, self.submission_of(person)
            label = f"{records.code(who.id)}  {person.worker_id}"
            if submission is None:
                unknown.append(f"{label}  {_progress(who)}")
                continue
            del unmatched[submission.id]
            if who.finished_at and submission.standing not in HANDED_IN:
                ours_only.append(f"{label}  {submission.status}")
            elif not who.finished_at and submission.standing in HANDED_IN:
                theirs_only.append(f"{label}  {_handed_in(submission)}; {_progress(who)}")
        with read() as connection:
            theirs_only += [
                f"{'-':6}  {submission.worker_id}  {_handed_in(submission)}; never consented with this submission"
                for submission in unmatched.values()
                if submission.standing in HANDED_IN
                and worker_key(connection, self.recruiter, submission.worker_id) not in self.erased_keys
            ]
        found = {
            f"Unknown to {name}, so neither paid nor counted": unknown,
            f"Finished here but not on {name}, so not paid until it is handed in there": ours_only,
            f"Handed in on {name} but not finished here, so left for you to review there": theirs_only,
        }
        return {heading: lines for heading, lines in found.items() if lines}


def compare(study: Study, recruiter: str, service: Service) -> Comparison:
    query = (
        records.SELECT_PARTICIPANTS.add_columns(
            workers.c.worker_id, workers.c.submission_id, IS_STRANGER, workers.c.worker_key
        )
        .join(workers)
        .where(records.real_participants(study.id), participants.c.recruiter == recruiter)
        .order_by(participants.c.id)
    )
    with read() as connection:
        rows = connection.execute(query).all()
        known = known_listings(connection, study.id, recruiter)
    people = [Person(Participant._make(row[:-4]), *row[-4:-1]) for row in rows if row.worker_id]
    result = Comparison(study, recruiter, service, people, {row.worker_key for row in rows if not row.worker_id})
    for listing_id in known:
        if (listing := service.listing(listing_id)) is None:
            raise InputError(
                f"{recruiter.title()} shows no study {listing_id} to this API token. Check that the token is of the "
                f"right account. If you deleted that draft, run: laybench recruit {study.name} --detach {listing_id}"
            )
        result.add(listing)
    for person in track([p for p in people if p.submission_id not in result.submissions], "Looking up submissions"):
        _look_up(result, person)
    if people and not result.listings:
        raise InputError(
            f"No study that this API token sees on {recruiter.title()} is known to lead here. Check that the token is "
            f"of the right account, or name the study: laybench recruit {study.name} --attach ID"
        )
    return result


def _look_up(result: Comparison, person: Person) -> None:
    """Someone on no list may be in a child study, or in a study that was made by hand."""
    if person.submission_id in result.submissions or not (found := result.service.submission(person.submission_id)):
        return
    if not result.listings.keys() & set(found.listings):
        listing = result.service.listing(found.listings[-1])
        if not (listing and leads_here(listing, result.study, result.recruiter)):
            return
        result.new_listings.append(listing)
        result.add(listing)
    result.submissions[found.id] = found


def _changes(who: Participant, submission: Submission | None) -> dict[str, object]:
    standing, exclusion = submission and submission.standing, who.exclusion
    if exclusion in (None, RETURNED):
        # To return a submission is to take back consent to its use.
        is_taken_back = standing == "returned" and who.status == "finished"
        exclusion = STRANGER if submission is None else RETURNED if is_taken_back else None
    wanted = {"exclusion": exclusion, "seated": who.seated and standing not in ("returned", "timed out", "rejected")}
    return {name: value for name, value in wanted.items() if getattr(who, name) != value}


def _update(connection: Connection, who: Participant, submission: Submission | None) -> None:
    theirs = strangers.c.participant_id == who.id
    answered_then = connection.scalar(select(strangers.c.answered).where(theirs))
    if submission is None and answered_then is None:
        connection.execute(insert(strangers).values(participant_id=who.id, answered=who.answered))
    elif submission and answered_then is not None:
        connection.execute(delete(strangers).where(theirs))
        # A catch trial failed since then left no mark, so only someone who has not answered since counts again.
        if who.exclusion == STRANGER and who.answered == answered_then:
            who = records.change(connection, who, exclusion=None)
    records.change(connection, who, **_changes(who, submission))


def _progress(who: Participant) -> str:
    return f"{who.status.replace('_', ' ')} here, with {who.answered} answered"


def _handed_in(submission: Submission) -> str:
    return f"{submission.status}, code {json.dumps(submission.code or 'NOCODE')[:40]}"  # anyone may type anything
