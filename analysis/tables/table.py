"""A user's table, whose columns stay text until a caller says what they should hold."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, suggest
from analysis.tables.grid import Column, Flags, Integers, line_name, quoted
from analysis.tables.numbers import MISSING, Floats, marks_of, parse

ROW_NAMES = "row names"
# Not T and F: F may be female. Excel saves TRUE and FALSE in its own language.
TRUTHS = {
    **dict.fromkeys(["yes", "y", "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], 1.0),
    **dict.fromkeys(["no", "n", "false", "falsch", "faux", "falso", "onwaar"], 0.0),
    **dict.fromkeys(["ja", "oui", "sí", "sì", "si", "sim"], 1.0),
    **dict.fromkeys(["nein", "nee", "non", "não"], 0.0),
}
ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0{1,2}|[.,]0{4,})?|[.,](0)0*")  # not 1,000
CODE = re.compile(r"\0(?:0\d+|\d{16,})(?=\0)")  # as a number, it would lose its first zeros or its last digits
FAILED_SUM = re.compile(r"[-+]?inf(inity)?|#(DIV/0!|VALUE!|REF!|NUM!|NAME\?|#+)", re.IGNORECASE)


class Table:
    """Named columns of equal length. Every Series that it gives is a copy with a plain RangeIndex."""

    def __init__(
        self, name: str, cells: dict[str, Column], lines: Integers, *, separator: str, row_names: Column | None = None
    ) -> None:
        self.name = name
        self.columns = list(cells)
        self.lines = lines
        self._cells = cells if row_names is None else {ROW_NAMES: row_names, **cells}
        self._separator = separator
        self._headers: dict[str, list[str]] = {}
        for header in self._cells:
            self._headers.setdefault(_header_key(header), []).append(header)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return _header_key(name) in self._headers

    def find(self, name: str) -> str:
        """Give the real header, ignoring case, outer spaces, and space against underscore."""
        if name in self._cells:
            return name
        matches = self._headers.get(_header_key(name), [])
        if not matches:
            raise InputError(f"{self.name} has no column {quoted(name)}. {suggest(name, self._cells)}")
        if len(matches) > 1:
            both = " or ".join(map(quoted, matches))
            raise InputError(f"{self.name}: the column {quoted(name)} could be {both}. Spell it exactly as one.")
        return matches[0]

    def line_name(self, row: int) -> str:
        """Where a row is in the file: "line 7", or in a workbook "row 7"."""
        return line_name(self.lines[row], workbook=not self._separator)

    def fault(self, row: int, name: str, problem: str) -> InputError:
        """Make the error for one cell. `problem` follows its value: "is not an age. Use whole years."."""
        header = self.find(name)
        where = f"{self.name}, {self.line_name(row)}"
        return InputError(f"{where}, column {quoted(header)}: {quoted(self._cells[header][row])} {problem}")

    def text(self, name: str) -> pd.Series:
        """The cells as written, less outer spaces. An empty cell is "", and "NA" stays "NA"."""
        header = self.find(name)
        return self._series(header, self._cells[header].spellings)

    def numbers(self, name: str, *, unit: str = "") -> pd.Series:
        """Floats, with NaN where a value is missing. A `unit`, such as "%", may follow each number."""
        header = self.find(name)
        column = self._cells[header]
        if unit and any(value.endswith(unit) for value in column.spellings):
            bare = np.array([value.removesuffix(unit).rstrip() for value in column.spellings], dtype=object)
            cells = self._cells | {header: Column(bare, column.codes)}
            return Table(self.name, cells, self.lines, separator=self._separator).numbers(header)
        numbers = self._parse(header)
        if numbers is None:
            raise self._not_a_number(header)
        return self._series(header, numbers)

    def binary(self, name: str) -> pd.Series:
        """1.0 and 0.0 from 1/0, yes/no or true/false, with NaN where a value is missing."""
        header = self.find(name)
        truths = np.array([truth(value) for value in self._cells[header].spellings])
        if (wrong := truths < 0).any():
            if set(self._cells[header].spellings[wrong]) <= {"1.000", "1,000", "0.000", "0,000"}:
                with suppress(InputError):  # SPSS may save 1 as 1.000, which the rest of the file can settle
                    if (numbers := self.numbers(header)).dropna().isin([0, 1]).all():
                        return numbers
            raise self._first_fault(header, wrong, "is not yes or no. Use 1 and 0, yes and no, or true and false.")
        return self._series(header, truths)

    def categories(self, name: str) -> pd.Series:
        """Text, with NaN where missing. Values with the same `category_key` take their commonest spelling."""
        header = self.find(name)
        column = self._cells[header]
        counts: Counter[str] = Counter()
        tidy = [" ".join(value.split()) for value in column.spellings]
        for value, count in zip(tidy, np.bincount(column.codes).tolist(), strict=True):
            counts[value] += count
        keys = {value: category_key(value) for value in counts}
        present = sorted(counts.keys() - MISSING, reverse=True)
        usual = {keys[value]: value for value in sorted(present, key=counts.__getitem__)}
        folded = [None if value in MISSING else usual[keys[value]] for value in tidy]
        return self._series(header, np.array(folded, dtype=object))

    def values(self, name: str) -> pd.Series:
        """Numbers if the whole column is numeric, otherwise categories. Codes such as 007 are not numeric."""
        header = self.find(name)
        spellings = self._cells[header].spellings
        if not CODE.search("\0".join(["", *spellings, ""])):
            if (numbers := self._parse(header)) is not None:
                return self._series(header, numbers)
            if all(value in MISSING or marks_of(value) or FAILED_SUM.fullmatch(value) for value in spellings):
                raise self._not_a_number(header)
        return self.categories(header)

    def frame(self) -> pd.DataFrame:
        """The `values` of every column."""
        return pd.DataFrame({header: self.values(header) for header in self.columns})

    def _series(self, header: str, by_spelling: NDArray) -> pd.Series:
        distinct = pd.array(by_spelling, dtype="str") if by_spelling.dtype == object else by_spelling
        return pd.Series(distinct.take(self._cells[header].codes), name=header, copy=False)

    def _first_fault(self, header: str, wrong_spellings: Flags, problem: str) -> InputError:
        return self.fault(int(wrong_spellings[self._cells[header].codes].argmax()), header, problem)

    def _parse(self, header: str) -> Floats | None:
        """Give each spelling's number, or None if no one decimal mark suits them all."""
        spellings = self._cells[header].spellings
        present = ~np.fromiter(map(MISSING.__contains__, spellings), dtype=bool, count=len(spellings))
        values = spellings[present].tolist()
        point, comma = parse(values, "."), parse(values, ",")
        found = comma if point is None else point
        if found is None:
            return None
        numbers = np.full(len(spellings), np.nan)
        numbers[present] = found
        if point is not None and comma is not None and (point != comma).any():
            doubtful = present.copy()
            doubtful[present] = point != comma
            numbers[present] = point if self._settle_mark(header, doubtful) == "." else comma
        return numbers

    def _settle_mark(self, header: str, doubtful: Flags) -> str:
        """Decide a column whose every mark is like that of 1,234 or 1.234, if the rest of the file makes it plain."""
        written = set("".join(self._cells[header].spellings[doubtful])) & {".", ","}
        if written == {"."} and self._separator != ";" and (not self._separator or self._marks != {","}):
            return "."
        # Thousands go unmarked in a workbook's numbers, and points mark them only where commas do not separate.
        thousands_possible = self._separator and (self._separator != "," or written == {","})
        if len(written) == 1 and len(self._marks) == 1 and (thousands_possible or written == self._marks):
            return next(iter(self._marks))
        raise self._first_fault(
            header,
            doubtful,
            "could have a decimal mark or a thousands separator. Save the column without thousands separators, "
            "or with a fourth decimal place.",
        )

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the file's numeric columns use beyond doubt."""
        marks = set()
        for column in self._cells.values():
            values = [value for value in column.spellings[:1000] if value not in MISSING]
            suited = [mark for mark in ".," if parse(values, mark) is not None]
            if len(suited) == 1:
                marks.add(suited[0])
        return marks

    def _not_a_number(self, header: str) -> InputError:
        column = self._cells[header]
        marks = {".", ","}
        for row in np.sort(np.unique(column.codes, return_index=True)[1]):
            value = column[row]
            if value in MISSING:
                continue
            suited = {mark for mark in marks_of(value) if parse([value], mark) is not None}
            if not suited:
                break
            if not (marks := marks & suited):
                return self.fault(row, header, "has another decimal mark than the rows above. Use one throughout.")
        return self.fault(row, header, "is not a number. Write a plain number with no unit, or leave the cell empty.")


def category_key(label: str) -> str:
    """The same for spellings that differ in letter case, in how accents are stored, or by a final stop after a word.

    >>> category_key("Black.") == category_key("BLACK"), category_key("1.") == category_key("1")
    (True, False)
    """
    folded = _fold(label)
    return folded[:-1] if folded.endswith((".", ",", ";")) and folded[-2:-1].isalpha() else folded


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _header_key(name: str) -> str:
    return " ".join(_fold(name).replace("_", " ").split())


def truth(value: str) -> float:
    """1, 0, NaN for a missing value, or -1 for anything else."""
    if value in MISSING:
        return np.nan
    if digit := ZERO_OR_ONE.fullmatch(value):
        return float(digit[1] or digit[2])
    return TRUTHS.get(value.casefold(), -1.0)
