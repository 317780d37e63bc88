"""What a report holds. All text is plain text, which each output escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    folded: bool = True  # on a screen, until the reader opens it


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass(frozen=True)
class Note:
    """Something that the reader must not miss. It is also printed in the terminal."""

    kind: ClassVar[str] = "note"
    text: str


@dataclass(frozen=True)
class Finding:
    """A result in plain sentences, under its topic."""

    kind: ClassVar[str] = "finding"
    topic: str
    sentences: Sequence[str]
    headline: bool = False  # also printed in the terminal


@dataclass(frozen=True)
class Answer:
    """What the reader came for, in at most three sentences. It opens the page and the terminal's summary."""

    kind: ClassVar[str] = "answer"
    sentences: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Table:
    """Cells that are ready to read. The first `labels` columns name the row, and the rest are numbers.

    A number may have a second line, such as its interval. It is set smaller, and the terminal leaves it out.
    """

    kind: ClassVar[str] = "table"
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    footnote: str = ""
    headline: bool = False  # also printed in the terminal


@dataclass(frozen=True, kw_only=True)
class Picture:
    """`name` is the stem of its files, and `alt` says what it shows to someone who cannot see it."""

    kind: ClassVar[str] = "picture"
    name: str = "figure"
    figure: Figure
    title: str
    alt: str
    caption: str = ""


Part = Heading | Paragraph | Note | Answer | Finding | Table | Picture
