"""Say where a key belongs that a study file has in the wrong place."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import get_args, get_origin

from pydantic import BaseModel

from analysis.errors import suggest
from webapp.studyfile.spec import StudySpec
from webapp.words import default_words

Place = tuple[int | str, ...]


def sections_in(annotation: object) -> Iterator[type[BaseModel]]:
    """The tables that a key may hold, alone or in lists, mappings and alternatives."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def keys_beside(schema: type[BaseModel], place: Place) -> list[str]:
    return [key for section in _sections_at(schema, place) for key in section.model_fields]


def explain_unknown_key(schema: type[StudySpec], place: Place, value: object) -> str:
    key = str(place[-1])
    beside = keys_beside(schema, place)
    if key in beside:
        rules = [f'"{_tag(section)}"' for section in _sections_at(schema, place) if key in section.model_fields]
        return f"This key goes only with {' or '.join(rules)}. Remove it, or choose that."
    homes = _homes(schema, key)
    if len(place) > 1 and key in schema.model_fields and _is_table(value):
        heading = _heading(key, schema.model_fields[key].annotation)
        return f"This is set for the whole study. Give it its own heading, {heading}."
    if len(place) > 1 and key in schema.model_fields and not _holds_tables(schema.model_fields[key].annotation):
        others = f", or under {' or '.join(homes)}" if homes else ""
        return f"This key belongs at the top of the file. Move it above the first [heading]{others}."
    is_a_slip = get_close_matches(key, beside, cutoff=0.8)
    if homes and not is_a_slip:
        return f"This key is under the wrong heading. Move it under {' or '.join(homes)}."
    if key in default_words() and not is_a_slip:
        own = f", or write words.{key} here" if "words" in beside and len(place) > 1 else ""
        return f"This is one of the built-in words. Move it under [words]{own}."
    return f"There is no such key here. {suggest(key, beside)}"


def _sections_at(schema: type[BaseModel], place: Place) -> list[type[BaseModel]]:
    sections = [schema]
    for part in place[:-1]:
        fields = [section.model_fields[part] for section in sections if part in section.model_fields]
        sections = [inner for field in fields for inner in sections_in(field.annotation)] or sections
    return sections


def _tag(section: type[BaseModel]) -> str:
    """The value that picks this table out among its alternatives, such as a bonus's rule."""
    return str(get_args(next(iter(section.model_fields.values())).annotation)[0])


def _is_table(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(entry, dict) for entry in value))


def _holds_tables(annotation: object) -> bool:
    return get_origin(annotation) is dict or any(sections_in(annotation))


def _heading(path: str, annotation: object) -> str:
    if get_origin(annotation) is dict and _holds_tables(get_args(annotation)[1]):
        return f"[{path}.NAME]"
    return f"[[{path}]]" if get_origin(annotation) is list else f"[{path}]"


def _homes(schema: type[StudySpec], key: str) -> list[str]:
    """The headings under which this key may stand. A table inside another counts only if the outer one lacks it."""

    def homes_in(path: str, annotation: object) -> Iterator[str]:
        sections = list(sections_in(annotation))
        inner_path = schema.defaults_under.get(path, _heading(path, annotation).strip("[]"))
        if any(key in section.model_fields for section in sections):
            if path in schema.defaults_under:
                yield f"[{inner_path}]"
            yield _heading(path, annotation)
            return
        for section in sections:
            for name, field in section.model_fields.items():
                has_own_heading = name in schema.model_fields and path in schema.defaults_under
                yield from homes_in(name if has_own_heading else f"{inner_path}.{name}", field.annotation)

    found = (home for name, field in schema.model_fields.items() for home in homes_in(name, field.annotation))
    return list(dict.fromkeys(found))
