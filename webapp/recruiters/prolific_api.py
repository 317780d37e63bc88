"""Prolific's studies, submissions and bonuses. Amounts are cents, except in `csv_bonuses`."""

from collections.abc import Callable, Iterator
from itertools import count
from math import ceil, sqrt
from typing import Any, TypeVar

from analysis.progress import track
from webapp.money import to_cents
from webapp.recruiters.base import decimal_amount
from webapp.recruiters.prolific import completion_codes, derived
from webapp.recruiters.prolific_http import Http
from webapp.recruiters.service import LOOPBACK, Declined, Listing, Quote, Service, ServiceError, Standing, Submission
from webapp.studies.store import Study

PAGE_SIZE = 100
NOT_OURS = (400, 403, 404)
STANDINGS: dict[str, Standing] = {
    "RESERVED": "active",
    "ACTIVE": "active",
    "AWAITING REVIEW": "submitted",
    "APPROVED": "approved",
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
        name = _internal_name(study)
        try:
            found = [row["id"] for row in self._rows("/studies/") if row.get("internal_name") == name]
        except Declined as refusal:
            if refusal.status not in (404, 405):  # Prolific answers 404 where a page would be empty
                raise
            return None
        return self.listing(found[0]) if found else None

    def save_draft(self, study: Study, url: str, places: int, listing_id: str | None = None) -> Listing:
        spec = study.frozen.spec
        settings, minutes = spec.recruiters.prolific, spec.minutes
        about = [study.frozen.say("about_minutes", minutes=minutes) + ".", *study.frozen.payment_terms()]
        body = {
            "name": spec.title,
            "internal_name": _internal_name(study),
            "description": " ".join([settings.description, *about]).strip(),
            "external_study_url": url,
            "prolific_id_option": "url_parameters",
            "completion_codes": completion_codes(study),
            "total_available_places": places,
            "estimated_completion_time": minutes,
            "maximum_allowed_time": ceil(2 + 4 * minutes + 2 * sqrt(minutes)),  # leaves time to wait for a seat
            "reward": to_cents(spec.pay.base),
        }
        chosen = {
            "project": settings.project,
            "filters": settings.filters,
            "device_compatibility": settings.devices,
            "content_warnings": settings.content_warnings,
        }
        body |= {key: value for key, value in chosen.items() if value}  # the rest may be set on Prolific's own pages
        if listing_id:
            return _parse(_listing, self.http.call("PATCH", f"/studies/{listing_id}/", json=body, repeatable=True))
        return _parse(_listing, self.http.call("POST", "/studies/", json={"filters": [], **body}, repeatable=False))

    def publish(self, listing_id: str) -> None:
        self._move(listing_id, "PUBLISH")

    def set_paused(self, listing_id: str, paused: bool) -> None:
        self._move(listing_id, "PAUSE" if paused else "START")

    def set_places(self, listing_id: str, total: int) -> None:
        self.http.call("PATCH", f"/studies/{listing_id}/", json={"total_available_places": total}, repeatable=True)

    def submissions(self, listing_id: str) -> list[Submission]:
        def read(row: Any) -> Submission:
            standing, code = STANDINGS.get(row["status"], "other"), row.get("study_code")
            return Submission(row["id"], row["participant_id"], (listing_id,), standing, row["status"], code)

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
        return _parse(lambda it: Quote(it["id"], round(float(it["amount"]), 3), round(it["total_amount"])), reply)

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


def _internal_name(study: Study) -> str:
    return f"laybench {study.name} {derived(study, 'name')}"


def _parse(read: Callable[[Any], Parsed], reply: Any) -> Parsed:
    try:
        return read(reply)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ServiceError(f"Prolific's reply is not of the form expected ({error!r}). Try again later.") from error


def _page(reply: Any) -> tuple[list[Any], bool]:
    return list(reply["results"]), bool(((reply.get("_links") or {}).get("next") or {}).get("href"))


def _listing(reply: Any) -> Listing:
    return Listing(
        id=reply["id"],
        url=reply.get("external_study_url") or "",
        places=int(reply["total_available_places"]),
        reward_cents=round(reply["reward"]),
        is_draft=reply["status"] == "UNPUBLISHED",
        is_paused=reply["status"] == "PAUSED",
        is_recruiting=reply["status"] == "ACTIVE",
        currency=reply.get("currency_code"),
    )


def _submission(reply: Any) -> Submission:
    return Submission(
        id=reply["id"],
        worker_id=reply["participant"],
        listings=tuple(filter(None, (reply["study_id"], reply.get("parent_study_id")))),
        standing=STANDINGS.get(reply["status"], "other"),
        status=reply["status"],
        code=reply.get("entered_code"),
        bonuses=tuple(map(round, reply["bonus_payments"] or ())) if "bonus_payments" in reply else None,
    )
