"""Which trials someone may have seen before a reload or a return. The server keeps this, since a page forgets.

A page says so before it shows its first trial of a step, and then goes from trial to trial by itself. If a second page
begins in the same step, every trial that the first had been sent, and did not report, may have been seen.
"""

from collections.abc import Iterable
from typing import Any

Notes = dict[str, Any]

PAGE = "battery_page"  # the random name of the page that is playing
ATTEMPTS = "battery_attempts"  # by position, where it is not the first
FORGOTTEN: Notes = {PAGE: None, ATTEMPTS: None}


def attempt_at(notes: Notes, position: int) -> int:
    return notes.get(ATTEMPTS, {}).get(str(position), 1)


def after_beginning(notes: Notes, page: str, *, sent: Iterable[int], has_reported: bool) -> Notes:
    """The notes to change when `page` begins. `sent` has the positions that a page is sent at this point."""
    if notes.get(PAGE) == page:  # the same request again
        return {}
    if PAGE not in notes and not has_reported:
        return {PAGE: page}
    return {PAGE: page, ATTEMPTS: {str(position): min(attempt_at(notes, position) + 1, 1000) for position in sent}}
