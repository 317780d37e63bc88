"""Prolific's rates of pay, and the completion codes that a study has there."""

import hmac
from math import ceil
from typing import Any, NamedTuple

from analysis.errors import InputError
from webapp.money import to_cents
from webapp.recruiters.base import decimal_amount
from webapp.studies.store import Study

HOURLY_MINIMUM = {"USD": 800, "GBP": 600}
HOURLY_ADVISED = {"USD": 1200, "GBP": 900}


class ReturnCode(NamedTuple):
    """A completion code that asks for the submission to be returned."""

    code_type: str
    explanation: str


RETURNS = {
    "declined": ReturnCode("NO_CONSENT", "Did not consent"),
    "screened_out": ReturnCode("OTHER", "Did not pass the comprehension check"),
    "withdrawn": ReturnCode("OTHER", "Withdrew from the study"),
    "no_place": ReturnCode("OTHER", "The study had no place for this participant"),
}


def derived(study: Study, purpose: str) -> str:
    """A code of the study's own, from which no other can be worked out."""
    return hmac.digest(study.link_key.encode(), purpose.encode(), "sha256").hex()[:8].upper()


def return_code(study: Study, reason: str) -> str:
    return derived(study, reason if reason in RETURNS else "no_place")


def completion_codes(study: Study) -> list[dict[str, Any]]:
    """A code is shared and proves nothing, so none approves automatically."""
    codes = [{"code": study.completion_code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}]
    for reason, kind in RETURNS.items():
        action = {"action": "REQUEST_RETURN", "return_reason": kind.explanation}
        codes.append({"code": return_code(study, reason), "code_type": kind.code_type, "actions": [action]})
    return codes


def code_meanings(study: Study) -> dict[str, str]:
    meanings = {return_code(study, reason): kind.explanation for reason, kind in RETURNS.items()}
    return {study.completion_code: "Finished", **meanings}


def least_reward(study: Study, minutes: float) -> int:
    """In cents. In a currency that Prolific does not pay in, there is none."""
    return ceil(HOURLY_MINIMUM.get(study.frozen.spec.pay.currency, 0) * minutes / 60)


def check_pay(study: Study, minutes: float) -> None:
    pay = study.frozen.spec.pay
    money = study.frozen.money
    if pay.currency not in HOURLY_MINIMUM:
        raise InputError(f"Prolific pays in USD or GBP, not {pay.currency}. Set pay.currency to your account's.")
    base = to_cents(pay.base)
    least = least_reward(study, minutes)
    advised = ceil(HOURLY_ADVISED[pay.currency] * minutes / 60)
    if base < least:
        raise InputError(
            f"Base pay of {money(base)} for {minutes:g} minutes is {money(int(base * 60 / minutes))} an hour, "
            f"under Prolific's minimum of {money(HOURLY_MINIMUM[pay.currency])}. Set pay.base to at least "
            f"{decimal_amount(least)} (Prolific advises {decimal_amount(advised)}) and launch the study again."
        )
