"""Write keys.md from the schema of the study file. Run `python docs/write_keys.py` after you change a key."""

import json
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from webapp.battery.spec import BatterySpec
from webapp.judgments.design_keys import Phase, Rules
from webapp.judgments.spec import JudgmentSpec
from webapp.studyfile.hints import sections_in
from webapp.studyfile.spec import StudySpec

PAGE = Path(__file__).with_name("keys.md")
OPENING = """\
<!-- write_keys.py writes this page from the schema. Change a key's description there, and run it. -->
# Every key

Use this page to look up a key of [the study file](study-file.md). A key with a dot belongs to a table inside the
heading's table, so `bonus.amount` under `[trial]` can be written like this:

```toml
[trial]
bonus = { rule = "threshold", amount = 5.00, above = 0.65 }
```

Plain keys go above the first `[heading]`. A heading in double brackets, such as `[[survey]]`, is written once for each
entry. `NAME` is a name of your choice.
"""
TRIAL = (
    "These say what a trial shows and asks. A condition, a factor's level or a phase can "
    "[override any of them](designs.md#which-table-applies)."
)
PHASE = "A [phase](designs.md#phases) takes these, and every key of `[trial]` except `target`."
TYPES = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "true or false",
    "array": "list",
    "object": "table",
}
FILLED_IN = {(StudySpec, "name"), (JudgmentSpec, "conditions")}  # the schema requires these, but a file may omit them
NO_REAL_LIMIT = 10**12
Table = type[BaseModel]


def page() -> str:
    shared = StudySpec.model_fields
    parts = [
        OPENING,
        "## Every study\n",
        *_headings(StudySpec),
        "## A study of judgments\n",
        *_headings(JudgmentSpec, without=shared, plain={"conditions"}),
        _table("`[trial]`", TRIAL, _rows(Rules)),
        _table("`[phases.NAME]`", PHASE, _rows(Phase, without=Rules.model_fields)),
        "## A battery\n",
        *_headings(BatterySpec, without=shared),
    ]
    return "\n".join(parts)


def _headings(spec: Table, without: Collection[str] = (), plain: Collection[str] = ()) -> Iterator[str]:
    """The keys at the top of the file, and then each table that has keys of its own."""
    fields = {key: field for key, field in spec.model_fields.items() if key not in without}
    tables = {key: field for key, field in fields.items() if key not in plain and any(sections_in(field.annotation))}
    yield _table("", "", [_row(spec, key, key) for key in fields if key not in tables])
    for key, field in tables.items():
        rows = [row for table in sections_in(field.annotation) for row in _rows(table)]
        yield _table(f"`{_heading(key, field)}`", _meaning(spec, key), rows)


def _heading(key: str, field: FieldInfo) -> str:
    forms: dict[object, str] = {list: f"[[{key}]]", dict: f"[{key}.NAME]"}
    return forms.get(get_origin(field.annotation), f"[{key}]")


def _table(heading: str, about: str, rows: list[str]) -> str:
    opening = f"### {heading}\n\n{about}\n\n" if heading else ""
    return opening + "\n".join(["| Key | Takes | Default | Meaning |", "|---|---|---|---|", *rows, ""])


def _rows(table: Table, prefix: str = "", without: Collection[str] = ()) -> list[str]:
    rows = []
    for key, field in table.model_fields.items():
        if key in without:
            continue
        inner = list(sections_in(field.annotation))
        if len(inner) != 1 or get_origin(field.annotation) is list:
            rows.append(_row(table, key, prefix + key))
        if len(inner) == 1:
            rows += _rows(inner[0], f"{prefix}{key}.")
        elif inner:
            rows += _alternatives(inner, f"{prefix}{key}.", str(field.discriminator))
    return rows


def _alternatives(tables: list[Table], prefix: str, tag: str) -> list[str]:
    """The keys of tables between which one key chooses, as `rule` does for a bonus."""
    choices = {get_args(table.model_fields[tag].annotation)[0]: table for table in tables}
    rows = [f"| `{prefix}{tag}` | {_takes({'enum': choices})} | | It decides which of the keys below apply. |"]
    for choice, table in choices.items():
        keys = [key for key in table.model_fields if key != tag]
        rows += [_row(table, key, prefix + key, f' with `{tag} = "{choice}"`') for key in keys]
    return rows


def _row(table: Table, key: str, path: str, when: str = "") -> str:
    schema = table.model_json_schema()["properties"][key]
    return f"| `{path}`{when} | {_takes(schema)} | {_default(table, key)} | {_meaning(table, key)} |"


def _meaning(table: Table, key: str) -> str:
    """A table that only changes an inherited key's default keeps that key's description."""
    for owner in table.__mro__:
        field = getattr(owner, "__pydantic_fields__", {}).get(key)
        if field and field.description:
            return str(field.description)
    raise LookupError(f"The key {key} of {table.__name__} has no description. Give it one with Field(description=...).")


def _default(table: Table, key: str) -> str:
    field = table.model_fields[key]
    if (table, key) in FILLED_IN:
        return ""
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, bool) or (isinstance(value, str) and value):
        return f"`{json.dumps(value)}`"
    if isinstance(value, int | float | Decimal):
        return f"`{value:g}`"
    return ""


def _takes(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        options = [each for each in schema["anyOf"] if each.get("type") != "null"]
        numbers = [each for each in options if each.get("type") == "number"]
        if numbers and "maxLength" not in options[0]:  # beside a number stands only its whole or its written form
            options = numbers
        return ", or ".join(dict.fromkeys(map(_takes, options)))
    if "enum" in schema:
        return ", ".join(f'`"{option}"`' for option in schema["enum"])
    if "enum" in schema.get("items", {}):
        return f"list of {_takes(schema['items'])}"
    return TYPES[schema.get("type", "object")] + _limits(schema)


def _limits(schema: dict[str, Any]) -> str:
    lower = _limit(schema, {"exclusiveMinimum": "above", "minimum": "from"})
    upper = _limit(schema, {"exclusiveMaximum": "below", "maximum": "up to"})
    size = _limit(schema, {"maxItems": "at most", "maxProperties": "at most"})
    return "".join(f", {limit}" for limit in (lower, upper, size) if limit)


def _limit(schema: dict[str, Any], words: dict[str, str]) -> str:
    for name, word in words.items():
        if name in schema and abs(schema[name]) < NO_REAL_LIMIT:
            return f"{word} {schema[name]:,.15g}"
    return ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
