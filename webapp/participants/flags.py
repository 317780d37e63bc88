"""Flags for review. They exclude nobody unless the study file says so, and never withhold pay."""

from collections.abc import Iterable

from webapp.studyfile.spec import Flag, Review

MEANINGS: dict[Flag, str] = {
    "fast": "Answered implausibly fast",
    "one_answer": "Gave one answer throughout",
    "away": "Spent long in another tab",
    "automated": "Used an automated browser",
    "too_accurate": "Was implausibly accurate",
    "translated": "Had the page translated",
    "copied": "Copied a case",
    "pasted": "Pasted an answer",
}


def with_flags(stored: str, raised: Iterable[Flag]) -> str:
    """A participant's flags are stored, and exported, with spaces between them."""
    present = {*stored.split(), *raised}
    return " ".join(flag for flag in MEANINGS if flag in present)


def exclusion_for(flags: str, review: Review) -> str | None:
    return next((f"flagged_{flag}" for flag in flags.split() if flag in review.exclude), None)
