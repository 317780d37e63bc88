"""Look into a template's tags without compiling it, since it may have faults that are yet to be reported."""

import re

TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


def tags_with(name: str, source: str) -> list[str]:
    """The tags that use a name.

    >>> tags_with("age", "age {{ age }} {{ 'age' }} {% if age > 1 %}")
    ['{{ age }}', '{% if age > 1 %}']
    """
    return [tag for tag in TAG.findall(source) if name in re.findall(r"\w+", _QUOTED.sub("", tag))]


def texts_in(keys: object) -> list[str]:
    """Every text among a study file's keys, however deep in tables and lists."""
    if isinstance(keys, str):
        return [keys]
    if isinstance(keys, dict):
        keys = list(keys.values())
    if isinstance(keys, list):
        return [text for inner in keys for text in texts_in(inner)]
    return []
