"""Change one key of a study file, and leave the rest of its text and all of its comments as they were.

tomlkit changes values. It counts the comments above a heading as part of the table before, so whole lines are added
and removed by their place in the text.
"""

import tomllib
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Item

from webapp.drafts.statements import KeyPath, Statement, statements


def value_at(keys: Any, path: KeyPath) -> Any:
    """None if the file does not set it."""
    for part in path:
        if isinstance(keys, dict):
            keys = keys.get(part)
        elif isinstance(keys, list) and isinstance(part, int) and part < len(keys):
            keys = keys[part]
        else:
            return None
    return keys


def as_toml(value: Any) -> str:
    """
    >>> print(as_toml({"race": ["Other"], "at least": 2}))
    { race = ["Other"], "at least" = 2 }
    """
    if isinstance(value, dict):
        pairs = ", ".join(f"{_dotted((key,))} = {as_toml(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    if isinstance(value, Decimal):
        return f"{value:f}"  # 1.50 keeps its zero
    if isinstance(value, str):
        return f'"{_escaped(value)}"'
    return tomlkit.item(value).as_string()


def with_value(text: str, path: KeyPath, value: Any) -> str:
    keys = tomllib.loads(text)
    while len(path) > 1 and not isinstance(value_at(keys, path[:-1]), dict):  # it brings its table with it
        value = {path[-1]: value}
        path = path[:-1]
    if value_at(keys, path) is None:
        if len(path) == 1 and isinstance(value, dict):
            return with_table(text, path, value)
        under_heading = [statement for statement in statements(text) if statement.table == path[:-1]]
        if under_heading:
            return _inserted(text, under_heading[-1].end, _line(path[-1], value))
    document = tomlkit.parse(text)
    table = value_at(document, path[:-1])
    if isinstance(table, InlineTable) and path[-1] not in table:
        return with_value(text, path[:-1], {**table.unwrap(), path[-1]: value})
    table[path[-1]] = _item(value, is_inline=isinstance(table, InlineTable))
    return tomlkit.dumps(document)


def with_table(text: str, path: KeyPath, keys: dict[str, Any]) -> str:
    """Add a table after its fellows. A path that ends in a number adds an entry to a list."""
    outer = path[:-1]
    fellows = [statement for statement in statements(text) if outer and statement.path[: len(outer)] == outer]
    is_entry = isinstance(path[-1], int)
    if any(statement.path == outer != statement.table for statement in fellows):  # they are in brackets or braces
        written = value_at(tomllib.loads(text), outer)
        return with_value(text, outer, [*written, keys] if is_entry else {**written, path[-1]: keys})
    heading = f"[[{_dotted(outer)}]]" if is_entry else f"[{_dotted(path)}]"
    lines = "".join(_line(key, value) for key, value in keys.items())
    is_after_fellows = fellows and fellows[-1].table[: len(outer)] == outer
    return _inserted(text, fellows[-1].end if is_after_fellows else len(text), f"\n{heading}\n{lines}")


def without(text: str, path: KeyPath) -> str:
    """Remove a key or a table. A comment beside a key stays, with the key's name."""
    own = [statement for statement in statements(text) if statement.path[: len(path)] == path]
    for statement in reversed(own):
        text = text[: statement.start] + _remnant(statement) + text[statement.end :]
    if own:
        return text
    outer = value_at(tomllib.loads(text), path[:-1])
    if value_at(outer, path[-1:]) is None:
        return text
    del outer[path[-1]]
    return with_value(text, path[:-1], outer)


def _remnant(statement: Statement) -> str:
    return f"# {_dotted(statement.path[-1:])}: {statement.comment.lstrip('# ')}\n" if statement.comment else ""


def _inserted(text: str, at: int, lines: str) -> str:
    before = text[:at]
    if before and not before.endswith("\n"):
        before += "\n"
    return before + lines + text[at:]


def _line(key: str | int, value: Any) -> str:
    return f"{_dotted((key,))} = {_item(value).as_string()}\n"


def _dotted(path: KeyPath) -> str:
    return ".".join(tomlkit.key(str(part)).as_string() for part in path)


def _item(value: Any, *, is_inline: bool = False) -> Item:
    """A text of several lines is written as it reads."""
    if isinstance(value, str) and "\n" in value and not is_inline:
        lines = [_escaped(line, quote='"') for line in value.split("\n")]
        return tomlkit.value('"""\n' + "\n".join(lines).replace('"""', '""\\"') + '"""')
    return tomlkit.value(as_toml(value))


def _escaped(text: str, quote: str = '\\"') -> str:
    escapes = {code: f"\\u{code:04x}" for code in [*range(32), 127]}
    return text.translate(escapes | {ord("\\"): "\\\\", ord("\n"): "\\n", ord('"'): quote})
