"""Which columns are predictors, and how each is read."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Literal

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.tables import Table
from analysis.tables.lookalikes import meant_as_numbers, quantities
from analysis.tables.numbers import marks_of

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
        for name in [entry] if entry in table else filter(None, map(str.strip, entry.split(","))):
            matches = [h for h in table.columns if "*" in name and fnmatchcase(h.casefold(), name.casefold())]
            found += matches if matches and name not in table else [table.find(name)]
    return list(dict.fromkeys(found))


def person_column(table: Table) -> str | None:
    """The column whose name says that it identifies people, unless its values are too few for that."""
    named = (header for header in table.columns if PERSON.fullmatch(_words(header)))
    return next((header for header in named if table.categories(header).nunique() > 10), None)


def looks_like_id(table: Table, header: str) -> bool:
    """Whether a column labels rows: by its name, as text that seldom repeats, or as a running number."""
    labels = table.categories(header).dropna()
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
                f"{error} If the column holds codes, put a letter before each, or --exclude it."
            ) from error
    return "category"


def read_predictors(table: Table, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """Floats, or pandas categories, with NaN where a value is missing."""
    columns = {name: _read(table, name, kind) for name, kind in kinds.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)))


def labels_of(table: Table, name: str) -> pd.Series:
    """A column's values as text, the same however its numbers are written."""
    values = table.values(name)
    return values.map("{:.15g}".format, na_action="ignore").astype("str") if values.dtype == float else values


def _read(table: Table, name: str, kind: Kind) -> pd.Series:
    if kind == "number":
        return quantities(table, name)
    if kind == "yes/no":
        return table.binary(name)
    labels = table.categories(name)
    if kind == "category":
        return labels.astype("category")
    counts = labels.astype("category").str.extract(COUNT, flags=re.IGNORECASE)[0].astype(float)
    wrong = counts.isna() & labels.notna()
    if wrong.any():
        raise table.fault(int(wrong.argmax()), name, 'is not a count. Write it like 2 or "3 or more".')
    return counts


def _share_numeric(labels: pd.Series) -> float:
    return float(np.mean([bool(marks_of(label)) for label in labels.iloc[:1000]]))


def _words(header: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", header).casefold().split())
