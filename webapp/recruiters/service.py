"""What a recruiter's API must be able to do, in Laybench's own words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from analysis.errors import InputError
from webapp.studies.store import Study

LOOPBACK = ("127.0.0.1", "localhost", "::1")
Standing = Literal["active", "submitted", "approved", "returned", "timed out", "rejected", "other"]


class ServiceError(InputError):
    """A call failed, and may or may not have taken effect."""


class Declined(ServiceError):
    """A call failed, and certainly changed nothing."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Listing:
    """A study as the recruiter lists it. Approving a submission pays `reward_cents`."""

    id: str
    url: str
    places: int
    reward_cents: int
    is_draft: bool
    is_paused: bool = False
    is_recruiting: bool = False
    currency: str | None = None


@dataclass(frozen=True)
class Submission:
    """One person's place in a listing. `listings` holds the listing's id, and then its parent's if it has one."""

    id: str
    worker_id: str
    listings: tuple[str, ...]
    standing: Standing
    status: str  # as the recruiter spells it, for the researcher to read
    code: str | None
    bonuses: tuple[int, ...] | None = None  # cents; None if they were not read


@dataclass(frozen=True)
class Quote:
    """Bonuses that are set up and not yet paid."""

    id: str
    cents: float
    total_cents: int  # with fees and tax


class Service(ABC):
    """Every method may raise `ServiceError`. None may be called inside a database transaction."""

    bonuses_per_call: int
    is_rehearsal: bool  # a stand-in on this machine plays the recruiter

    @abstractmethod
    def listing(self, listing_id: str) -> Listing | None: ...

    @abstractmethod
    def find_listing(self, study: Study) -> Listing | None:
        """The listing that `save_draft` once made for this study, in case its id has been lost."""

    @abstractmethod
    def save_draft(self, study: Study, url: str, places: int, listing_id: str | None = None) -> Listing:
        """Create a draft, or bring one up to date."""

    @abstractmethod
    def publish(self, listing_id: str) -> None: ...

    @abstractmethod
    def set_paused(self, listing_id: str, paused: bool) -> None:
        """Pause a listing that is recruiting, or start one that is paused."""

    @abstractmethod
    def set_places(self, listing_id: str, total: int) -> None: ...

    @abstractmethod
    def submissions(self, listing_id: str) -> list[Submission]: ...

    @abstractmethod
    def submission(self, submission_id: str) -> Submission | None:
        """One submission with its bonuses, or None if the recruiter does not know it."""

    @abstractmethod
    def approve(self, submission_id: str) -> None:
        """Pay the reward. This must be safe to repeat."""

    @abstractmethod
    def quote(self, listing_id: str, bonuses: dict[str, int]) -> Quote:
        """Set up bonuses, given as cents by submission id. This must move no money."""

    @abstractmethod
    def pay(self, quote: Quote) -> None:
        """Ask once, and never retry."""
