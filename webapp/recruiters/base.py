"""What a recruiter must be able to do. Its own parameter names go no further than its module."""

import csv
import hmac
import io
import json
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
    """The two abstract methods make a recruiter that is paid by sheet. One with an API adds `service`."""

    name: str
    token_variable: str | None = None  # the environment variable that turns its API on
    framed_by: tuple[str, ...] = ()  # origins that may show participants' pages in a frame
    form_targets: tuple[str, ...] = ()  # origins that those pages may post to

    @abstractmethod
    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        """Read the parameters of a link that `has_key`, or raise `BadLink`."""

    @abstractmethod
    def way_out(self, study: Study, arrival: Arrival, reason: str) -> WayOut | None:
        """Where someone goes next. `reason` is finished, withdrawn, screened_out or the topic of a `Refusal`."""

    @property
    def token(self) -> str:
        return os.environ.get(self.token_variable, "").strip() if self.token_variable else ""

    def service(self, *, patient: bool = True) -> Service | None:
        """Its API, if there is one and a token for it. Unless `patient`, a call gives up within seconds."""
        return None

    def label(self, study: Study) -> str:
        """Whom the link is for, as the researcher reads it."""
        return f"For {self.name.title()}"

    def key(self, study: Study) -> str:
        """The key of this recruiter's link, from which no other link's can be worked out."""
        return hmac.digest(study.link_secret.encode(), self.name.encode(), "sha256").hex()[:32]

    def query(self, study: Study) -> str:
        """What follows the key in the link, such as placeholders that the recruiter fills in."""
        return ""

    def link(self, study: Study, base_url: str) -> str:
        address = f"{base_url.rstrip('/')}/s/{study.name}/{self.name}?key={self.key(study)}"
        query = self.query(study)
        return f"{address}&{query}" if query else address

    def has_key(self, study: Study, parameters: Mapping[str, str]) -> bool:
        return _gives_key(parameters, self.key(study)) or self.has_old_key(study, parameters)

    def has_old_key(self, study: Study, parameters: Mapping[str, str]) -> bool:
        """Whether this is a link as release 0.1 printed it, of a study that was launched by then."""
        old_key = json.loads(study.old_keys).get(self.name)
        return old_key is not None and _gives_key(parameters, old_key)

    def admits(self, study: Study) -> bool:
        """Whether newcomers may use this link."""
        return True

    def usual_spelling(self, worker_id: str) -> str:
        """Ids that differ only in letter case are one person's."""
        return worker_id.lower()

    def fee(self, study: Study) -> Decimal:
        """The recruiter's charge, as a share of what participants are paid."""
        return Decimal(0)

    def check_terms(self, study: Study, minutes: float) -> None:
        """Raise `InputError` if the study's pay, for work of this length, breaks the recruiter's rules."""
        return None

    def notes(self, study: Study) -> dict[str, str]:
        """What the researcher should know before paying someone, by worker id."""
        return {}

    def sheets(self, study: Study, payees: Sequence[Payee]) -> list[Sheet]:
        """What the researcher needs in order to pay by hand."""
        currency = study.frozen.spec.pay.currency
        notes = self.notes(study)
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["participant", "worker_id", "submission_id", "base", "bonus", "total", "currency", "note"])
        for participant, worker, submission, reward, bonus in payees:
            ids = [participant, as_text(worker), as_text(submission or "")]
            amounts = [decimal_amount(cents) for cents in (reward, bonus, reward + bonus)]
            writer.writerow([*ids, *amounts, currency, notes.get(worker, "")])
        purpose = f"Pay these people, who came by the {self.name} recruiter"
        if any(payee.worker_id in notes for payee in payees):
            purpose += ", after reading the notes in the last column"
        return [Sheet(f"{self.name}.csv", purpose, text.getvalue())]


def _gives_key(parameters: Mapping[str, str], key: str) -> bool:
    return hmac.compare_digest(parameters.get("key", "").encode(), key.encode())


def required_id(parameters: Mapping[str, str], name: str) -> str:
    value = parameters.get(name, "").strip()
    if not _ID.fullmatch(value):
        raise BadLink(name)
    return value


def decimal_amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
