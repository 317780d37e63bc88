"""An open link with an unguessable key."""

import hmac
from collections.abc import Mapping

from webapp.recruiters.base import Arrival, BadLink, Recruiter, WayOut, required_id
from webapp.studies.store import Study


class Link(Recruiter):
    name = "link"

    def query(self, study: Study) -> str:
        return f"key={study.link_key}"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        if not hmac.compare_digest(parameters.get("key", "").encode(), study.link_key.encode()):
            raise BadLink("key")
        return Arrival(worker_id=required_id(parameters, "id")) if "id" in parameters else Arrival()

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        return (
            WayOut(study.frozen.say("return_to_link"), code=study.completion_code)
            if arrival.worker_id and reason == "finished"
            else None
        )
