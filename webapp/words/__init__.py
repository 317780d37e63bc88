"""Every word that a participant reads and that a study file does not otherwise set. `[words]` overrides them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from analysis.errors import suggest

PLACEHOLDER = re.compile(r"\{(\w+)\}")
BLANK = "Participants need this text. Write one, or leave the key out."
_FOLDER = Path(__file__).parent
_RETIRED = {"welcome_back"}  # no page shows these, but a study file may still translate them
_heard: ContextVar[set[tuple[str, str]] | None] = ContextVar("heard", default=None)


@cache
def default_words() -> dict[str, str]:
    return {key: text for file in sorted(_FOLDER.glob("*.toml")) for key, text in _read(file).items()}


def notice_words() -> set[str]:
    """The keys of the words that any study may need, and that are no part of what it asks or promises."""
    return set(_read(_FOLDER / "notices.toml"))


def _read(file: Path) -> dict[str, str]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


@contextmanager
def listening() -> Iterator[set[tuple[str, str]]]:
    """Collect the key and the text of every word that is said meanwhile."""
    heard: set[tuple[str, str]] = set()
    before = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(before)


def _is_label(text: str) -> bool:
    """A sentence can be done without, but not the words on a button or in a heading."""
    return text[-1:].isalpha()


def word_problems(chosen: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A sum of money must stay a placeholder, so that what is promised is what is paid."""
    for key, text in chosen.items():
        if key in _RETIRED:
            continue
        if key not in default_words():
            yield key, f"There is no such word. {suggest(key, default_words())}"
            continue
        if _is_label(default_words()[key]) and not text.strip():
            yield key, BLANK
        known = set(PLACEHOLDER.findall(default_words()[key]))
        used = set(PLACEHOLDER.findall(text))
        for name in sorted(used - known):
            yield key, f"{{{name}}} cannot be filled in here. {suggest(name, sorted(known))}"
        if "amount" in known - used:
            yield key, "Keep {amount} in this text, so that it always gives the sum that is paid."


class Words:
    """Call it with a key, and a value for each `{placeholder}` in that key's text."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self._texts = {**default_words(), **(chosen or {})}

    def __call__(self, key: str, /, **values: object) -> str:
        text = self._texts[key]
        heard = _heard.get()
        if heard is not None:
            heard.add((key, text))
        if not values:
            return text
        return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
