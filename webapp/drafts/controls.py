"""How a value of the study file is shown in a form, and read back from it.

What does not fit is kept as text, so that nothing typed is lost and the check can say what is wrong with it.
"""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from webapp.drafts.editing import as_toml
from webapp.studyfile import toml

PROSE_LENGTH = 10_000  # a text that may be longer than this gets a box of several lines


@dataclass(frozen=True)
class Control:
    """One line of text. `show` gives what its inputs hold, and `read` gives None where they are empty."""

    widget: ClassVar[str] = "line"

    def show(self, value: Any) -> list[str]:
        if value is None:
            return [""]
        return [value if isinstance(value, str) else as_toml(value)]

    def read(self, typed: list[str]) -> Any:
        return typed[0].strip() or None


class Prose(Control):
    widget = "prose"

    def show(self, value: Any) -> list[str]:
        return [super().show(value)[0].removesuffix("\n")]

    def read(self, typed: list[str]) -> Any:
        if not typed[0].strip():
            return None
        text = typed[0].rstrip("\n")
        return f"{text}\n" if "\n" in text else text


class Number(Control):
    widget = "number"

    def read(self, typed: list[str]) -> Any:
        text = typed[0].strip()
        if re.fullmatch(r"[+-]?([0-9]{1,18}(\.[0-9]{0,18})?|\.[0-9]{1,18})", text):
            return Decimal(text)
        return text or None


class Money(Number):
    def show(self, value: Any) -> list[str]:
        is_in_cents = isinstance(value, float) and round(value, 2) == value
        return [f"{value:.2f}"] if is_in_cents else super().show(value)


class Lines(Control):
    """A list of texts, one to a line."""

    widget = "lines"

    def show(self, value: Any) -> list[str]:
        return ["\n".join(map(str, value))] if isinstance(value, list | tuple) else super().show(value)

    def read(self, typed: list[str]) -> Any:
        return [line.strip() for line in typed[0].split("\n") if line.strip()] or None


class Written(Control):
    """Any value, as the file writes it."""

    widget = "written"

    def read(self, typed: list[str]) -> Any:
        return _written(typed[0])


class Levels(Control):
    """A column and two of its levels."""

    widget = "levels"

    def show(self, value: Any) -> list[str]:
        column, levels = next(iter(value.items())) if isinstance(value, dict) and value else ("", [])
        both = [*levels, None, None][:2] if isinstance(levels, list) else [levels, None]
        return [column, *(Control().show(level)[0] for level in both)]

    def read(self, typed: list[str]) -> Any:
        column, *levels = (text.strip() for text in typed)
        given = [_written(level) if level.startswith("[") else level for level in levels if level]
        return {column: given} if column or given else None


@dataclass(frozen=True)
class Choice(Control):
    widget = "choice"

    options: dict[str, str] = field(default_factory=dict)  # labels, by value


class Switch(Choice):
    def read(self, typed: list[str]) -> Any:
        return {"true": True, "false": False}.get(typed[0], typed[0] or None)


def one_of(values: Any) -> Choice:
    """Words of the schema, such as on_request."""
    return Choice({value: worded(value) for value in values})


def worded(key: str) -> str:
    return key.replace("yes_no", "yes or no").replace("_", " ").capitalize()


def control_for(info: FieldInfo) -> Control:
    """The control that suits a key's type in the schema."""
    types, limits = _unwrapped(info.annotation)
    if all(get_origin(each) is Literal for each in types):
        return one_of(value for each in types for value in get_args(each))
    if types == [bool]:
        return Switch({"true": "Yes", "false": "No"})
    if types == [str]:
        is_long = any(getattr(limit, "max_length", 0) > PROSE_LENGTH for limit in [*info.metadata, *limits])
        return Prose() if is_long else Control()
    if types == [Decimal]:
        return Money()
    if all(each in (int, float) for each in types):
        return Number()
    if len(types) == 1 and get_origin(types[0]) in (list, tuple):
        inner, _ = _unwrapped(get_args(types[0])[0])
        if all(each is str or get_origin(each) is Literal for each in inner):
            return Lines()
    return Written()


def _unwrapped(annotation: Any) -> tuple[list[Any], list[Any]]:
    """The types that a key may have, less None, and the limits on them."""
    if get_origin(annotation) is Annotated:
        inner, *notes = get_args(annotation)
        types, limits = _unwrapped(inner)
        return types, [*limits, *(limit for note in notes for limit in getattr(note, "metadata", []))]
    if get_origin(annotation) in (Union, UnionType):
        parts = [_unwrapped(each) for each in get_args(annotation) if each is not NoneType]
        return [each for types, _ in parts for each in types], [limit for _, limits in parts for limit in limits]
    return [annotation], []


def _written(text: str) -> Any:
    try:
        keys = toml.parse(f"value = {text}")
        toml.check_limits(keys)
    except toml.Unreadable:
        return text.strip() or None
    return keys["value"]
