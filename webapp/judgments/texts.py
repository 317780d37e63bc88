"""A case's texts as one trial shows them, with the levels of its attributes.

Every text is rendered at launch. An attribute that is only printed leaves a gap, which is filled for each trial. One
that a template computes with has the texts rendered for each of its levels.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import escape

from webapp.judgments.content import ConditionContent, Drawn
from webapp.judgments.design_keys import Written
from webapp.studyfile.frozen import Frozen

_GAP = re.compile("\ue000([0-9]+)\ue001")  # characters for private use, which Markdown leaves alone


class Variants(Frozen):
    """A part's content for each combination of some attributes' levels, in the order of `itertools.product`."""

    attributes: list[str]
    contents: list[ConditionContent]


def gap(attribute_index: int) -> str:
    return f"\ue000{attribute_index}\ue001"


def level_text(level: Written, decimal_mark: str = ".") -> str:
    return f"{level:.12g}".replace(".", decimal_mark) if isinstance(level, float) else str(level)


class Texts:
    """`name` is a field of the content. One that is a list has an entry for each case, or none at all."""

    def __init__(
        self,
        content: ConditionContent,
        variants: Variants | None,
        attributes: Mapping[str, Sequence[Written]],
        decimal_mark: str,
    ) -> None:
        self._content = content
        self._variants = variants
        self._attributes = attributes
        self._mark = decimal_mark

    def html(self, name: str, drawn: Drawn) -> Any:
        return self._filled(self._entry(name, drawn), drawn, escape)

    def plain(self, name: str, drawn: Drawn) -> Any:
        """A text, or a list of them."""
        return self._filled(self._entry(name, drawn), drawn, str)

    def attributes_json(self, drawn: Drawn) -> str | None:
        """What is stored with an answer."""
        if not drawn.levels:
            return None
        return json.dumps({name: level_text(self._attributes[name][at]) for name, at in self._levels(drawn).items()})

    def _levels(self, drawn: Drawn) -> dict[str, int]:
        """A case that was drawn without attributes, as for a preview, has the first level of each."""
        return dict(zip(self._attributes, drawn.levels or [0] * len(self._attributes), strict=True))

    def _entry(self, name: str, drawn: Drawn) -> Any:
        content = self._content
        if self._variants:
            levels = self._levels(drawn)
            index = 0
            for attribute in self._variants.attributes:
                index = index * len(self._attributes[attribute]) + levels[attribute]
            content = self._variants.contents[index]
        value = getattr(content, name)
        if not isinstance(value, list):
            return value
        return value[drawn.place] if value else None

    def _filled(self, entry: Any, drawn: Drawn, write: Callable[[str], str]) -> Any:
        if not entry or not self._attributes:
            return entry
        if isinstance(entry, list):
            return [self._filled(text, drawn, write) for text in entry]
        chosen = [level_text(self._attributes[name][at], self._mark) for name, at in self._levels(drawn).items()]
        texts = {gap(index): str(write(text)) for index, text in enumerate(chosen)}
        return _GAP.sub(lambda found: texts.get(found[0], found[0]), entry)
