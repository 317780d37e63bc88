"""A user's table, whose columns stay text until a caller says what they should hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, suggest
from analysis.missing import MissingCodes, header_key, matching, rough_numbers, value_key
from analysis.tables.grid import as_text, quoted
from analysis.tables.numbers import MISSING, marks_of, parse

ROW_NAMES = "row names"
# Not T and F: F may be female. Excel saves TRUE and FALSE in its own language.
YES = re.compile("yes|y|true|wahr|vrai|verdadero|verdadeiro|vero|waar|ja|oui|sí|sì|si|sim", re.IGNORECASE)
NO = re.compile("no|n|false|falsch|faux|falso|onwaar|nein|nee|non|não", re.IGNORECASE)
ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0{1,2}|[.,]0{4,})?|[.,](0)0*")  # not 1,000
LONG_CODE = re.compile(r"\0(?:0\d+|\d{16,})\0")  # as a number, it would lose its first zeros or its last digits
FAILED_SUM = re.compile(r"[-+]?inf(inity)?|#(DIV/0!|VALUE!|REF!|NUM!|NAME\?|#+)", re.IGNORECASE)

Texts = NDArray[np.object_]


class Column:
    """Cells, with their distinct `spellings` so that each is parsed once. `labels` are SPSS's or Stata's for values."""

    def __init__(self, cells: Any, labels: Mapping[str, str] | None = None) -> None:
        self.cells = cells
        self.labels = labels or {}

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.intp], Texts]:
        places, values = pd.factorize(self.cells)
        spellings = [value.strip() if type(value) is str else as_text(value) for value in values.tolist()]
        if (places < 0).any():
            spellings.append("")
            places[places < 0] = len(values)
        return places, np.array(spellings, dtype=object)

    @property
    def places(self) -> NDArray[np.intp]:
        """Each row's place in `spellings`."""
        return self._distinct[0]

    @property
    def spellings(self) -> Texts:
        return self._distinct[1]

    def first_row(self, which_spellings: NDArray[np.bool_]) -> int:
        return int(which_spellings[self.places].argmax())


