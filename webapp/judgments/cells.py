"""A table's cells as a template gets them, and the uses of a column that would go wrong unnoticed."""

import re
from collections.abc import Iterator
from math import comb

import pandas as pd

from analysis.errors import suggest
from analysis.tables import marks_of, truth
from webapp.studyfile.texts import Template

MOSTLY = 0.8  # of a column's cells
WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")
BOUND = re.compile(r"[<>≤≥]=? ?\d+|\d+(?: ?\+| or (?:more|less|fewer)| ?[-–] ?\d+)", re.IGNORECASE)


class No(str):
    """A cell such as "no" or "FALSE". It is shown as written, and is false in `{% if %}`."""

    def __bool__(self) -> bool:
        return False


def as_shown(value: object) -> object:
    """Whole numbers are numbers even among words, since they are shown the same either way."""
    if not isinstance(value, str):
        if pd.isna(value):
            return None
        return int(value) if isinstance(value, float) and value.is_integer() else value
    if WHOLE.fullmatch(value):
        return int(value)
    return No(value) if truth(value) == 0 or value.casefold() == "none" else value


def plain_numbers(labels: pd.Series) -> pd.Series:
    """Which of a column's categories are numbers. None is if some are codes such as 007."""
    distinct = labels.dropna().unique()
    coded = any(re.fullmatch(r"0\d+|\d{16,}", label) for label in distinct)
    return labels.isin([] if coded else [label for label in distinct if marks_of(label)])


def stray_words(template: Template, name: str, values: pd.Series) -> pd.Series:
    """The cells of a column of numbers that are not numbers, unless the template provides for them."""
    labels = values.dropna()
    if labels.dtype == float:
        return labels.iloc[:0]
    numeric = plain_numbers(labels)
    if numeric.mean() < MOSTLY:
        return labels.iloc[:0]
    strays = labels[~numeric & ~labels.isin(template.compared.get(name, []))]
    fine = BOUND.fullmatch if name in template.computed else re.compile(r"\d").search
    return strays[[not fine(cell) for cell in strays]]


def never_equal(template: Template, name: str, cells: pd.Series) -> Iterator[str]:
    """A comparison with a misspelt value would be false for every case, and so show the wrong words."""
    held = set(cells.dropna())
    numeric = not any(isinstance(cell, str) for cell in held)
    for value in template.compared.get(name, []):
        if value not in held and (isinstance(value, str) or not numeric):
            written = f'"{value}"' if isinstance(value, str) else str(value).lower()
            if not isinstance(value, str) or not (numeric or WHOLE.fullmatch(value)):
                remedy = suggest(str(value), sorted(map(str, held)))
            else:
                remedy = "It holds numbers, so compare it with a number, without quotes."
            yield f'"{name}" is compared with {written}, which no row has. {remedy}'


def gives_away(values: pd.Series, outcomes: pd.Series) -> bool:
    """Whether a column's few values, its empty cells or a cut-off fix the outcome in more cases than luck would."""
    if outcomes.nunique() < 2:
        return False
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.notna().all() and comb(len(values), min(int(outcomes.sum()), int((~outcomes).sum()), 30)) > 10**6:
        yes = numbers[outcomes]
        no = numbers[~outcomes]
        if yes.min() > no.max() or no.min() > yes.max():
            return True
    return any(
        kinds.nunique() <= min(5, len(values) - 6) and (outcomes.groupby(kinds).nunique() == 1).all()
        for kinds in (values.fillna("").astype(str), values.isna())
    )
