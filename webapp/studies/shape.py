"""Check a study file's keys and values against its schema, in words that need no Python."""

from collections.abc import Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from analysis.errors import suggest
from webapp.studies.problems import Problems
from webapp.studies.section import NAME_PATTERN

MAX_ERRORS = 1000
Spec = TypeVar("Spec", bound=BaseModel)
Place = tuple[int | str, ...]


def validate(schema: type[Spec], content: dict[str, Any], problems: Problems) -> Spec:
    """Note each problem. If the rest makes a study without them, return that, so that it gets checked as well."""
    try:
        return schema.model_validate(content)
    except ValidationError as failure:
        errors = failure.errors()[:MAX_ERRORS]
    mended, misspelt = deepcopy(content), set()
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        place = _place(content, error)
        if error["type"] == "missing" and place in misspelt:
            continue
        problems.add(_show(place), _explain(schema, error, place))
        if place and isinstance(table := _at(mended, place[:-1]), dict) and error["type"] != "missing":
            value = table.pop(place[-1], None)
            if error["type"] == "extra_forbidden":
                for meant in get_close_matches(str(place[-1]).casefold(), _keys_beside(schema, place), n=1):
                    table.setdefault(meant, value)
                    misspelt.add((*place[:-1], meant))
    try:
        return schema.model_validate(mended)
    except ValidationError:
        problems.raise_any()
        raise


def sections_in(annotation: object) -> Iterator[type[BaseModel]]:
    """The tables that a key may hold, alone or in lists, mappings and alternatives."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _at(content: Any, place: Place) -> Any:
    for part in place:
        try:
            content = content[part]
        except (LookupError, TypeError):
            return None
    return content


def _place(content: dict[str, Any], error: ErrorDetails) -> Place:
    """Drop the parts of pydantic's location that name an alternative and not a key."""
    place: Place = ()
    for part in error["loc"]:
        if _at(content, (*place, part)) is not None and not isinstance(_at(content, place), str):
            place = (*place, part)
    return (*place, error["loc"][-1]) if error["type"] == "missing" else place


def _keys_beside(schema: type[BaseModel], place: Place) -> list[str]:
    sections = [schema]
    for part in place[:-1]:
        fields = [section.model_fields[part] for section in sections if part in section.model_fields]
        sections = [inner for field in fields for inner in sections_in(field.annotation)] or sections
    return [key for section in sections for key in section.model_fields]


def _show(place: Place) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).lstrip(".") or "the file"


def _explain(schema: type[BaseModel], error: ErrorDetails, place: Place) -> str:
    context, given = error.get("ctx", {}), f'"{str(error["input"])[:60]}"'
    match error["type"]:
        case "missing":
            return f"This key is missing. Add {place[-1]} = ..."
        case "extra_forbidden" if len(place) > 1 and place[-1] in schema.model_fields:
            return "This key belongs at the top of the file. Move it above the first [heading]."
        case "extra_forbidden":
            return f"There is no such key here. {suggest(str(place[-1]), _keys_beside(schema, place))}"
        case "literal_error":
            return f"{given} is not an option. Use {_quoted(context['expected'])}."
        case "union_tag_invalid":
            return f'"{context["tag"]}" is not an option. Use one of {_quoted(context["expected_tags"])}.'
        case "union_tag_not_found":
            return f"This table needs the key {_quoted(context['discriminator'])}."
        case "string_pattern_mismatch" if context["pattern"] == NAME_PATTERN:
            return f"{given} cannot be a name. Use up to 64 letters, digits, - and _."
        case "value_error":
            return str(context["error"])
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"{given} should be a table of keys, under a [heading] or in {{ braces }}."
        case "list_type":
            return f"{given} should be a list, in [brackets] or under [[double brackets]]."
        case "bool_parsing" | "bool_type":
            return f"{given} should be true or false."
        case "less_than" if isinstance(error["input"], int | float) and float(context["lt"]) <= 1 <= error["input"]:
            return f"{given} should be a share below {context['lt']}. Write 5% as 0.05."
        case _:
            return f"{given} does not fit. {error['msg'].replace('Input should', 'It should')}."


def _quoted(text: str) -> str:
    return text.replace("'", '"')
