"""Parse the text of a study file, within limits, and word what is wrong with it."""

import re
import tomllib
from typing import Any

from analysis.errors import InputError

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 20
MAX_KEYS = 1000  # in one table
TOO_LARGE = "is over the limit of 1 MB for a study file. Keep the cases in a table."
_TOO_DEEP = "is nested too deeply. No key needs more than five levels."
_TOO_MANY_DIGITS = "holds a number with too many digits. Put a long id in quotes."
# tomllib's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


class Unreadable(InputError):
    """`fault` completes a sentence that starts with the file's name."""

    def __init__(self, fault: str, line: int | None = None) -> None:
        super().__init__(f"The study file {fault}")
        self.fault = fault
        self.line = line


def parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    if _DEEP_KEY.search(text):
        raise Unreadable(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        number = int(place[1]) if place else None
        line = text.split("\n")[number - 1].strip()[:100] if number else ""
        fault = f"is not valid TOML: {error}. {_remedy(str(error), line)}\n  {line}"
        raise Unreadable(fault.rstrip(), number) from error
    except RecursionError as error:
        raise Unreadable(_TOO_DEEP) from error
    except ValueError as error:
        raise Unreadable(_TOO_MANY_DIGITS) from error


def check_limits(value: object, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, int) and value.bit_length() > 256:
        raise Unreadable(_TOO_MANY_DIGITS)
    if isinstance(value, str) and "\0" in value:
        raise Unreadable("holds the character \\u0000. Remove it.")
    if isinstance(value, dict):
        if len(value) > MAX_KEYS:
            raise Unreadable(f"has over {MAX_KEYS:,} keys under one heading. Keep the cases in a table.")
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            check_limits(inner, depth + 1)


def _remedy(cause: str, line: str) -> str:
    if re.search("overwrite|twice|redefine|Duplicate|immutable", cause):
        return "That key or heading is already there. Keep one, or give this one a [heading] of its own."
    if "\xa0" in line:
        return "The line has a no-break space, as pasted text may. Type its spaces again."
    if "\\" in line:
        return "Write a path with / in place of \\."
    if "Unterminated" in cause or "Illegal character '\\n'" in cause:
        return 'Close the quotes. A text of several lines goes between """ and """.'
    if line and "=" not in line and not line.startswith("["):
        return "Write a setting as key = value, and start a comment with #."
    return (
        'Text, and a name with spaces or accents, goes in straight "quotes"; true and false are lower case; '
        "and numbers take a decimal point and no unit."
    )
