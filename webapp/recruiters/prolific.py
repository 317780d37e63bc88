"""Prolific's study link and completion address."""

import re
from collections.abc import Mapping

from webapp.recruiters.base import Arrival, Recruiter, WayOut, required_id
from webapp.studies.store import Study

COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_REAL_ID = re.compile(r"[0-9a-f]{24}")


class Prolific(Recruiter):
    name = "prolific"

    def query(self, study: Study) -> str:
        return "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        worker, their_study, submission = (required_id(parameters, name).lower() for name in PARAMETERS)
        if not (_REAL_ID.fullmatch(worker) and _REAL_ID.fullmatch(submission)):
            return Arrival(is_test=True)  # Prolific's preview sends ids of another shape
        return Arrival(worker, submission, {"study": their_study})

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        if arrival.is_test or reason != "finished":
            return None
        label = study.frozen.say("return_to_recruiter", recruiter="Prolific")
        return WayOut(label, url=COMPLETION_URL + study.completion_code, code=study.completion_code)
