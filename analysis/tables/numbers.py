"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# What R, SPSS, Stata, SAS, Excel, pandas and databases write for a missing value. "None" is often a real category.
MISSING = frozenset(
    {"", ".", ",", "NA", "na", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "#NULL!"}
)
SPACERS = " \u00a0\u202f\u2009'\u2019"
NUMBER = r"[-+\u2212]?(?:(?:[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
THOUSANDS = {".": "," + SPACERS, ",": "." + SPACERS}
PATTERNS = {mark: re.compile(NUMBER.format(mark=mark, thousands=THOUSANDS[mark]), re.ASCII) for mark in ".,"}


def marks_of(value: str) -> set[str]:
    """The decimal marks under which `value` is a number.

    >>> marks_of("0,125"), marks_of("1,234.5"), len(marks_of("1,234")), marks_of("12 years")
    ({','}, {'.'}, 2, set())
    """
    return {mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(value)}


def parse(values: Sequence[str], mark: str) -> NDArray[np.float64] | None:
    """Read values with this decimal mark, and "" as NaN. None if one of them is not a finite number."""
    # Where there are no other characters, float() accepts just what the pattern does, and much sooner.
    if mark != "." or "".join(values).encode().translate(None, b"0123456789+-eE."):
        if not all(map(PATTERNS[mark].fullmatch, filter(None, values))):
            return None
        plain = str.maketrans("\u2212" + mark, "-.", THOUSANDS[mark])
        values = [value.translate(plain) for value in values]
    try:
        numbers = np.array([float(value or "nan") for value in values], dtype=float)
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers
