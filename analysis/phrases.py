"""Counts and lists in English. A web worker can load this, unlike the rest of a report's words."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """
    >>> count(1, "block"), count(1000, "case")
    ('1 block', '1,000 cases')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: Iterable[str]) -> str:
    """
    >>> series(["a", "b", "c"]), series(["a"])
    ('a, b and c', 'a')
    """
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last
