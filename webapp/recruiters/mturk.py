"""Mechanical Turk's ExternalQuestion: preview, frame and externalSubmit."""

from collections.abc import Mapping

from webapp.recruiters.base import Arrival, BadLink, Recruiter, WayOut, required_id
from webapp.studies.store import Study

LIVE = "https://www.mturk.com"
SANDBOX = "https://workersandbox.mturk.com"
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"


class MTurk(Recruiter):
    name = "mturk"
    framed_by = ("https://*.mturk.com",)
    form_targets = (LIVE, SANDBOX)

    def query(self, study: Study) -> str:
        return ""  # MTurk appends its own parameters

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        assignment = required_id(parameters, "assignmentId")
        if assignment == PREVIEW:
            return Arrival(may_consent=False)
        worker, hit = required_id(parameters, "workerId"), required_id(parameters, "hitId")
        submit_to = parameters.get("turkSubmitTo", "").rstrip("/")
        if submit_to not in self.form_targets:
            raise BadLink("turkSubmitTo")
        return Arrival(worker, assignment, {"hit": hit, "submit_to": submit_to}, is_test=submit_to == SANDBOX)

    def admits(self, study: Study, *, ids_are_checked: bool) -> bool:
        """This link has no key and nobody to vouch for its ids, so it would be a way round another's checks."""
        enabled = study.frozen.spec.recruiters.mturk.enabled
        return not ids_are_checked if enabled is None else enabled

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
