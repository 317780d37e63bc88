"""An open link with an unguessable key. The study file can fit it to any recruiter that passes an id."""

import hmac
from collections.abc import Mapping
from decimal import Decimal
from urllib.parse import quote

from webapp.recruiters.base import Arrival, BadLink, Recruiter, WayOut, required_id
from webapp.studies.store import Study


class Link(Recruiter):
    name = "link"

    def query(self, study: Study) -> str:
        return f"key={study.link_key}"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        if not hmac.compare_digest(parameters.get("key", "").encode(), study.link_key.encode()):
            raise BadLink("key")
        for name in (study.frozen.spec.recruiters.link.id_parameter, "id"):
            if name in parameters:
                return Arrival(worker_id=required_id(parameters, name))
        return Arrival()

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        if arrival.worker_id is None:
            return None
        settings, say, code = study.frozen.spec.recruiters.link, study.frozen.say, None
        if reason == "finished":
            label, url = say("return_to_link"), settings.completion_url
            code = settings.completion_code or (None if url else study.completion_code)
        else:
            label = say("return_to_sender")
            url = (settings.screened_out_url if reason == "screened_out" else None) or settings.return_url
        url = url and url.replace("{id}", quote(arrival.worker_id, safe=""))
        return WayOut(label, url=url, code=code) if url or code else None

    def fee(self, study: Study) -> Decimal:
        return study.frozen.spec.recruiters.link.fee_percent / 100
