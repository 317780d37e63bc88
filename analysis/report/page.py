"""A report as one HTML file."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.report.parts import Answer, Heading, Part, Table

LETTER = 0.58  # of a table's font size, on the wide side
BOLD = 1.2  # times as wide, in a heading
PADDING = 0.9  # of a cell, in the same unit
SMALL = 0.8  # a number's second line, as a share of its first
LABEL_LETTERS = 14  # a row's name may wrap, but not to lines shorter than this


@dataclass
class Section:
    heading: str = ""  # none for the opening
    folded: bool = False
    parts: list[Part] = field(default_factory=list)


def render(template: str, **content: Any) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["svg_address"] = svg_address
    templates.filters["least_width"] = least_width
    return templates.get_template(template).render(**content)


def sections(parts: Sequence[Part]) -> list[Section]:
    """The parts under their headings. Nothing is folded unless the report opens with an answer."""
    has_answer = any(isinstance(part, Answer) for part in parts)
    found = [Section()]
    for part in parts:
        if isinstance(part, Heading):
            found.append(Section(part.text, folded=has_answer and part.folded))
        else:
            found[-1].parts.append(part)
    return found


def svg_address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def least_width(table: Table) -> float:
    """How wide the table must be, in units of its font size. In less room, each row is set as a block of its own.

    >>> least_width(Table(title="", columns=["Judge", "Mean accuracy"], rows=[["Tool", "65.2%"]]))
    10.8
    """
    letters = 0.0
    for place, heading in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        widths = map(_label_letters if place < table.labels else _number_letters, cells)
        letters += max([BOLD * _longest_word(heading), *widths])
    return round(LETTER * letters + PADDING * len(table.columns), 1)


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)


def _label_letters(cell: str) -> float:
    return max(_longest_word(cell), min(len(cell), LABEL_LETTERS))


def _number_letters(cell: str) -> float:
    value, _, detail = cell.partition("\n")
    return max(len(value), SMALL * len(detail))
