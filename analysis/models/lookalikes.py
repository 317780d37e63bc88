"""Columns that are meant as numbers, though some of their cells are not plain quantities."""

import re

import pandas as pd

from analysis.tables import marks_of

MOSTLY = 0.8  # of a column's cells
MANY = 10  # distinct values, beyond which they are hardly a list of categories
_DIGITS = r"\d+(?:[.,\s'’]\d+)*"
_SIGN = r"(?:[-+−–(<>≤≥~≈=$£€¥₹₩₽\s]|[A-Z]{1,2}\$|USD|EUR|GBP|CHF)"
DRESSED = re.compile(rf"{_SIGN}{{0,6}}[.,]?{_DIGITS}(?:{_SIGN}|[)%％‰*°]){{0,6}}")
WITH_UNIT = re.compile(rf"[-+−]?{_DIGITS} ?([^\W\d][^\s\d]{{0,11}}?)s?")


def meant_as_numbers(labels: pd.Series) -> bool:
    """Whether categories are really quantities, with stray words among them or with signs and units around them.

    >>> [meant_as_numbers(pd.Series(cells)) for cells in (["$1,200", "(0.5)", "12%"], [*"01201?"], ["18-22", "23-27"])]
    [True, True, False]
    """
    counts = labels.value_counts()
    if counts.empty or counts.index.str.fullmatch(r"0\d[\d ]*|\d{16,}").any():
        return False
    numeric = counts.index.map(lambda label: bool(marks_of(label) or DRESSED.fullmatch(label))).to_numpy(dtype=bool)
    if len(counts) > MANY:
        units = counts.index.map(_unit)
        if len(set(units) - {""}) == 1:
            numeric = numeric | (units != "")
        if numeric.mean() >= MOSTLY:
            return True
    return bool(counts[numeric].sum() >= MOSTLY * counts.sum())


def _unit(label: str) -> str:
    match = WITH_UNIT.fullmatch(label)
    return match[1] if match else ""
