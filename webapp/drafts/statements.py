"""Where each key and heading stands in a study file's text, which must be valid TOML."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

KeyPath = tuple[str | int, ...]  # a number counts the entries of a list from 0

_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|""?(?!"))*+"{3,5}'''
    r"""|'''(?:[^']|''?(?!'))*+'{3,5}"""
    r"""|"(?:[^"\\]|\\.)*+"|'[^']*+'|#[^\n]*+|[][{}=\n]""",
    re.DOTALL,
)


class Statement(NamedTuple):
    """A heading, or a key with its value. It spans whole lines of the text."""

    path: KeyPath
    table: KeyPath  # the heading that it is or stands under
    start: int
    end: int
    comment: str  # at the end of its last line


def place_of(path: KeyPath) -> str:
    """As a problem names it.

    >>> place_of(("survey", 1, "text"))
    'survey[2].text'
    """
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def is_within(place: str, outer: str) -> bool:
    return place == outer or place.startswith((f"{outer}.", f"{outer}["))


def statements(text: str) -> Iterator[Statement]:
    table: KeyPath = ()
    entries: Counter[KeyPath] = Counter()
    for head, start, end, comment in _spans(text):
        if not head.startswith("["):
            yield Statement((*table, *_keys(head)), table, start, end, comment)
            continue
        *outer, last = _keys(head.strip("[]"))
        table = ()
        for key in outer:
            table = (*table, key)
            if entries[table]:
                table = (*table, entries[table] - 1)
        table = (*table, last)
        if head.startswith("[["):
            entries[table] += 1
            table = (*table, entries[table] - 1)
        yield Statement(table, table, start, end, comment)


def lines_of(text: str, places: list[str]) -> list[int | None]:
    """For each place, the line of its key, or else of the nearest table around it or of the first key inside it."""
    starts = {place_of(statement.path): statement.start for statement in statements(text)}
    lines = []
    for place in places:
        around = [known for known in starts if is_within(place, known)]
        inside = [known for known in starts if is_within(known, place)]
        nearest = max(around, key=len) if around else next(iter(inside), None)
        lines.append(None if nearest is None else text.count("\n", 0, starts[nearest]) + 1)
    return lines


def _spans(text: str) -> Iterator[tuple[str, int, int, str]]:
    """Each statement's heading or key as written, its start, its end and its comment."""
    start = 0
    depth = 0
    head_end = None
    comment = ""
    for token in _TOKEN.finditer(text + "\n"):
        sign = token[0]
        if sign in ("[", "{"):
            depth += 1
        elif sign in ("]", "}"):
            depth -= 1
        elif depth == 0 and sign[0] in "=#\n":
            if head_end is None:
                head_end = token.start()
            if sign[0] == "#":
                comment = sign
            if sign == "\n":
                head = text[start:head_end].strip()
                if head:
                    yield head, start, token.end(), comment
                start = token.end()
                head_end = None
                comment = ""


def _keys(dotted: str) -> list[str]:
    keys = []
    inner = tomllib.loads(f"{dotted} = 0")
    while isinstance(inner, dict):
        key = next(iter(inner))
        keys.append(key)
        inner = inner[key]
    return keys
