"""What a recruiter must be able to do. Its own parameter names go no further than its module."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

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


class Recruiter(ABC):
    name: str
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

    def link(self, study: Study, base_url: str) -> str:
        return f"{base_url.rstrip('/')}/s/{study.name}/{self.name}?{self.query(study)}".rstrip("?")


def required_id(parameters: Mapping[str, str], name: str) -> str:
    value = parameters.get(name, "").strip()
    if not _ID.fullmatch(value):
        raise BadLink(name)
    return value
