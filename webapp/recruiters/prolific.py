"""Prolific's study link, completion codes, rules on pay and bulk forms."""

import hmac
import os
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import ceil
from typing import Any

from analysis.errors import InputError
from webapp.database import read
from webapp.money import to_cents
from webapp.pay.listings import has_own_listing
from webapp.recruiters.base import Arrival, Payee, Recruiter, Sheet, WayOut, decimal_amount, required_id
from webapp.recruiters.service import Service
from webapp.studies.store import Study

API_URL = "https://api.prolific.com/api/v1"
APP_URL = "https://app.prolific.com"
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
HOURLY_MINIMUM = {"USD": 800, "GBP": 600}
HOURLY_ADVISED = {"USD": 1200, "GBP": 900}
# Each has a completion code that asks for the submission to be returned: its type, and the reason given.
RETURNS = {
    "declined": ("NO_CONSENT", "Did not consent"),
    "screened_out": ("OTHER", "Did not pass the comprehension check"),
    "withdrawn": ("OTHER", "Withdrew from the study"),
    "no_place": ("OTHER", "The study had no place for this participant"),
}
_REAL_ID = re.compile(r"[0-9a-f]{24}")


def derived(study: Study, purpose: str) -> str:
    """A code of the study's own, from which no other can be worked out."""
    return hmac.digest(study.link_key.encode(), purpose.encode(), "sha256").hex()[:8].upper()


def completion_codes(study: Study) -> list[dict[str, Any]]:
    """A code is shared and proves nothing, so none approves automatically."""
    codes = [(study.completion_code, "COMPLETED", {"action": "MANUALLY_REVIEW"})]
    for reason, (kind, told) in RETURNS.items():
        codes.append((derived(study, reason), kind, {"action": "REQUEST_RETURN", "return_reason": told}))
    return [{"code": code, "code_type": kind, "actions": [action]} for code, kind, action in codes]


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
        url = complete + derived(study, reason if reason in RETURNS else "no_place") if has_codes else home
        return WayOut(label, url=url, advice=say("prolific_return"))

    def service(self, *, patient: bool = True) -> Service | None:
        if not (token := self.token):
            return None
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
        pay, money = study.frozen.spec.pay, study.frozen.money
        if pay.currency not in HOURLY_MINIMUM:
            raise InputError(f"Prolific pays in USD or GBP, not {pay.currency}. Set pay.currency to your account's.")
        base, hourly = to_cents(pay.base), HOURLY_MINIMUM[pay.currency]
        least, advised = (ceil(rate * minutes / 60) for rate in (hourly, HOURLY_ADVISED[pay.currency]))
        if base < least:
            raise InputError(
                f"Base pay of {money(base)} for {minutes:g} minutes is {money(int(base * 60 / minutes))} an hour, "
                f"under Prolific's minimum of {money(hourly)}. Set pay.base to at least {decimal_amount(least)} "
                f"(Prolific advises {decimal_amount(advised)}) and launch the study again."
            )

    def sheets(self, study: Study, payees: Sequence[Payee]) -> list[Sheet]:
        approvals = "".join(f"{p.worker_id}\n" for p in payees if p.reward_cents)
        bonuses = "".join(f"{p.worker_id},{decimal_amount(p.bonus_cents)}\n" for p in payees if p.bonus_cents)
        sheets = [
            Sheet("prolific-approve.txt", "Paste into Prolific's bulk approve form", approvals),
            Sheet("prolific-bonuses.txt", "Paste into Prolific's bulk bonus form, once only", bonuses),
        ]
        return [sheet for sheet in sheets if sheet.text]
