"""Codes for a missing value, such as -99 and 999: telling them from honest values, and which ones the user declares."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, Spelling, suggest

NINES = [99, 999, 9999, 99999, 999999]
LARGE = [*NINES, 66, 77, 88, 97, 98, 666, 777, 888, 996, 997, 998, 7777, 8888, 9997, 9998, 99998]
CODES = [-1, -7, -8, -9, 9, *LARGE, *(-code for code in LARGE)]
NO_CODES = "none"  # as in "change=none", which says that every value of that column is real
NEEDLESS_END = re.compile(r"(?<=\d)[.,](?:0{1,2}|0{4,})$|(?<=[^\W\d])[.,;]$")

Missing = str | float | Sequence[str | float]
Floats = NDArray[np.float64]
Texts = NDArray[np.object_]


class MissingCodes:
    """The codes that the user declared for one table, each as VALUE or COLUMN=VALUE, and the guard against others."""

    def __init__(self, missing: Missing, *, trusted: bool, spelling: Spelling) -> None:
        self.entries = _as_texts(missing)
        self.trusted = trusted
        self.spelling = spelling
        self.notes: dict[str, str] = {}  # by column
        self._everywhere: list[str] = []
        self._by_column: list[tuple[str, str]] = []
        self._suspected_anywhere: set[float] | None = None
        for entry in self.entries:
            column, _, value = entry.rpartition("=")
            if column.strip():
                self._by_column.append((column.strip(), value.strip()))
            else:
                self._everywhere.append(value.strip())

    def check_columns(self, headers: Sequence[str]) -> None:
        """Refuse a code declared for a column that is not there, since the one that was meant would keep it."""
        for column, value in self._by_column:
            if not any(_names(column, header) for header in headers):
                entry = self.spelling("missing", [f"{column}={value}"])
                raise InputError(f"{entry} names no column. {suggest(column, headers)}")

    def suspects(self, header: str, numbers: pd.Series, scale: tuple[float, float] | None = None) -> list[float]:
        """The codes among a column's numbers. No value within a stated `scale` is one."""
        if NO_CODES in self._declared_for(header):
            return []
        codes = suspected_codes(numbers.to_numpy(dtype=float))
        return [code for code in codes if not scale or not scale[0] <= code <= scale[1]]

    def problem(self, header: str, codes: list[float]) -> str:
        """The words that follow the first of these codes in a refusal."""
        declaration = self.spelling("missing", [int(code) for code in codes])
        denial = self.spelling("missing", [f"{header}={NO_CODES}"])
        return f"looks like a code for a missing value. Set it aside with {declaration}, or keep it with {denial}."

    def set_aside(self, header: str, spellings: Texts, columns: Mapping[str, Any]) -> Texts:
        """Put "" for the declared codes among a column's distinct spellings. `columns` are all of the table's."""
        declared = self._declared_for(header)
        if NO_CODES in declared or not (declared or self._everywhere):
            return spellings
        column = columns[header]
        labels = np.array([column.labels.get(value, "") for value in spellings], dtype=object)
        declared += [value for value in self._everywhere if not self._is_honest(value, spellings, columns)]
        coded = (matching(spellings, declared) | matching(labels, declared)) & (spellings != "")
        if coded.any():
            rows = f"{np.count_nonzero(coded[column.places]):,} of {len(column.places):,} rows"
            self.notes[header] = f'Read as missing: {", ".join(spellings[coded])} in "{header}", in {rows}.'
        return np.where(coded, "", spellings)

    def _declared_for(self, header: str) -> list[str]:
        return [value for column, value in self._by_column if _names(column, header)]

    def _is_honest(self, value: str, spellings: Texts, columns: Mapping[str, Any]) -> bool:
        """Whether a value is plainly a code in another column, and lies among the rest here, as a decile of 9 does."""
        code = rough_numbers([value])[0]
        if code not in CODES:
            return False
        numbers = rough_numbers(spellings)
        rest = numbers[~np.isin(numbers, CODES)]
        if code not in numbers or not (rest < code).any() or not (rest > code).any():
            return False
        if self._suspected_anywhere is None:
            self._suspected_anywhere = set()
            for column in columns.values():
                self._suspected_anywhere.update(suspected_codes(rough_numbers(column.spellings)[column.places]))
        return code in self._suspected_anywhere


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
        return np.unique(numbers[numbers < -1]).tolist()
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


def rough_numbers(spellings: Sequence[str] | Texts) -> Floats:
    """Each spelling's number, near enough to tell a code, or else NaN."""
    plain = [value.replace(",", ".").replace("\u2212", "-").removesuffix("%") for value in spellings]
    return np.asarray(pd.to_numeric(plain, errors="coerce"), dtype=float)


def matching(spellings: Texts, values: Missing) -> NDArray[np.bool_]:
    """Which spellings are one of the values that the user gave, in any letter case, and whether as 9 or as 9.0."""
    keys = {value_key(value) for value in _as_texts(values)}
    return np.array([value_key(spelling) in keys for spelling in spellings], dtype=bool)


def value_key(value: str) -> str:
    """The same for "Likely" and "likely.", and for 9 and 9.0, but not for 9 and 9,000."""
    return NEEDLESS_END.sub("", " ".join(value.casefold().replace("\u2212", "-").split()))


def header_key(name: str) -> str:
    """The same for names that differ in letter case, in outer spaces, or by a space against an underscore."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _names(pattern: str, header: str) -> bool:
    return header_key(header) == header_key(pattern) or fnmatchcase(header_key(header), header_key(pattern))


def _as_texts(values: Missing) -> list[str]:
    return [str(values)] if isinstance(values, str | int | float) else [str(value) for value in values]
