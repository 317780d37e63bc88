"""A paid link that the study file can fit to any recruiter that passes an id."""

from collections.abc import Mapping
from decimal import Decimal
from urllib.parse import quote

from webapp.recruiters.base import Arrival, BadLink, Recruiter, WayOut, required_id
from webapp.studies.store import Study


class Link(Recruiter):
    name = "link"

    def label(self, study: Study) -> str:
        return f"For other paid people (add &{study.frozen.spec.recruiters.link.id_parameter}=THEIR-ID)"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        for name in (study.frozen.spec.recruiters.link.id_parameter, "id"):
            if name in parameters:
                return Arrival(worker_id=required_id(parameters, name))
        if self.has_old_key(study, parameters):
            return Arrival()  # that link was the volunteers' too
        raise BadLink("id")

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        if arrival.worker_id is None:
            return None
        settings = study.frozen.spec.recruiters.link
        say = study.frozen.say
        code = None
        if reason == "finished":
            label = say("return_to_link")
            url = settings.completion_url
            code = settings.completion_code or (None if url else study.completion_code)
        else:
            label = say("return_to_sender")
            url = (settings.screened_out_url if reason == "screened_out" else None) or settings.return_url
        if url:
            url = url.replace("{id}", quote(arrival.worker_id, safe=""))
        return WayOut(label, url=url, code=code) if url or code else None

    def fee(self, study: Study) -> Decimal:
        return study.frozen.spec.recruiters.link.fee_percent / 100
