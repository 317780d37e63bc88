"""Mechanical Turk's ExternalQuestion: preview, frame and externalSubmit."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import select

from webapp.database import read
from webapp.database.tables import participants, workers
from webapp.recruiters.base import Arrival, BadLink, Recruiter, WayOut, required_id
from webapp.studies.store import Study

LIVE = "https://www.mturk.com"
SANDBOX = "https://workersandbox.mturk.com"
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"


class MTurk(Recruiter):
    name = "mturk"
    framed_by = ("https://*.mturk.com",)
    form_targets = (LIVE, SANDBOX)

    def label(self, study: Study) -> str:
        return "For Mechanical Turk"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        assignment = required_id(parameters, "assignmentId").upper()
        if assignment == PREVIEW:
            return Arrival(may_consent=False)
        worker = required_id(parameters, "workerId").upper()
        hit = required_id(parameters, "hitId")
        submit_to = parameters.get("turkSubmitTo", "").rstrip("/")
        if submit_to not in self.form_targets:
            raise BadLink("turkSubmitTo")
        return Arrival(worker, assignment, {"hit": hit, "submit_to": submit_to}, is_test=submit_to == SANDBOX)

    def admits(self, study: Study) -> bool:
        return study.frozen.spec.recruiters.mturk.enabled is not False

    def usual_spelling(self, worker_id: str) -> str:
        return worker_id.upper()

    def notes(self, study: Study) -> dict[str, str]:
        """An abandoned assignment passes to the next worker, and the first may still come back and finish."""
        finishers = (
            select(workers.c.submission_id, workers.c.worker_id)
            .join(participants)
            .where(workers.c.study_id == study.id, workers.c.worker_id.is_not(None))
            .where(participants.c.recruiter == self.name, participants.c.finished_at.is_not(None))
            .order_by(participants.c.id)
        )
        by_assignment: dict[str, list[str]] = defaultdict(list)
        with read() as connection:
            for assignment, worker in connection.execute(finishers):
                by_assignment[assignment].append(worker)
        notes = {}
        for sharing in by_assignment.values():
            if len(sharing) > 1:
                note = f"One assignment was finished by {' and '.join(sharing)}. MTurk pays only the one it lists."
                notes.update(dict.fromkeys(sharing, note))
        return notes

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        if arrival.submission_id is None:
            return None
        if reason != "finished":
            return WayOut("", advice=study.frozen.say("mturk_return"))
        return WayOut(
            study.frozen.say("return_to_recruiter", recruiter="Mechanical Turk"),
            url=f"{arrival.details['submit_to']}/mturk/externalSubmit",
            # MTurk drops a submission that has no second field.
            fields={
                "assignmentId": arrival.submission_id,
                "code": "TEST" if arrival.is_test else study.completion_code,
            },
        )
