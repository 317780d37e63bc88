"""Which columns are predictors, and how each is read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Literal

import numpy as np
import pandas as pd

from analysis.errors import InputError, option
from analysis.models.columns import Columns
from analysis.models.dates import holds_dates
from analysis.models.lookalikes import meant_as_numbers
from analysis.phrases import series
from analysis.tables import Table, marks_of

Kind = Literal["number", "yes/no", "count", "category"]  # a count may be top-coded, as in "3 or more"

COUNT = r"^(\d+)(?:\.0+)?(?: or more| ?\+)?$"
PERSON = re.compile(
    r"id|(person|participant|subject|defendant|offender|inmate|prisoner|client|patient)( ?(id|code|number|no))?"
)
LABEL = re.compile(r"(.* )?(id|uuid|key)|(case|row|record)( ?(id|number|no|names))?|index|unnamed: \d+")


def find_all(table: Table, entries: Iterable[str]) -> list[str]:
    """The headers that a list of names, comma-separated names and * patterns stands for, each once."""
    found = []
    for entry in entries:
        names = [entry] if entry in table else entry.split(",")
        for name in names:
            if name.strip():
                found += _matching_headers(table, name.strip())
    return list(dict.fromkeys(found))


def _matching_headers(table: Table, name: str) -> list[str]:
    if "*" in name and name not in table:
        matches = [header for header in table.columns if fnmatchcase(header.casefold(), name.casefold())]
        if matches:
            return matches
    return [table.find(name)]


def choose_predictors(table: Table, columns: Columns, reserved: Sequence[str]) -> tuple[list[str], list[str]]:
    """The predictors that were named or else every column with no other part, and notes on those passed over."""
    barred = {*columns.outcomes, columns.time, *reserved}
    excluded = find_all(table, columns.exclude)
    if columns.predictors:
        names = [name for name in find_all(table, columns.predictors) if name not in excluded]
        for name in names:
            if name in barred:
                cause = "has another part in this analysis" if name in reserved else "gives away the outcome"
                raise InputError(
                    f'{option("predictors")}: "{name}" {cause}, so it cannot be a predictor. Take it off the list.'
                )
        return names, []
    taken = {*barred, *excluded, columns.id, columns.group, columns.baseline}
    names = [name for name in table.columns if name not in taken]
    notes = []
    for reason, is_unfit in (("are dates", holds_dates), ("look like ids", looks_like_id)):
        unused = [name for name in names if is_unfit(table, name)]
        if unused:
            notes.append(f"Not used as predictors, because they {reason}: {series(unused)}.")
            names = [name for name in names if name not in unused]
    return names, notes


def person_column(table: Table) -> str | None:
    """The column whose name says that it identifies people, unless its values are too few for that."""
    named = (header for header in table.columns if PERSON.fullmatch(_words(header)))
    return next((header for header in named if table.ids(header).nunique() > 10), None)


def looks_like_id(table: Table, header: str) -> bool:
    """Whether a column labels rows: by its name, as text that seldom repeats, or as a running number."""
    labels = table.ids(header).dropna()
    distinct = labels.nunique()
    if distinct <= 10 or distinct <= len(labels) / 2:
        return False
    if PERSON.fullmatch(_words(header)) or LABEL.fullmatch(_words(header)):
        return True
    if _share_numeric(labels) < 0.5:
        return not meant_as_numbers(labels)
    if distinct < len(table) or not labels.str.fullmatch(r"\d+").all():
        return False
    numbers = labels.astype(float)
    return bool(numbers.is_monotonic_increasing or np.ptp(numbers) < 2 * distinct or labels.str.match(r"0\d").any())


def holds_numbers(table: Table, header: str) -> bool:
    """Whether a column is meant as numbers, though some of its cells may not be."""
    return table.values(header).dtype == float or meant_as_numbers(table.categories(header))


def kind_of(table: Table, header: str) -> Kind:
    """Refuses a column of numbers with stray text or units, which would otherwise turn into categories unnoticed."""
    values = table.values(header)
    if values.dtype == float:
        return "number"
    with suppress(InputError):
        table.binary(header)
        return "yes/no"
    labels = values.dropna()
    distinct = labels.drop_duplicates()
    if not distinct.str.match(r"0\d").any() and distinct.str.match(COUNT, case=False).all():
        return "count"
    if meant_as_numbers(labels):
        try:
            table.numbers(header)
        except InputError as error:
            raise InputError(
                f"{error} If the column holds codes, put a letter before each, or add it to {option('exclude')}."
            ) from error
    return "category"


def read_predictors(table: Table, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """Floats, or pandas categories, with NaN where a value is missing."""
    columns = {name: _read(table, name, kind) for name, kind in kinds.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)))


def labels_of(table: Table, name: str) -> pd.Series:
    """A column's values as text, the same however its numbers are written."""
    values = table.values(name)
    if values.dtype != float:
        return table.groups(name)
    table.refuse_codes(name, values)
    return values.map("{:.15g}".format, na_action="ignore").astype("str")


def _read(table: Table, name: str, kind: Kind) -> pd.Series:
    if kind == "number":
        return table.numbers(name)
    if kind == "yes/no":
        return table.binary(name)
    labels = table.categories(name)
    if kind == "category":
        return labels.astype("category")
    counts = labels.astype("category").str.extract(COUNT, flags=re.IGNORECASE)[0].astype(float)
    wrong = counts.isna() & labels.notna()
    if wrong.any():
        raise table.fault(int(wrong.argmax()), name, 'is not a count. Write it like 2 or "3 or more".')
    table.refuse_codes(name, counts)
    return counts


def _share_numeric(labels: pd.Series) -> float:
    return float(np.mean([bool(marks_of(label)) for label in labels.iloc[:1000]]))


def _words(header: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", header).casefold().split())
