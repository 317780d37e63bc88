"""A study as Prolific's API wants it described."""

import re
from collections.abc import Collection
from html import escape
from math import ceil, sqrt
from typing import Any

from markdown_it import MarkdownIt

from webapp.money import to_cents
from webapp.recruiters.prolific_rules import completion_codes, derived
from webapp.recruiters.service import Blocklist
from webapp.studies.store import Study

BLOCKED_STUDIES = "previous_studies_blocklist"
BLOCKED_WORKERS = "custom_blocklist"
BLOCKLISTS = (BLOCKED_STUDIES, BLOCKED_WORKERS)

Filters = list[dict[str, Any]]

# Only what makes tags that Prolific keeps. A link stays as it was typed, so that its address is not lost.
_markdown = MarkdownIt("zero").enable(["emphasis", "strikethrough", "list", "heading", "escape", "entity"])


def internal_name(study: Study) -> str:
    return f"laybench {study.name} {derived(study, 'name')}"


def draft_body(study: Study, url: str, places: int, blocklist: Blocklist, *, filters_there: Filters) -> dict[str, Any]:
    """Whatever the study file does not set is left out, so that it may be set on Prolific's own pages."""
    spec = study.frozen.spec
    settings = spec.recruiters.prolific
    body = {
        "name": spec.title,
        "internal_name": internal_name(study),
        "description": _description(study),
        "external_study_url": url,
        "prolific_id_option": "url_parameters",
        "completion_codes": completion_codes(study),
        "total_available_places": places,
        "estimated_completion_time": spec.minutes,
        "maximum_allowed_time": ceil(2 + 4 * spec.minutes + 2 * sqrt(spec.minutes)),  # leaves time to wait for a seat
        "reward": to_cents(spec.pay.base),
        "submissions_config": {"max_concurrent_submissions": settings.max_concurrent_submissions},
    }
    filters = _blocking(settings.filters or filters_there, BLOCKED_STUDIES, blocklist.listings)
    filters = _blocking(filters, BLOCKED_WORKERS, blocklist.workers)
    if filters != filters_there:
        body["filters"] = filters
    if settings.project:
        body["project"] = settings.project
    if settings.devices:
        body["device_compatibility"] = settings.devices
    if settings.content_warnings:  # Prolific takes one, so it gets the stronger
        body["content_warnings"] = ["explicit" if "explicit" in settings.content_warnings else "sensitive"]
    return body


def _description(study: Study) -> str:
    frozen = study.frozen
    written = _markdown.render(frozen.spec.recruiters.prolific.description)
    written = re.sub(r"<(/?)h[3-6]>", r"<\1h2>", written)  # Prolific has two levels of heading
    terms = [frozen.say("about_minutes", minutes=frozen.spec.minutes) + ".", *frozen.payment_terms()]
    return written + "".join(f"<p>{escape(term, quote=False)}</p>" for term in terms)


def _blocking(filters: Filters, filter_id: str, values: Collection[str]) -> Filters:
    """The filters, with `values` added to whatever that blocklist holds already."""
    if not values:
        return filters
    others = []
    blocked = set(values)
    for screener in filters:
        if screener.get("filter_id") == filter_id:
            blocked.update(screener.get("selected_values", ()))
        else:
            others.append(screener)
    return [*others, {"filter_id": filter_id, "selected_values": sorted(blocked)}]
