"""Prolific's study link, ways out and bulk forms."""

import os
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from analysis.errors import InputError
from webapp.database import read
from webapp.recruiters.base import Arrival, Payee, Recruiter, Sheet, WayOut, decimal_amount, required_id
from webapp.recruiters.listings import has_own_listing
from webapp.recruiters.prolific_rules import check_pay, return_code
from webapp.recruiters.service import Service
from webapp.studies.store import Study

API_URL = "https://api.prolific.com/api/v1"
APP_URL = "https://app.prolific.com"
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_REAL_ID = re.compile(r"[0-9a-f]{24}")


class Prolific(Recruiter):
    name = "prolific"
    token_variable = "PROLIFIC_API_TOKEN"

    def query(self, study: Study) -> str:
        return "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        worker, their_study, submission = (required_id(parameters, name).lower() for name in PARAMETERS)
        if not (_REAL_ID.fullmatch(worker) and _REAL_ID.fullmatch(submission)):
            return Arrival(is_test=True)  # Prolific's preview sends ids of another shape
        return Arrival(worker, submission, {"listing": their_study})

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        if arrival.is_test:
            return None
        say = study.frozen.say
        label = say("return_to_recruiter", recruiter="Prolific")
        home = os.environ.get("PROLIFIC_APP_URL") or APP_URL
        complete = f"{home}/submissions/complete?cc="
        if reason == "finished":
            return WayOut(label, url=complete + study.completion_code, code=study.completion_code)
        with read() as connection:
            has_codes = has_own_listing(connection, study.id, self.name)
        # A study made by hand lacks our return codes, and an unknown code would hand the work in as done.
        url = complete + return_code(study, reason) if has_codes else home
        return WayOut(label, url=url, advice=say("prolific_return"))

    def service(self, *, patient: bool = True) -> Service | None:
        token = self.token
        if not token:
            return None
        # httpx is slow to load, and is needed only with a token.
        from webapp.recruiters.prolific_api import ProlificApi
        from webapp.recruiters.prolific_http import Http

        url = os.environ.get("PROLIFIC_API_URL") or API_URL
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError(f"{self.token_variable} holds a space or an odd character. Copy the token alone.")
        if not re.match(r"https://\w|http://(127\.0\.0\.1|localhost)(:\d+)?(/|$)", url):
            raise InputError("PROLIFIC_API_URL must start with https://, unless it is on this machine. Unset it.")
        return ProlificApi(Http(url, token, patient=patient))

    def fee(self, study: Study) -> Decimal:
        return study.frozen.spec.recruiters.prolific.fee_percent / 100

    def check_terms(self, study: Study, minutes: float) -> None:
        check_pay(study, minutes)

    def sheets(self, study: Study, payees: Sequence[Payee]) -> list[Sheet]:
        approvals = "".join(f"{p.worker_id}\n" for p in payees if p.reward_cents)
        bonuses = "".join(f"{p.worker_id},{decimal_amount(p.bonus_cents)}\n" for p in payees if p.bonus_cents)
        sheets = [
            Sheet("prolific-approve.txt", "Paste into Prolific's bulk approve form", approvals),
            Sheet("prolific-bonuses.txt", "Paste into Prolific's bulk bonus form, once only", bonuses),
        ]
        return [sheet for sheet in sheets if sheet.text]
