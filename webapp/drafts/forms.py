"""A form over one table of the study file. Its labels, help and controls come from the schema."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from tomlkit.exceptions import TOMLKitError

from analysis.errors import InputError
from webapp.drafts import editing
from webapp.drafts.controls import Choice, Control, control_for, worded
from webapp.drafts.statements import KeyPath, place_of
from webapp.drafts.store import check_name
from webapp.studyfile import toml

MAX_CHARACTERS = 100_000  # tomlkit would hold up a web worker on more


@dataclass(frozen=True)
class Entry:
    """One key, as a field of a form."""

    path: KeyPath
    label: str
    hint: str
    control: Control
    shown: list[str]
    fallback: str  # what holds while the field is empty
    is_required: bool

    @property
    def place(self) -> str:
        return place_of(self.path)


@dataclass(frozen=True)
class Group:
    path: KeyPath
    title: str
    entries: list[Entry]
    more: list[Entry]  # folded away
    about: str = ""
    is_removable: bool = False

    @property
    def place(self) -> str:
        return place_of(self.path)


@dataclass(frozen=True)
class Collection:
    """Tables of one sort, such as the conditions, which can be added and removed."""

    path: KeyPath
    title: str
    about: str
    noun: str
    groups: list[Group]
    new: Callable[[], dict[str, Any]] = dict
    is_named: bool = True  # or else it is a list

    @property
    def place(self) -> str:
        return place_of(self.path)


@dataclass(frozen=True)
class Page:
    label: str
    parts: list[Group | Collection] = field(default_factory=list)
    screen: str = "trials"  # what the preview opens with

    @property
    def collections(self) -> list[Collection]:
        return [part for part in self.parts if isinstance(part, Collection)]

    @property
    def groups(self) -> Iterator[Group]:
        for part in self.parts:
            yield from part.groups if isinstance(part, Collection) else [part]

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.groups for entry in (*group.entries, *group.more)]


def read_keys(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The study file has over {MAX_CHARACTERS:,} characters, which is too long for the forms.")
    keys = toml.parse(text)
    toml.check_limits(keys)
    return keys


def group_of(
    keys: dict[str, Any],
    path: KeyPath,
    model: type[BaseModel],
    title: str,
    *,
    first: Sequence[str],
    more: Sequence[str] = (),
    controls: Mapping[str, Control] | None = None,
    inherits: bool = False,
    **details: Any,
) -> Group:
    """The keys in `first` are in view, and so is any of `more` that the file sets."""

    def entry(key: str) -> Entry:
        info = model.model_fields[key]
        control = (controls or {}).get(key) or control_for(info)
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        if inherits:
            default = editing.value_at(keys, ("trial", key)) if key in keys_of(keys, ("trial",)) else default
        return Entry(
            path=(*path, key),
            label=info.title or worded(key),
            hint=info.description or "",
            control=control,
            shown=control.show(editing.value_at(keys, (*path, key))),
            fallback=_fallback(control, default),
            is_required=info.is_required() and not inherits,
        )

    in_view = dict.fromkeys([*first, *(key for key in more if key in keys_of(keys, path))])
    folded = [key for key in more if key not in in_view]
    return Group(path, title, list(map(entry, in_view)), list(map(entry, folded)), **details)


def keys_of(keys: dict[str, Any], path: KeyPath) -> list[Any]:
    """The keys of a table, or the numbers of a list's entries."""
    value = editing.value_at(keys, path)
    if isinstance(value, list):
        return list(range(len(value)))
    return list(value) if isinstance(value, dict) else []


def filled_in(text: str, page: Page, typed: Mapping[str, list[str]]) -> str:
    """The text with each field that was changed. Any other stays exactly as it was written."""
    try:
        changed = _filled_in(text, page, typed)
        toml.parse(changed)
    except (TOMLKitError, ValueError, TypeError) as error:
        raise InputError("The forms cannot change this as the file has it. Change it under Study file.") from error
    return changed


def _filled_in(text: str, page: Page, typed: Mapping[str, list[str]]) -> str:
    for entry in page.entries:
        given = [value.replace("\r\n", "\n").replace("\0", "") for value in typed.get(entry.place, [])]
        if len(given) != len(entry.shown):
            continue
        value = entry.control.read(given)
        if value == entry.control.read(entry.shown):
            continue
        if value is None and not entry.is_required:
            text = editing.without(text, entry.path)
        elif entry.path[-2:] == ("bonus", "rule"):  # the amounts of one rule mean nothing to another
            return editing.with_value(
                _filled_in(text, page, _but(typed, entry)), entry.path[:-1], {"rule": value or "none"}
            )
        else:
            text = editing.with_value(text, entry.path, "" if value is None else value)
    return text


def with_added(text: str, collection: Collection, name: str) -> tuple[str, str]:
    """The text with one more table, and that table's place."""
    path = (*collection.path, name if collection.is_named else len(collection.groups))
    if collection.is_named:
        check_name(name)
    if editing.value_at(read_keys(text), path) is not None:
        raise InputError(f'There is a {collection.noun} named "{name}" already.')
    return editing.with_table(text, path, collection.new()), place_of(path)


def _but(typed: Mapping[str, list[str]], entry: Entry) -> dict[str, list[str]]:
    return {place: values for place, values in typed.items() if place != entry.place}


def _fallback(control: Control, default: Any) -> str:
    if isinstance(default, BaseModel) or default in (None, [], {}, ()):
        return ""
    shown = control.show(default)[0]
    return control.options.get(shown, shown) if isinstance(control, Choice) else shown
