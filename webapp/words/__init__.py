"""Every word that a participant reads and that a study file does not otherwise set. `[words]` overrides them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@cache
def default_words() -> dict[str, str]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text(encoding="utf-8")).items()}


class Words:
    """Call it with a key, and a value for each `{placeholder}` in that key's text."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self._texts = {**default_words(), **(chosen or {})}

    def __call__(self, key: str, /, **values: object) -> str:
        text = self._texts[key]
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", str(value))
        return text
