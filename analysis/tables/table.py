"""A user's table, whose columns stay text until a caller says what they should hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, suggest
from analysis.tables.codes import CODES, NO_CODES, Missing, declared, lies_among, suspected_codes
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
        self._declared: list[tuple[str, str]] = []
        self._missing_hint = "--missing"
        self._trusted = False
        self._notes: dict[str, str] = {}

    def declare_missing(self, missing: Missing, hint: str, trusted: bool) -> None:
        self._declared = declared(missing)
        self._missing_hint = hint
        self._trusted = trusted

    @property
    def notes(self) -> list[str]:
        """What was set aside as missing, in the columns that have been read so far."""
        return list(self._notes.values())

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

    def numbers(self, name: str, *, unit: str = "", scale: tuple[float, float] | None = None) -> pd.Series:
        """Floats, with NaN where a value is missing. A code such as -99 is refused unless it was declared.

        A `unit`, such as "%", may follow each number. No value within a stated `scale` is taken for a code.
        """
        header = self.find(name)
        numbers = self._parse(header, unit)
        if numbers is None:
            raise self._not_a_number(header, unit)
        series = self._series(header, numbers)
        self.refuse_codes(header, series, scale=scale)
        return series

    def binary(self, name: str, *, yes: str | Sequence[str] = (), no: str | Sequence[str] = ()) -> pd.Series:
        """1.0 and 0.0 from 1/0, yes/no or true/false, with NaN where a value is missing.

        `yes` states the values that mean yes. Unless `no` is stated too, as many other values may mean no.
        """
        header = self.find(name)
        if yes:
            return self._stated_binary(header, _as_list(yes), _as_list(no))
        spellings = self._spellings(header)
        truths = np.array([truth(value) for value in spellings])
        wrong = truths < 0
        if not wrong.any():
            return self._series(header, truths)
        if set(spellings[wrong]) <= {"1.000", "1,000", "0.000", "0,000"}:
            with suppress(InputError):  # SPSS may save 1 as 1.000, which the rest of the file can settle
                numbers = self.numbers(header)
                if numbers.dropna().isin([0, 1]).all():
                    return numbers
        if (truths == 0).any() or set(spellings[wrong]) != {"-1"}:
            self._refuse(header, [code for code in _numbers(spellings[wrong]) if code in CODES])
        raise self._first_fault(header, wrong, "is not yes or no. Use 1 and 0, yes and no, or true and false.")

    def _stated_binary(self, header: str, yes: list[str], no: list[str]) -> pd.Series:
        spellings = self._spellings(header)
        present = spellings != ""
        is_yes = _matching(spellings, yes)
        if not is_yes.any():
            choices = suggest(yes[0], spellings[present])
            raise InputError(f"{self.name}: no row has {quoted(yes[0])} in the column {quoted(header)}. {choices}")
        others = present & ~is_yes & ~_matching(spellings, no)
        allowed = 0 if no else len(yes)
        if len({_value_key(value) for value in spellings[others]}) > allowed:
            self._refuse(header, [code for code in _numbers(spellings[others]) if code in CODES])
            listed = ", ".join(map(quoted, spellings[others][:8]))
            problem = f"may not mean no. The values that are not accounted for are {listed}."
            remedy = f"Say which mean yes and which no, or set some aside with {self._missing_hint}."
            raise self._first_fault(header, others, f"{problem} {remedy}")
        self.refuse_codes(header, self._series(header, np.where(others | is_yes, _numbers(spellings), np.nan)))
        return self._series(header, np.where(present, is_yes, np.nan))

    def groups(self, name: str) -> pd.Series:
        """`categories` that results are split by, so that a code such as -99 is refused unless it was declared."""
        header = self.find(name)
        self.refuse_codes(header, self._series(header, _numbers(self._spellings(header))))
        return self.categories(header)

    def refuse_codes(self, name: str, numbers: pd.Series, *, scale: tuple[float, float] | None = None) -> None:
        """The one guard against codes for missing values. `numbers` are the column's, or those of the rows in use."""
        header = self.find(name)
        if self._trusted or NO_CODES in self._declared_for(header):
            return
        codes = suspected_codes(numbers.to_numpy(dtype=float))
        if scale:
            codes = [code for code in codes if not scale[0] <= code <= scale[1]]
        self._refuse(header, codes)

    def _refuse(self, header: str, codes: list[float]) -> None:
        if not codes:
            return
        coded = np.isin(_numbers(self._spellings(header)), codes)
        if not coded.any():
            return
        hint = self._missing_hint
        options = " ".join(f"{hint} {code:g}" for code in sorted(set(codes)))
        problem = f"looks like a code for a missing value. Set it aside with {options}"
        raise self._first_fault(header, coded, f'{problem}, or say that it is real with {hint} "{header}={NO_CODES}".')

    def _declared_for(self, header: str) -> list[str]:
        """The values that were declared for this column by name, or by a pattern."""
        key = _header_key(header)
        return [
            value
            for column, value in self._declared
            if column and (key == _header_key(column) or fnmatchcase(key, _header_key(column)))
        ]

    def _spellings(self, header: str) -> NDArray[np.object_]:
        """A column's spellings, with "" for each that means a missing value."""
        column = self._cells[header]
        absent = np.fromiter(map(MISSING.__contains__, column.spellings), dtype=bool, count=len(column.spellings))
        if self._declared:
            values = self._declared_for(header)
            if NO_CODES in values:
                values = []
            else:
                values += [value for name, value in self._declared if not name and not self._is_real(value, header)]
            coded = _matching(column.spellings, values) & ~absent
            if coded.any():
                cells = np.count_nonzero(coded[column.codes])
                listed = ", ".join(column.spellings[coded])
                self._notes[header] = f'Read as missing: {listed} in "{header}", in {cells:,} of {len(self):,} rows.'
            absent |= coded
        return np.where(absent, "", column.spellings)

    def _is_real(self, value: str, header: str) -> bool:
        """Whether a code that was declared for no column in particular is honest here, and a code in another."""
        code = _numbers(np.array([value], dtype=object))[0]
        numbers = _numbers(self._cells[header].spellings)
        if code not in CODES or code not in numbers or not lies_among(code, numbers):
            return False
        return any(code in suspected_codes(_numbers(each.spellings)[each.codes]) for each in self._cells.values())

    def ids(self, name: str) -> pd.Series:
        """`categories` that name people or cases, so that 99 stays an id though it is a code elsewhere."""
        header = self.find(name)
        return self._folded(header, self._cells[header].spellings)

    def categories(self, name: str) -> pd.Series:
        """Text, with NaN where missing. Values with the same `category_key` take their commonest spelling."""
        header = self.find(name)
        return self._folded(header, self._spellings(header))

    def _folded(self, header: str, spellings: NDArray[np.object_]) -> pd.Series:
        column = self._cells[header]
        counts: Counter[str] = Counter()
        tidy = [" ".join(value.split()) for value in spellings]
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
        spellings = self._spellings(header)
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

    def _bare(self, header: str, unit: str) -> NDArray[np.object_]:
        spellings = self._spellings(header)
        if unit:
            return np.array([value.removesuffix(unit).rstrip() for value in spellings], dtype=object)
        return spellings

    def _parse(self, header: str, unit: str = "") -> Floats | None:
        """Give each spelling's number, or None if no one decimal mark suits them all."""
        spellings = self._bare(header, unit)
        present = spellings != ""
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

    def _not_a_number(self, header: str, unit: str = "") -> InputError:
        column = Column(self._bare(header, unit), self._cells[header].codes)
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


def _as_list(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values]


def _numbers(spellings: NDArray[np.object_]) -> Floats:
    """Each spelling's number, near enough to tell a code, or else NaN."""
    plain = [value.replace(",", ".").replace("\u2212", "-").removesuffix("%") for value in spellings]
    return np.asarray(pd.to_numeric(plain, errors="coerce"), dtype=float)


def _value_key(value: str) -> str:
    return re.sub(r"(?<=\d)[.,](?:0{1,2}|0{4,})$", "", category_key(" ".join(value.split())).replace("\u2212", "-"))


def _matching(spellings: NDArray[np.object_], values: Sequence[str]) -> Flags:
    """Which spellings are one of these values, in any letter case, and whether as 9 or as 9.0."""
    keys = {_value_key(value) for value in values}
    return np.array([_value_key(spelling) in keys for spelling in spellings], dtype=bool)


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
