"""What a recruiter must be able to do. Its own parameter names go no further than its module."""

import csv
import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from analysis.export.format import as_text
from webapp.recruiters.service import Service
from webapp.studies.store import Study

_ID = re.compile(r"\w[\w.@+=:-]{0,127}")


class BadLink(Exception):
    """The link lacks something, or a placeholder in it was never filled in."""


@dataclass(frozen=True)
class Arrival:
    """Who a link says that someone is. Without a worker id they are an unpaid volunteer, or a test run."""

    worker_id: str | None = None
    submission_id: str | None = None
    details: dict[str, str] = field(default_factory=dict)
    is_test: bool = False
    may_consent: bool = True

    @property
    def is_volunteer(self) -> bool:
        return self.worker_id is None and self.may_consent and not self.is_test


@dataclass(frozen=True)
class WayOut:
    """How to go back to the recruiter: a link, or a form to post if there are `fields`."""

    label: str
    url: str | None = None
    code: str | None = None
    fields: dict[str, str] | None = None
    advice: str | None = None


class Payee(NamedTuple):
    """One person on a payment sheet. The reward is what approving their work pays, and the bonus is the rest."""

    participant: str
    worker_id: str
    submission_id: str | None
    reward_cents: int
    bonus_cents: int


class Sheet(NamedTuple):
    file: str
    purpose: str
    text: str


class Recruiter(ABC):
    """The three abstract methods make a recruiter that is paid by sheet. One with an API adds `service`."""

    name: str
    token_variable: str | None = None  # the environment variable that turns its API on
    framed_by: tuple[str, ...] = ()  # origins that may show participants' pages in a frame
    form_targets: tuple[str, ...] = ()  # origins that those pages may post to

    @abstractmethod
    def query(self, study: Study) -> str:
        """The query string of the link that the researcher hands out."""

    @abstractmethod
    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        """Read a link's parameters, or raise `BadLink`."""

    @abstractmethod
    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        """Where someone goes next. `reason` is finished, withdrawn, screened_out or the topic of a `Refusal`."""

    @property
    def token(self) -> str:
        return os.environ.get(self.token_variable, "").strip() if self.token_variable else ""

    def service(self, *, patient: bool = True) -> Service | None:
        """Its API, if there is one and a token for it. Unless `patient`, a call gives up within seconds."""
        return None

    def admits(self, study: Study, *, ids_are_checked: bool) -> bool:
        """Whether newcomers may use this link, given whether the study checks ids with any recruiter."""
        return True

    def fee(self, study: Study) -> Decimal:
        """The recruiter's charge, as a share of what participants are paid."""
        return Decimal(0)

    def check_terms(self, study: Study, minutes: float) -> None:
        """Raise `InputError` if the study's pay, for work of this length, breaks the recruiter's rules."""
        return None

    def sheets(self, study: Study, payees: Sequence[Payee]) -> list[Sheet]:
        """What the researcher needs in order to pay by hand."""
        text, currency = io.StringIO(), study.frozen.spec.pay.currency
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["participant", "worker_id", "submission_id", "base", "bonus", "total", "currency"])
        for participant, worker, submission, reward, bonus in payees:
            amounts = map(decimal_amount, (reward, bonus, reward + bonus))
            writer.writerow([participant, as_text(worker), as_text(submission or ""), *amounts, currency])
        return [Sheet(f"{self.name}.csv", f"Pay these people, who came by the {self.name} recruiter", text.getvalue())]

    def link(self, study: Study, base_url: str) -> str:
        return f"{base_url.rstrip('/')}/s/{study.name}/{self.name}?{self.query(study)}".rstrip("?")


def required_id(parameters: Mapping[str, str], name: str) -> str:
    value = parameters.get(name, "").strip()
    if not _ID.fullmatch(value):
        raise BadLink(name)
    return value


def decimal_amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
