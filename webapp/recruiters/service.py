"""What a recruiter's API must be able to do, in Laybench's own words."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from analysis.errors import InputError
from webapp.studies.store import Study

LOOPBACK = ("127.0.0.1", "localhost", "::1")

# A listing is full once all its places are handed in, and has ended once they are all approved or it is stopped.
# In neither state does it refill a place that is returned.
ListingState = Literal["draft", "scheduled", "publishing", "recruiting", "paused", "full", "ended", "other"]
Standing = Literal[
    "active",
    "submitted",
    "asked to return",
    "approved",
    "partly approved",
    "returned",
    "timed out",
    "rejected",
    "other",
]
PAYABLE = ("submitted", "approved")
FREES_PLACE = ("returned", "timed out", "rejected")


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
    state: ListingState
    status: str  # as the recruiter spells it, for the researcher to read
    project: str | None = None
    blocked: frozenset[str] = frozenset()  # the ids of the workers and the listings that its screeners keep out


@dataclass(frozen=True)
class Blocklist:
    """Whom a listing must not be offered to."""

    listings: Collection[str]
    workers: Collection[str]


@dataclass(frozen=True)
class Funds:
    """What the account can still spend."""

    cents: int
    currency: str


@dataclass(frozen=True)
class Submission:
    """One person's place in a listing. `listings` holds the listing's id, and then its parent's if it has one."""

    id: str
    worker_id: str
    listings: tuple[str, ...]
    standing: Standing
    status: str  # as the recruiter spells it, for the researcher to read
    code: str | None
    return_asked_at: int | None = None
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
    def live_listings(self) -> list[Listing]:
        """All the account's listings that are published or scheduled, and have not ended."""

    @abstractmethod
    def save_draft(
        self, study: Study, url: str, places: int, blocklist: Blocklist, listing_id: str | None = None
    ) -> Listing:
        """Create a draft, or bring one up to date."""

    @abstractmethod
    def publish(self, listing_id: str) -> None: ...

    @abstractmethod
    def pause(self, listing: Listing) -> None:
        """Pause a listing that is recruiting, or turn a scheduled one back into a draft."""

    @abstractmethod
    def start(self, listing_id: str) -> None:
        """Have a listing that is paused or full send people to its untaken places."""

    @abstractmethod
    def fee(self) -> Decimal | None:
        """The account's fee and tax, as a share of what participants are paid. None if the recruiter does not say."""

    @abstractmethod
    def funds(self, listing: Listing) -> Funds | None:
        """Those of the account that pays for this listing. None if the recruiter does not say."""

    @abstractmethod
    def least_reward(self, study: Study, minutes: float) -> int:
        """The cents that the recruiter demands for work of this length."""

    @abstractmethod
    def code_meanings(self, study: Study) -> dict[str, str]:
        """What each of the study's own completion codes stands for."""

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
