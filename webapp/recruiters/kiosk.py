"""A shared tablet, on which a supervisor starts each person under a study code.

While someone has the tablet, a cookie holds their code and a random id for the sitting, which serves as the
submission id. The consent page's address holds only a signature of that cookie, so the browser's history has no code,
and the address stops working when the cookie goes.
"""

import hmac
from collections.abc import Mapping

from flask import request

from webapp.database import read
from webapp.database.keys import keyed_hash
from webapp.recruiters.base import Arrival, Recruiter, WayOut
from webapp.studies.store import Study

COOKIE = "kiosk"


def signature(study: Study, text: str) -> str:
    """Made with a key of the database's, so that it cannot be worked out from any other link."""
    with read() as connection:
        return keyed_hash(connection, f"kiosk {study.link_key} {text}").hex()[:32]


def is_signed(study: Study, text: str, given: str) -> bool:
    return hmac.compare_digest(signature(study, text).encode(), given.encode())


class Kiosk(Recruiter):
    name = "kiosk"

    def label(self, study: Study) -> str:
        return "For a kiosk's supervisor"

    def key(self, study: Study) -> str:
        return signature(study, "supervisor")

    def link(self, study: Study, base_url: str) -> str:
        """The supervisor's page, which leads on to the consent page."""
        return super().link(study, base_url).replace("/kiosk?", "/kiosk/next?")

    def has_key(self, study: Study, parameters: Mapping[str, str]) -> bool:
        return is_signed(study, f"sitting {request.cookies.get(COOKIE, '')}", parameters.get("ticket", ""))

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        sitting, _, code = request.cookies[COOKIE].partition(".")
        return Arrival(worker_id=code, submission_id=sitting)

    def usual_spelling(self, worker_id: str) -> str:
        return worker_id.upper()

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        say = study.frozen.say
        return WayOut(say("kiosk_hand_back"), url=self.link(study, ""), advice=say("kiosk_advice"))
