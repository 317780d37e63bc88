"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# What R, SPSS, Stata, SAS, Excel, pandas and databases write for a missing value. "None" is often a real category.
MISSING = frozenset(
    {"", ".", ",", "NA", "na", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "#NULL!"}
)
SPACERS = " \u00a0\u202f\u2009'\u2019"


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{other}{SPACERS}]\d{{3}})+|\d+)"
    return re.compile(rf"[-+\u2212]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
TO_PLAIN = {
    ".": str.maketrans("\u2212", "-", SPACERS + ","),
    ",": str.maketrans("\u2212,", "-.", SPACERS + "."),
}


def marks_of(value: str) -> set[str]:
    """The decimal marks under which `value` is a number.

    >>> marks_of("0,125"), marks_of("1,234.5"), len(marks_of("1,234")), marks_of("12 years")
    ({','}, {'.'}, 2, set())
    """
    return {mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(value)}


def parse(values: Sequence[str], mark: str) -> Floats | None:
    """Read values with this decimal mark. None if one of them is not a finite number."""
    joined = "\0".join(values)
    try:
        # Where there are no other characters, float() accepts just what the pattern does, and much sooner.
        if not joined.encode().translate(None, b"0123456789+-eE\0" + mark.encode()):
            plain = joined.replace(mark, ".").split("\0") if mark != "." and values else values
        elif all(map(PATTERNS[mark].fullmatch, values)):
            plain = joined.translate(TO_PLAIN[mark]).split("\0")
        else:
            return None
        numbers = np.fromiter(map(float, plain), dtype=float, count=len(values))
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
