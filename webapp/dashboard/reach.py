"""Whether the address that participants are given reaches this server."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlalchemy import Connection

from webapp.dashboard.frame import address_in_use
from webapp.hosting import public_url
from webapp.jobs import store
from webapp.jobs.store import Job
from webapp.jobs.work import Work
from webapp.public_address import address_problem
from webapp.recruiters.service import LOOPBACK


@dataclass(frozen=True)
class Reach:
    url: str
    is_set: bool  # by PUBLIC_URL
    check: Job | None  # the latest, unless that was of another address

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK

    @property
    def is_secure(self) -> bool:
        return self.url.startswith("https:")


def reach(connection: Connection) -> Reach:
    url = address_in_use()
    check = store.latest(connection, check_address, None)
    if check and check.result and check.result["url"] != url:
        check = None
    return Reach(url, public_url() is not None, check)


def check_address(work: Work, *, url: str) -> dict[str, str | None]:
    work.step(f"Calling {url}")
    return {"url": url, "problem": address_problem(url)}
