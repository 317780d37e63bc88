"""Check a study file's keys and values against its schema, in words that need no Python."""

from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from webapp.studyfile.hints import Place, explain_unknown_key, keys_beside, sections_in
from webapp.studyfile.problems import Problems
from webapp.studyfile.section import NAME_PATTERN
from webapp.studyfile.spec import StudySpec

MAX_ERRORS = 1000
Spec = TypeVar("Spec", bound=StudySpec)


def check_shape(schema: type[Spec], content: dict[str, Any], problems: Problems) -> Spec:
    """The spec, if every key is known and every value is of its type. Otherwise note each problem, and raise."""
    _check_headings(schema, content, problems)
    problems.raise_any()
    content = schema.with_defaults(content, problems)
    try:
        return schema.model_validate(content)
    except ValidationError as failure:
        errors = [(_place(content, error), error) for error in failure.errors()[:MAX_ERRORS]]
    unknown = [(place, error) for place, error in errors if error["type"] == "extra_forbidden"]
    misspelt = {_meant(schema, place) for place, _ in unknown}
    others = [(place, error) for place, error in errors if error["type"] != "extra_forbidden"]
    for place, error in unknown + others:
        if not (error["type"] == "missing" and place in misspelt):
            problems.add(_show(place), _explain(schema, error, place))
    raise problems.as_error()


def _check_headings(schema: type[StudySpec], content: dict[str, Any], problems: Problems) -> None:
    """A misspelt heading is reported alone, since every key under it would seem to be missing."""
    known = [*schema.model_fields, *schema.defaults_under.values()]
    for key, value in content.items():
        if key in known or not isinstance(value, dict):
            continue
        close = get_close_matches(key.casefold(), known, n=1)
        if close and close[0] not in content:
            problems.add(key, f'There is no such key here. Did you mean "{close[0]}"?')


def _meant(schema: type[StudySpec], place: Place) -> Place | None:
    """The place of the key that an unknown one is a misspelling of."""
    close = get_close_matches(str(place[-1]).casefold(), keys_beside(schema, place), n=1)
    return (*place[:-1], close[0]) if close else None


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


def _show(place: Place) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).lstrip(".") or "the file"


def _explain(schema: type[StudySpec], error: ErrorDetails, place: Place) -> str:
    context = error.get("ctx", {})
    given = f'"{str(error["input"])[:60]}"'
    match error["type"]:
        case "missing" if len(place) == 1 and any(sections_in(schema.model_fields[str(place[0])].annotation)):
            return f"This part is missing. Add a heading [{schema.defaults_under.get(str(place[0]), place[0])}]."
        case "missing":
            return f"This key is missing. Add {place[-1]} = ..."
        case "extra_forbidden":
            return explain_unknown_key(schema, place, error["input"])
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
