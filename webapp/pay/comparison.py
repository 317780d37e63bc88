"""Set our participants beside a recruiter's submissions. Comparing changes nothing, until `apply`."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Connection, Row, delete, insert, select

from analysis.errors import InputError
from analysis.progress import track
from webapp.database import read
from webapp.database.tables import participants, workers
from webapp.participants import records
from webapp.participants.entry import worker_key
from webapp.participants.records import Participant
from webapp.pay import ledger
from webapp.pay.remedies import remedy
from webapp.pay.totals import IS_STRANGER
from webapp.recruiters import RECRUITERS
from webapp.recruiters.listings import known_listings, leads_here, remember, remember_fee
from webapp.recruiters.service import FREES_PLACE, PAYABLE, Listing, Service, Submission
from webapp.recruiters.tables import strangers
from webapp.studies.store import Study

# Reasons for exclusion.
STRANGER = "unknown_to_recruiter"
RETURNED = "returned"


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
    quoted_fee: Decimal | None = None
    listings: dict[str, Listing] = field(default_factory=dict)
    new_listings: list[Listing] = field(default_factory=list)
    submissions: dict[str, Submission] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.recruiter.title()

    @property
    def fee(self) -> Decimal:
        return RECRUITERS[self.recruiter].fee(self.study) if self.quoted_fee is None else self.quoted_fee

    @property
    def newest_listing(self) -> Listing | None:
        return next(reversed(self.listings.values()), None)

    def submission_of(self, person: Person) -> Submission | None:
        found = self.submissions.get(person.submission_id)
        return found if found and found.worker_id == person.worker_id else None

    def listing_of(self, submission: Submission) -> Listing:
        return next(self.listings[name] for name in reversed(submission.listings) if name in self.listings)

    def add(self, listing: Listing) -> None:
        self.listings[listing.id] = listing
        if listing.state != "draft":
            self.submissions |= {submission.id: submission for submission in self.service.submissions(listing.id)}

    def outdated(self) -> list[Person]:
        """Those of whom our record must change."""
        outdated = []
        for person in self.people:
            submission = self.submission_of(person)
            is_stranger = submission is None
            if is_stranger != person.was_stranger or _changes(person.participant, submission):
                outdated.append(person)
        return outdated

    def apply(self) -> None:
        for listing in self.new_listings:
            remember(self.study, self.recruiter, listing)
        if self.quoted_fee is not None:
            remember_fee(self.study, self.recruiter, self.quoted_fee)
        for person in self.outdated():
            with ledger.locked(self.study) as connection:
                _update(connection, records.by_id(connection, person.participant.id), self.submission_of(person))

    def differences(self) -> dict[str, list[str]]:
        """Lines for the researcher to read, under their headings."""
        unknown = f"Unknown to {self.title}, so neither paid nor counted"
        asked = "Asked to return their submission. Each place reopens once they do"
        partly = f"Partly approved on {self.title}, which does not say for how much, so left for you to resolve"
        ours_only = f"Finished here but not on {self.title}, so not paid until it is handed in there"
        theirs_only = f"Handed in on {self.title} but not finished here, so left for you to review there"
        found: dict[str, list[str]] = {heading: [] for heading in (unknown, asked, partly, ours_only, theirs_only)}
        meanings = self.service.code_meanings(self.study)
        for who, worker_id, submission in self._side_by_side():
            label = f"{records.code(who.id) if who else '-':6}  {worker_id}"
            if submission is None:
                found[unknown].append(f"{label}  {_progress(who)}")
                continue
            line = f"{label}  {_state_there(submission, meanings)}; {_progress(who)}"
            has_finished = who is not None and who.finished_at is not None
            if submission.standing == "asked to return":
                found[asked].append(line)
            elif submission.standing == "partly approved":
                found[partly].append(line)
            elif has_finished and submission.standing not in PAYABLE:
                found[ours_only].append(line)
            elif not has_finished and submission.standing in PAYABLE:
                found[theirs_only].append(line)
        return {heading: lines for heading, lines in found.items() if lines}

    def _side_by_side(self) -> list[tuple[Participant | None, str, Submission | None]]:
        """Each worker on either side, apart from those whose ids are erased."""
        rows: list[tuple[Participant | None, str, Submission | None]] = []
        unmatched = dict(self.submissions)
        for person in self.people:
            submission = self.submission_of(person)
            rows.append((person.participant, person.worker_id, submission))
            if submission:
                del unmatched[submission.id]
        with read() as connection:
            for submission in unmatched.values():
                if worker_key(connection, self.recruiter, submission.worker_id) not in self.erased_keys:
                    rows.append((None, submission.worker_id, submission))
        return rows


def compare(study: Study, recruiter: str, service: Service) -> Comparison:
    query = (
        records.SELECT_PARTICIPANTS.add_columns(
            workers.c.worker_id, workers.c.submission_id, IS_STRANGER.label("is_stranger"), workers.c.worker_key
        )
        .join(workers)
        .where(records.real_participants(study.id), participants.c.recruiter == recruiter)
        .order_by(participants.c.id)
    )
    with read() as connection:
        rows = connection.execute(query).all()
        known = known_listings(connection, study.id, recruiter)
    people = [_person(row) for row in rows if row.worker_id]
    erased_keys = {row.worker_key for row in rows if not row.worker_id}
    result = Comparison(study, recruiter, service, people, erased_keys)
    for listing_id in known:
        listing = service.listing(listing_id)
        if listing is None:
            command = f"run: laybench recruit {study.name} --detach {listing_id}"
            detach = remedy(command=command, page="detach it, on the Recruit page.")
            raise InputError(
                f"{recruiter.title()} shows no study {listing_id} to this API token. Check that the token is of the "
                f"right account. If you deleted that draft, {detach}"
            )
        result.add(listing)
    for person in track([p for p in people if p.submission_id not in result.submissions], "Looking up submissions"):
        _look_up(result, person)
    if people and not result.listings:
        attach = remedy(command=f"laybench recruit {study.name} --attach ID", page="attach it on the Recruit page.")
        raise InputError(
            f"No study that this API token sees on {recruiter.title()} is known to lead here. Check that the token is "
            f"of the right account, or name the study: {attach}"
        )
    if result.listings:  # a study that does not use this recruiter must not depend on its API
        result.quoted_fee = service.fee()
    return result


def _person(row: Row) -> Person:
    participant = Participant._make(row[: len(Participant._fields)])
    return Person(participant, row.worker_id, row.submission_id, row.is_stranger)


def _look_up(result: Comparison, person: Person) -> None:
    """Someone on no list may be in a child study, or in a study that was made by hand."""
    if person.submission_id in result.submissions:
        return
    found = result.service.submission(person.submission_id)
    if found is None:
        return
    if not result.listings.keys() & set(found.listings):
        listing = result.service.listing(found.listings[-1])
        if not (listing and leads_here(listing, result.study, result.recruiter)):
            return
        result.new_listings.append(listing)
        result.add(listing)
    result.submissions[found.id] = found


def _changes(who: Participant, submission: Submission | None) -> dict[str, object]:
    exclusion = who.exclusion
    if exclusion in (None, RETURNED):
        exclusion = _exclusion(who, submission)
    has_left = submission is not None and submission.standing in (*FREES_PLACE, "asked to return")
    wanted = {"exclusion": exclusion, "seated": who.seated and not has_left}
    return {name: value for name, value in wanted.items() if getattr(who, name) != value}


def _exclusion(who: Participant, submission: Submission | None) -> str | None:
    if submission is None:
        return STRANGER
    # To return a submission is to take back consent to its use. Someone so excluded gets no seat by carrying on.
    if submission.standing == "returned" and who.status in ("started", "finished"):
        return RETURNED
    return None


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


def _progress(who: Participant | None) -> str:
    if who is None:
        return "never consented with this submission"
    return f"{who.status.replace('_', ' ')} here, with {who.answered} answered"


def _state_there(submission: Submission, meanings: dict[str, str]) -> str:
    if submission.code in meanings:
        return f'{submission.status}, our code for "{meanings[submission.code]}"'
    if submission.code is None and submission.standing not in PAYABLE:
        return submission.status
    return f"{submission.status}, code {json.dumps(submission.code or 'NOCODE')[:40]}"  # anyone may type anything
