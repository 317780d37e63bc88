"""Prolific's studies, submissions and bonuses. Amounts are cents, except in `csv_bonuses`."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count
from typing import Any, TypeVar

from analysis.progress import track
from webapp.recruiters import prolific_rules
from webapp.recruiters.base import decimal_amount
from webapp.recruiters.prolific_draft import BLOCKLISTS, draft_body, internal_name
from webapp.recruiters.prolific_http import Http
from webapp.recruiters.service import (
    LOOPBACK,
    Blocklist,
    Declined,
    Funds,
    Listing,
    ListingState,
    Quote,
    Service,
    ServiceError,
    Standing,
    Submission,
)
from webapp.studies.store import Study

PAGE_SIZE = 100
NOT_OURS = (400, 403, 404)
STATES: dict[str, ListingState] = {
    "UNPUBLISHED": "draft",
    "SCHEDULED": "scheduled",
    "PUBLISHING": "publishing",
    "ACTIVE": "recruiting",
    "PAUSED": "paused",
    "AWAITING REVIEW": "full",
    "COMPLETED": "ended",
}
STANDINGS: dict[str, Standing] = {
    "RESERVED": "active",
    "ACTIVE": "active",
    "AWAITING REVIEW": "submitted",
    "APPROVED": "approved",
    "PARTIALLY APPROVED": "partly approved",
    "RETURNED": "returned",
    "TIMED-OUT": "timed out",
    "REJECTED": "rejected",
    "SCREENED OUT": "rejected",
}

Parsed = TypeVar("Parsed")


class ProlificApi(Service):
    bonuses_per_call = 200

    def __init__(self, http: Http) -> None:
        self.http = http
        self.is_rehearsal = http.client.base_url.host in LOOPBACK

    def listing(self, listing_id: str) -> Listing | None:
        return self._read(f"/studies/{listing_id}/", _listing) if listing_id.isalnum() else None

    def find_listing(self, study: Study) -> Listing | None:
        for row in self._studies():
            if row.get("internal_name") == internal_name(study):
                return self.listing(row["id"])
        return None

    def live_listings(self) -> list[Listing]:
        live = [row["id"] for row in self._studies() if STATES.get(row.get("status")) not in ("draft", "ended")]
        # The list of studies leaves out their links.
        listings = [self.listing(listing_id) for listing_id in track(live, "Reading the account's other studies")]
        return [listing for listing in listings if listing]

    def save_draft(
        self, study: Study, url: str, places: int, blocklist: Blocklist, listing_id: str | None = None
    ) -> Listing:
        if listing_id is None:
            body = draft_body(study, url, places, blocklist, filters_there=[])
            return _parse(_listing, self.http.call("POST", "/studies/", json={"filters": [], **body}, repeatable=False))
        path = f"/studies/{listing_id}/"
        body = draft_body(study, url, places, blocklist, filters_there=self._read(path, _filters) or [])
        return _parse(_listing, self.http.call("PATCH", path, json=body, repeatable=True))

    def publish(self, listing_id: str) -> None:
        self._move(listing_id, "PUBLISH")

    def pause(self, listing: Listing) -> None:
        self._move(listing.id, "CANCEL_PUBLISH" if listing.state == "scheduled" else "PAUSE")

    def start(self, listing_id: str) -> None:
        self._move(listing_id, "START")

    def fee(self) -> Decimal | None:
        reward = 1000  # a large order, so that rounding to cents hides nothing of the rate
        places = 100
        order = {"reward": reward, "total_available_places": places}
        try:
            reply = self.http.call("POST", "/study-cost-calculator/", json=order, repeatable=True)
        except Declined as refusal:
            if refusal.status in NOT_OURS:
                return None
            raise
        cost = _parse(lambda calculated: round(calculated["total_cost"]), reply)
        return round(Decimal(cost) / (reward * places) - 1, 4)

    def funds(self, listing: Listing) -> Funds | None:
        if listing.project is None:
            return None
        workspace = self._read(f"/projects/{listing.project}/", lambda project: project.get("workspace"))
        if workspace is None:
            return None
        return self._read(f"/workspaces/{workspace}/balance/", _funds)

    def least_reward(self, study: Study, minutes: float) -> int:
        return prolific_rules.least_reward(study, minutes)

    def code_meanings(self, study: Study) -> dict[str, str]:
        return prolific_rules.code_meanings(study)

    def set_places(self, listing_id: str, total: int) -> None:
        self.http.call("PATCH", f"/studies/{listing_id}/", json={"total_available_places": total}, repeatable=True)

    def submissions(self, listing_id: str) -> list[Submission]:
        def read(row: Any) -> Submission:
            return Submission(
                id=row["id"],
                worker_id=row["participant_id"],
                listings=(listing_id,),
                standing=_standing(row),
                status=row["status"],
                code=row.get("study_code"),
                return_asked_at=_moment(row.get("return_requested")),
            )

        rows = self._rows("/submissions/", study=listing_id, ordering="started_at")
        return [_parse(read, row) for row in track(rows, "Listing submissions")]

    def submission(self, submission_id: str) -> Submission | None:
        return self._read(f"/submissions/{submission_id}/", _submission)

    def approve(self, submission_id: str) -> None:
        self.http.call("POST", f"/submissions/{submission_id}/transition/", json={"action": "APPROVE"}, repeatable=True)

    def quote(self, listing_id: str, bonuses: dict[str, int]) -> Quote:
        lines = "\n".join(f"{submission},{decimal_amount(cents)}" for submission, cents in bonuses.items())
        body = {"study_id": listing_id, "csv_bonuses": lines}
        reply = self.http.call("POST", "/submissions/bonus-payments/", json=body, repeatable=True)
        return _parse(_quote, reply)

    def pay(self, quote: Quote) -> None:
        self.http.call("POST", f"/bulk-bonus-payments/{quote.id}/pay/", repeatable=False)

    def _move(self, listing_id: str, action: str) -> None:
        self.http.call("POST", f"/studies/{listing_id}/transition/", json={"action": action}, repeatable=False)

    def _read(self, path: str, read: Callable[[Any], Parsed]) -> Parsed | None:
        try:
            return _parse(read, self.http.call("GET", path, repeatable=True))
        except Declined as refusal:
            if refusal.status in NOT_OURS:
                return None
            raise

    def _studies(self) -> list[Any]:
        try:
            return list(self._rows("/studies/"))
        except Declined as refusal:
            if refusal.status != 404:  # Prolific answers 404 where a page would be empty
                raise
            return []

    def _rows(self, path: str, **query: str) -> Iterator[Any]:
        """Pages are asked for by number, so that the token never goes to an address that a reply names."""
        for page in count(1):
            asked = {**query, "page": page, "page_size": PAGE_SIZE}
            try:
                reply = self.http.call("GET", path, params=asked, repeatable=True)
            except Declined as refusal:
                if refusal.status == 404 and page > 1:
                    return
                raise
            rows, has_more = _parse(_page, reply)
            yield from rows
            if not (rows and has_more):
                return


def _parse(read: Callable[[Any], Parsed], reply: Any) -> Parsed:
    try:
        return read(reply)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ServiceError(f"Prolific's reply is not of the form expected ({error!r}). Try again later.") from error


def _page(reply: Any) -> tuple[list[Any], bool]:
    links = reply.get("_links") or {}
    following = links.get("next") or {}
    return list(reply["results"]), bool(following.get("href"))


def _listing(reply: Any) -> Listing:
    blocklists = [screener for screener in _filters(reply) if screener.get("filter_id") in BLOCKLISTS]
    return Listing(
        id=reply["id"],
        url=reply.get("external_study_url") or "",
        places=int(reply["total_available_places"]),
        reward_cents=round(reply["reward"]),
        state=STATES.get(reply["status"], "other"),
        status=reply["status"],
        project=reply.get("project"),
        blocked=frozenset(value for screener in blocklists for value in screener["selected_values"]),
    )


def _filters(reply: Any) -> list[dict[str, Any]]:
    return list(reply.get("filters") or ())


def _funds(reply: Any) -> Funds:
    return Funds(round(reply["available_balance"]), reply["currency_code"])


def _quote(reply: Any) -> Quote:
    return Quote(reply["id"], round(float(reply["amount"]), 3), round(reply["total_amount"]))


def _submission(reply: Any) -> Submission:
    listings = [reply["study_id"]]
    if reply.get("parent_study_id"):
        listings.append(reply["parent_study_id"])
    bonuses = None
    if "bonus_payments" in reply:
        bonuses = tuple(round(cents) for cents in reply["bonus_payments"] or ())
    return Submission(
        id=reply["id"],
        worker_id=reply["participant"],
        listings=tuple(listings),
        standing=_standing(reply),
        status=reply["status"],
        code=reply.get("entered_code"),
        return_asked_at=_moment(reply.get("return_requested")),
        bonuses=bonuses,
    )


def _standing(reply: Any) -> Standing:
    standing = STANDINGS.get(reply["status"], "other")
    if standing == "submitted" and reply.get("return_requested"):
        return "asked to return"
    return standing


def _moment(text: str | None) -> int | None:
    if not text:
        return None
    moment = datetime.fromisoformat(text)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
