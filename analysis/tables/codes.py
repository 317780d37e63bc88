"""Codes for a missing value, such as -99 and 999: telling them from honest values, and which ones the user declares."""

from collections.abc import Sequence

import numpy as np

from analysis.tables.numbers import Floats

NINES = [99, 999, 9999, 99999, 999999]
LARGE = [*NINES, 66, 77, 88, 97, 98, 666, 777, 888, 996, 997, 998, 7777, 8888, 9997, 9998, 99998]
CODES = [-1, -7, -8, -9, 9, *LARGE, *(-code for code in LARGE)]
NO_CODES = "none"  # as in "change=none", which says that every value of that column is real

Missing = str | float | Sequence[str | float]


def suspected_codes(numbers: Floats) -> list[float]:
    """The usual codes for a missing value that stand apart from the rest of these numbers.

    >>> suspected_codes(np.array([1, 2, 3, 4, 5, 9, -99] * 5, dtype=float))
    [-99.0, 9.0]
    >>> suspected_codes(np.arange(-20.0, 100.0))
    []
    """
    coded = np.isin(numbers, CODES)
    if not coded.any():
        return []
    rest, counts = np.unique(numbers[~coded & ~np.isnan(numbers)], return_counts=True)
    if len(rest) == 0:
        return []
    found = []
    for code, count in zip(*np.unique(numbers[coded], return_counts=True), strict=True):
        if code < 0:
            apart = _is_far_below(code, rest)
        elif code == 9:
            apart = _is_past_short_scale(rest, max(count, counts[-1]))
        else:
            apart = _is_far_above(code, count, rest)
        if apart:
            found.append(float(code))
    return found


def _is_far_below(code: float, rest: Floats) -> bool:
    """The only negative value, or three times as low as any other. A column of just -1 and 1 is a pair of signs."""
    if code == -1 and rest.tolist() == [1]:
        return False
    return code < 3 * min(rest[0], 0)


def _is_past_short_scale(rest: Floats, count: int) -> bool:
    """A 9 after a scale such as 1 to 5, with too many rows on either side of the gap for it to be a count's tail."""
    is_scale = len(rest) > 1 and rest[0] in (0, 1) and (np.diff(rest) == 1).all()
    return bool(is_scale and (8 - rest[-1]) * count >= 10)


def _is_far_above(code: float, count: int, rest: Floats) -> bool:
    """Three times as high as any other value, or repeated nines after a gap three times as wide as any other."""
    if len(rest) < 2:
        return code > 100 * abs(rest[0])
    if code > 3 * np.abs(rest).max():
        return True
    return code in NINES and count > 1 and code - rest[-1] > 3 * np.diff(rest).max()


def lies_among(code: float, numbers: Floats) -> bool:
    """Whether there are honest values on both sides of a code, as there are around a decile of 9."""
    rest = numbers[~np.isin(numbers, CODES)]
    return bool((rest < code).any() and (rest > code).any())


def declared(missing: Missing) -> list[tuple[str, str]]:
    """Split what the user gave into pairs of a column, which is "" for all of them, and a value.

    >>> declared([-99, "Q*=9"])
    [('', '-99'), ('Q*', '9')]
    """
    entries = [missing] if isinstance(missing, str | int | float) else missing
    parts = [str(entry).rpartition("=") for entry in entries]
    return [(column.strip(), value.strip()) for column, _, value in parts]
