"""Check a study file's keys and values against its schema, in words that need no Python."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from analysis.errors import suggest
from webapp.studies.problems import Problems
from webapp.studies.section import NAME_PATTERN

Spec = TypeVar("Spec", bound=BaseModel)
Place = tuple[int | str, ...]


def validate(schema: type[Spec], content: dict[str, Any], problems: Problems) -> Spec:
    try:
        return schema.model_validate(content)
    except ValidationError as failure:
        for error in failure.errors():
            problems.add(_show(error["loc"]), _explain(schema, error))
        problems.raise_any()
        raise


def sections_in(annotation: object) -> Iterator[type[BaseModel]]:
    """The tables that a key may hold, alone or in lists, mappings and alternatives."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _keys_beside(schema: type[BaseModel], place: Place) -> list[str]:
    sections = [schema]
    for part in place[:-1]:
        fields = [section.model_fields[part] for section in sections if part in section.model_fields]
        sections = [inner for field in fields for inner in sections_in(field.annotation)] or sections
    return [key for section in sections for key in section.model_fields]


def _show(place: Place) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place if part != "[key]")
    return "".join(parts).lstrip(".") or "the file"


def _explain(schema: type[BaseModel], error: ErrorDetails) -> str:
    context, given = error.get("ctx", {}), f'"{str(error["input"])[:60]}"'
    match error["type"]:
        case "missing":
            return f"This key is missing. Add {error['loc'][-1]} = ..."
        case "extra_forbidden":
            return f"There is no such key here. {suggest(str(error['loc'][-1]), _keys_beside(schema, error['loc']))}"
        case "literal_error":
            return f"{given} is not an option. Use {context['expected'].replace(chr(39), chr(34))}."
        case "string_pattern_mismatch" if context["pattern"] == NAME_PATTERN:
            return f"{given} cannot be a name. Use up to 64 letters, digits, - and _."
        case "value_error":
            return str(context["error"])
        case "model_type" | "dict_type":
            return f"{given} should be a table of keys, under a [heading] or in {{ braces }}."
        case _:
            return f"{given} does not fit. {error['msg'].replace('Input should', 'It should')}."
