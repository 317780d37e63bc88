"""The one description of what a step shows. Pages render it, and any other client reads it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import unescape
from typing import Any, ClassVar, Literal, NamedTuple

from markupsafe import Markup

from webapp.timeline.plain_text import plain_lines
from webapp.timeline.responses import Response, Unfit

Values = Mapping[str, list[str]]  # by the name of a field
_IMAGE = re.compile(r'<img data-image="([0-9a-f]+)" alt="([^"]*)">')


class Text(NamedTuple):
    html: str

    @property
    def plain(self) -> str:
        """With a line for each paragraph, item and row. A highlight is in brackets, and a bar is its number."""
        return "\n".join(plain_lines(self.html))


class Picture(NamedTuple):
    """`digest` finds the image among the study's. A browser gets an image only while it is on the screen."""

    digest: str
    alt: str


class Option(NamedTuple):
    value: str
    label: str


@dataclass(frozen=True)
class Field:
    """Something to fill in. A `multiple` takes several of its options, and any other field one value."""

    name: str
    type: Literal["choice", "multiple", "scale", "number", "text"]
    label: str
    options: Sequence[Option] = ()
    required: bool = False
    low: float | None = None
    high: float | None = None
    low_label: str | None = None
    high_label: str | None = None
    max_length: int | None = None


@dataclass(frozen=True, kw_only=True)
class Screen(ABC):
    """It holds only what the participant may see now."""

    template: ClassVar[str]

    heading: str
    wait_ms: int | None = None  # if set there are no fields: let this pass, and send the response to no values

    @abstractmethod
    def blocks(self) -> list[Text | Picture]:
        """What there is to read between the heading and the fields, in order."""

    def fields(self) -> list[Field]:
        return []

    def fields_by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields()}

    def response(self, values: Values) -> Response:
        """What the page would send with its fields filled in so."""
        raise Unfit("This screen has no fields to fill in.")

    def for_script(self) -> dict[str, Any]:
        """The screen as JSON, for a page that goes from trial to trial without loading again."""
        return {}


def paragraph(text: str) -> Text:
    return Text(str(Markup("<p>{}</p>").format(text)))


def illustrated(html: str) -> list[Text | Picture]:
    """A study's own text as blocks, in which each image that it holds is a `Picture`."""
    blocks: list[Text | Picture] = []
    done = 0
    for image in _IMAGE.finditer(html):
        blocks += [Text(html[done : image.start()]), Picture(image[1], unescape(image[2]))]
        done = image.end()
    return [*blocks, Text(html[done:])]


def plain_options(values: Sequence[str]) -> list[Option]:
    return [Option(value, value) for value in values]
