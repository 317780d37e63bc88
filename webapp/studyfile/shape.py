"""Check a study file's keys and values against its schema, in words that need no Python."""

from collections.abc import Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from analysis.errors import suggest
from webapp.studyfile.problems import Problems
from webapp.studyfile.section import NAME_PATTERN
from webapp.studyfile.spec import StudySpec

MAX_ERRORS = 1000
STAND_INS = ("no", 1, 0.5)  # one of these suits any required key that holds a single value
Spec = TypeVar("Spec", bound=StudySpec)
Place = tuple[int | str, ...]


def respell_headings(schema: type[StudySpec], content: dict[str, Any], problems: Problems) -> None:
    """Mend a misspelt heading before defaults are filled in, or every key under it would seem to be missing."""
    known = [*schema.model_fields, *schema.defaults_under.values()]
    for key in [key for key in content if key not in known and isinstance(content[key], dict)]:
        for meant in set(get_close_matches(key.casefold(), known, n=1)) - set(content):
            problems.add(key, f'There is no such key here. Did you mean "{meant}"?')
            content[meant] = content.pop(key)


def validate(schema: type[Spec], content: dict[str, Any], problems: Problems) -> Spec:
    """Note each problem. If the rest makes a study without them, return that, so that it gets checked as well."""
    try:
        return schema.model_validate(content)
    except ValidationError as failure:
        errors = failure.errors()[:MAX_ERRORS]
    mended, misspelt, dropped = deepcopy(content), set(), []
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        place = _place(content, error)
        if error["type"] == "missing" and place in misspelt:
            continue
        problems.add(_show(place), _explain(schema, error, place))
        if place and isinstance(table := _at(mended, place[:-1]), dict) and error["type"] != "missing":
            value = table.pop(place[-1], None)
            if error["type"] != "extra_forbidden":
                dropped.append(place)
            else:
                for meant in get_close_matches(str(place[-1]).casefold(), _keys_beside(schema, place), n=1):
                    table.setdefault(meant, value)
                    misspelt.add((*place[:-1], meant))
    for place in dropped:
        problems.distrust(_show(place))
    return _with_stand_ins(schema, mended, problems)


def _with_stand_ins(schema: type[Spec], content: dict[str, Any], problems: Problems) -> Spec:
    """Fill the required keys that are still empty, and drop the parts that still do not fit."""
    tried: dict[Place, Iterator[object]] = {}
    for _ in range(2 * len(STAND_INS)):
        try:
            return schema.model_validate(content)
        except ValidationError as failure:
            errors = failure.errors()[:MAX_ERRORS]
        for place, kind in {_place(content, error): error["type"] for error in errors}.items():
            if kind == "missing":
                tried.setdefault(place, iter(STAND_INS))
            value = next(tried.get(place, iter(())), None)
            if value is None and place in tried:
                place = place[:-1]
            while place and isinstance(place[-1], int):
                place = place[:-1]
            if place and isinstance(table := _at(content, place[:-1]), dict):
                problems.distrust(_show(place))
                table.pop(place[-1], None)
                table.update({} if value is None else {place[-1]: value})
    problems.raise_any()
    return schema.model_validate(content)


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


def _homes(schema: type[StudySpec], key: int | str) -> list[str]:
    """The headings under which this key may stand."""
    homes = []
    for name, field in schema.model_fields.items():
        if any(key in section.model_fields for section in sections_in(field.annotation)):
            form = {dict: "[{}.NAME]", list: "[[{}]]"}.get(get_origin(field.annotation), "[{}]")  # type: ignore[arg-type]
            homes += [f"[{schema.defaults_under[name]}]"] if name in schema.defaults_under else []
            homes.append(form.format(name))
    return homes


def _show(place: Place) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).lstrip(".") or "the file"


def _explain(schema: type[StudySpec], error: ErrorDetails, place: Place) -> str:
    context, given = error.get("ctx", {}), f'"{str(error["input"])[:60]}"'
    match error["type"]:
        case "missing" if len(place) == 1 and any(sections_in(schema.model_fields[str(place[0])].annotation)):
            return f"This part is missing. Add a heading [{schema.defaults_under.get(str(place[0]), place[0])}]."
        case "missing":
            return f"This key is missing. Add {place[-1]} = ..."
        case "extra_forbidden" if len(place) > 1 and place[-1] in schema.model_fields:
            return "This key belongs at the top of the file. Move it above the first [heading]."
        case "extra_forbidden" if (homes := _homes(schema, place[-1])) and not get_close_matches(
            str(place[-1]), _keys_beside(schema, place), cutoff=0.8
        ):
            return f"This key is under the wrong heading. Move it under {' or '.join(homes)}."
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
        case "string_pattern_mismatch" if place[-1:] == ("currency",):
            return f'{given} is not the code of a currency. Use its three capitals, such as "EUR".'
        case "string_pattern_mismatch" if place[-1:] == ("language",):
            return f'{given} is not the tag of a language. Use one such as "de" or "pt-BR".'
        case "string_too_short":
            return "This text is empty. Fill it in."
        case "string_type":
            return f'{given} should be one text, in "quotes".'
        case "int_parsing" | "int_type" | "int_from_float":
            return f"{given} should be a whole number, with no unit."
        case "float_parsing" | "float_type" | "decimal_parsing" | "decimal_type":
            return f"{given} should be a number such as 0.5, with a decimal point and no unit."
        case "value_error":
            return str(context["error"])
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"{given} should be a table of keys, under a [heading] or in {{ braces }}."
        case "list_type":
            return f"{given} should be a list, in [brackets] or under [[double brackets]]."
        case "bool_parsing" | "bool_type":
            return f"{given} should be true or false."
        case "less_than" if isinstance(error["input"], int | float) and float(context["lt"]) <= 1 <= error["input"]:
            return f"{given} should be a share below {float(context['lt']):g}. Write 5% as 0.05."
        case _:
            return f"{given} does not fit. {error['msg'].replace('Input should', 'It should')}."


def _quoted(text: str) -> str:
    return text.replace("'", '"')