class Table:
    """Named columns of equal length. Every Series that it gives is a copy with a plain RangeIndex."""

    def __init__(
        self, name: str, cells: dict[str, Column], lines: NDArray[np.intp], separator: str, codes: MissingCodes
    ) -> None:
        self.name = name
        self.columns = [header for header in cells if header != ROW_NAMES]
        self.lines = lines
        self.codes = codes
        self._cells = cells
        self._separator = separator

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return header_key(name) in self._headers

    @property
    def notes(self) -> list[str]:
        """What was set aside as missing, in the columns that have been read so far."""
        return list(self.codes.notes.values())

    def find(self, name: str) -> str:
        """Give the real header, ignoring case, outer spaces, and space against underscore."""
        matches = [name] if name in self._cells else self._headers.get(header_key(name), [])
        if not matches:
            remedy = suggest(name, self.columns)
            if any(map(marks_of, self.columns)):
                remedy += " If the first row holds values, add a row of column names above it."
            raise InputError(f"{self.name} has no column {quoted(name)}. {remedy}")
        if len(matches) > 1:
            both = " or ".join(map(quoted, matches))
            raise InputError(f"{self.name}: the column {quoted(name)} could be {both}. Spell it exactly as one.")
        return matches[0]

    def line_name(self, row: int) -> str:
        """Where a row is in the file: "line 7", or in a workbook "row 7"."""
        return f"{'line' if self._separator else 'row'} {self.lines[row]}"

    def fault(self, row: int, name: str, problem: str) -> InputError:
        """Make the error for one cell. `problem` follows its value: "is not an age. Use whole years."."""
        header = self.find(name)
        column = self._cells[header]
        value = quoted(column.spellings[column.places[row]])
        return InputError(f"{self.name}, {self.line_name(row)}, column {quoted(header)}: {value} {problem}")

    def text(self, name: str) -> pd.Series:
        """The cells as written, less outer spaces. An empty cell is "", and "NA" stays "NA"."""
        header = self.find(name)
        return self._series(header, self._labelled(header, self._cells[header].spellings))

    def numbers(self, name: str, *, unit: str = "", scale: tuple[float, float] | None = None) -> pd.Series:
        """Floats, with NaN where a value is missing. A code such as -99 is refused unless it was declared.

        A `unit`, such as "%", may follow each number. No value within a stated `scale` is taken for a code.
        """
        header = self.find(name)
        spellings = self._present(header)
        if unit:
            spellings = np.array([value.removesuffix(unit).rstrip() for value in spellings], dtype=object)
        numbers = self._parse(header, spellings)
        if numbers is None:
            raise self._not_a_number(header, spellings)
        self.refuse_codes(header, numbers, scale=scale)
        return numbers

    def binary(self, name: str, *, yes: str | Sequence[str] = (), no: str | Sequence[str] = ()) -> pd.Series:
        """1.0 and 0.0 from 1/0, yes/no or true/false, with NaN where a value is missing.

        `yes` states the values that mean yes. Unless `no` is stated too, as many other values may mean no.
        """
        header = self.find(name)
        spellings = self._present(header)
        labelled = self._labelled(header, spellings)
        if yes:
            return self._stated_binary(header, spellings, labelled, yes, no)
        for words in (labelled, spellings):
            truths = np.array([truth(value) for value in words])
            if not (truths < 0).any():
                return self._series(header, truths)
        if set(spellings[truths < 0]) <= {"1.000", "1,000", "0.000", "0,000"} and len(self._marks) == 1:
            numbers = self._parse(header, spellings)  # SPSS may save 1 as 1.000, which the rest of the file settles
            if numbers is not None and numbers.dropna().isin([0, 1]).all():
                return numbers
        self.refuse_codes(header, self._series(header, np.where(truths < 0, rough_numbers(spellings), truths)))
        raise self._first_fault(header, truths < 0, "is not yes or no. Use 1 and 0, yes and no, or true and false.")

    def categories(self, name: str) -> pd.Series:
        """Text, with NaN where missing. Values with the same `category_key` take their commonest spelling."""
        header = self.find(name)
        return self._folded(header, self._labelled(header, self._present(header)))

    def groups(self, name: str) -> pd.Series:
        """`categories` that results are split by, so that a code such as -99 is refused unless it was declared."""
        header = self.find(name)
        self.refuse_codes(header, self._series(header, rough_numbers(self._labelled(header, self._present(header)))))
        return self.categories(header)

    def ids(self, name: str) -> pd.Series:
        """`categories` that name people or cases, so that 99 stays an id though it is a code elsewhere."""
        header = self.find(name)
        return self._folded(header, self._cells[header].spellings)

    def values(self, name: str) -> pd.Series:
        """Numbers if the whole column is numeric, otherwise categories. Codes such as 007 are not numeric."""
        header = self.find(name)
        spellings = self._present(header)
        is_labelled = spellings.any() and all(value in self._cells[header].labels for value in spellings if value)
        if not is_labelled and not LONG_CODE.search("\0".join(["", *spellings.tolist(), ""])):
            numbers = self._parse(header, spellings)
            if numbers is not None:
                return numbers
            if all(marks_of(value) or FAILED_SUM.fullmatch(value) for value in spellings if value):
                raise self._not_a_number(header, spellings)
        return self.categories(header)

    def frame(self) -> pd.DataFrame:
        """The `values` of every column."""
        return pd.DataFrame({header: self.values(header) for header in self.columns})

    def refuse_codes(self, name: str, numbers: pd.Series, *, scale: tuple[float, float] | None = None) -> None:
        """Stop at a code for a missing value. `numbers` are the column's, or those of some of its rows."""
        header = self.find(name)
        suspects = [] if self.codes.trusted else self.codes.suspects(header, numbers, scale)
        if suspects:
            raise self.fault(int(numbers.isin(suspects).idxmax()), header, self.codes.problem(header, suspects))

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        headers: dict[str, list[str]] = {}
        for header in self._cells:
            headers.setdefault(header_key(header), []).append(header)
        return headers

    def _present(self, header: str) -> Texts:
        """A column's spellings, with "" for each that means a missing value."""
        spellings = self._cells[header].spellings
        if not MISSING.isdisjoint(spellings.tolist()):
            spellings = np.array(["" if value in MISSING else value for value in spellings], dtype=object)
        return self.codes.set_aside(header, spellings, self._cells)

    def _labelled(self, header: str, spellings: Texts) -> Texts:
        labels = self._cells[header].labels
        return np.array([labels.get(value, value) for value in spellings], dtype=object) if labels else spellings

    def _series(self, header: str, by_spelling: NDArray) -> pd.Series:
        distinct = pd.array(by_spelling, dtype="str") if by_spelling.dtype == object else by_spelling
        return pd.Series(distinct.take(self._cells[header].places), name=header, copy=False)

    def _first_fault(self, header: str, wrong_spellings: NDArray[np.bool_], problem: str) -> InputError:
        return self.fault(self._cells[header].first_row(wrong_spellings), header, problem)

    def _folded(self, header: str, spellings: Texts) -> pd.Series:
        tidy = np.array([None if value in MISSING else " ".join(value.split()) for value in spellings], dtype=object)
        keys = [value and category_key(value) for value in tidy]
        if len(set(keys)) < len(set(tidy)):
            uses: Counter[str] = Counter()
            for value, rows in zip(tidy, np.bincount(self._cells[header].places).tolist(), strict=True):
                uses[value] += rows
            rarest_first = sorted(sorted(filter(None, uses), reverse=True), key=uses.__getitem__)
            usual = {category_key(value): value for value in rarest_first}
            tidy = np.array([usual.get(key) for key in keys], dtype=object)
        return self._series(header, tidy)

    def _stated_binary(self, header: str, spellings: Texts, labelled: Texts, yes: Any, no: Any) -> pd.Series:
        is_yes = matching(spellings, yes) | matching(labelled, yes)
        if not is_yes.any():
            wanted = str(np.ravel(yes)[0])
            choices = suggest(wanted, filter(None, labelled))
            raise InputError(f"{self.name}: no row has {quoted(wanted)} in the column {quoted(header)}. {choices}")
        others = (spellings != "") & ~is_yes & ~matching(spellings, no) & ~matching(labelled, no)
        self.refuse_codes(header, self._series(header, np.where(others | is_yes, rough_numbers(spellings), np.nan)))
        if len({value_key(value) for value in spellings[others]}) > (0 if no else np.size(yes)):
            listed = ", ".join(map(quoted, labelled[others][:8]))
            remedy = f"Say which mean yes and which no, or set some aside with {self.codes.spelling('missing', None)}."
            raise self._first_fault(header, others, f"may not mean no. These values are left over: {listed}. {remedy}")
        return self._series(header, np.where(spellings != "", is_yes, np.nan))

    def _parse(self, header: str, spellings: Texts) -> pd.Series | None:
        """Give each row's number, or None if no one decimal mark suits them all."""
        values = spellings.tolist()
        point = parse(values, ".")
        written = "".join(values)
        may_be_comma = "," in written or ("." in written and self._separator)  # a workbook marks no thousands
        comma = parse(values, ",") if may_be_comma else None
        if point is None or comma is None:
            numbers = comma if point is None else point
            return None if numbers is None else self._series(header, numbers)
        doubtful = (point != comma) & (spellings != "")
        is_comma = doubtful.any() and self._settle_mark(header, spellings, doubtful) == ","
        return self._series(header, comma if is_comma else point)

    def _settle_mark(self, header: str, spellings: Texts, doubtful: NDArray[np.bool_]) -> str:
        """Decide a column whose every mark is like that of 1,234 or 1.234, if the rest of the file makes it plain."""
        written = set("".join(spellings[doubtful])) & {".", ","}
        thousands_possible = self._separator and (self._separator != "," or written == {","})
        if len(written) == 1 and len(self._marks) == 1 and (thousands_possible or written == self._marks):
            return next(iter(self._marks))
        has_hundreds = any(len(value) == 3 and value.isdigit() for value in spellings)  # as in 905 beside 3.768
        if written == {"."} and self._separator in (",", " ") and self._marks != {","} and not has_hundreds:
            return "."
        remedy = "Save the column without thousands separators, or with a fourth decimal place."
        raise self._first_fault(header, doubtful, f"could have a decimal mark or a thousands separator. {remedy}")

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

    def _not_a_number(self, header: str, spellings: Texts) -> InputError:
        marks = {".", ","}
        for place, value in enumerate(spellings):
            suited = {mark for mark in ".," if parse([value], mark) is not None}
            marks &= suited
            if not marks:
                row = int(np.argmax(self._cells[header].places == place))
                break
        if suited:
            return self.fault(row, header, "has another decimal mark than the rows above. Use one throughout.")
        return self.fault(row, header, "is not a number. Write a plain number with no unit, or leave the cell empty.")


def truth(value: str) -> float:
    """1, 0, NaN for a missing value, or -1 for anything else."""
    if value in MISSING:
        return np.nan
    if digit := ZERO_OR_ONE.fullmatch(value):
        return float(digit[1] or digit[2])
    if YES.fullmatch(value):
        return 1.0
    return 0.0 if NO.fullmatch(value) else -1.0


def category_key(label: str) -> str:
    """The same for spellings that differ in letter case, in how accents are stored, or by a final stop after a word.

    >>> category_key("Black.") == category_key("BLACK"), category_key("1.") == category_key("1")
    (True, False)
    """
    if label.isascii() and label.isalnum():  # as most ids are, of which there may be millions
        return label.lower()
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded[:-1] if folded.endswith((".", ",", ";")) and folded[-2:-1].isalpha() else folded
