"""Every word that a participant reads and that a study file does not otherwise set. `[words]` overrides them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from analysis.errors import suggest

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@cache
def default_words() -> dict[str, str]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text(encoding="utf-8")).items()}


def word_problems(chosen: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A sum of money must stay a placeholder, so that what is promised is what is paid."""
    for key, text in chosen.items():
        if key not in default_words():
            yield key, f"There is no such word. {suggest(key, default_words())}"
            continue
        known, used = (set(PLACEHOLDER.findall(words)) for words in (default_words()[key], text))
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
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text
