"""Dates as people spell them. Where the order of day and month is in doubt, nothing is guessed."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, option
from analysis.tables import MISSING, Table

Days = NDArray[np.datetime64]

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
CERTAIN = ["%Y %m %d", "%Y%m%d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"]
BY_ORDER = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}
CLOCK = re.compile(r"(?i)(?<=\d)(?:t|:|,? +(?:at )?)\d\d?:\d\d.*")
FILLER = re.compile(r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
EXAMPLE = "Write it like 2024-01-31 or 31 Jan 2024."


def readings(texts: Sequence[str]) -> pd.DataFrame:
    """What each spelling means under each of the `ORDERS`, or NaT. One that is beyond doubt suits them all.

    >>> readings(["1/2/2024", "Friday, 2nd February 2024 9:30 pm"])
             dmy        mdy        ymd
    0 2024-02-01 2024-01-02        NaT
    1 2024-02-02 2024-02-02 2024-02-02
    """
    bare = pd.Series([_bare(text) for text in texts], dtype=object)
    certain = _parse(bare, CERTAIN)
    return pd.DataFrame({order: certain.fillna(_parse(bare[certain.isna()], BY_ORDER[order])) for order in ORDERS})


def read_dates(table: Table, names: Sequence[str], *, order: str | None = None) -> list[Days]:
    """Each column's days, with NaT where missing, and without any time of day.

    Without an `order`, a date such as 31/01/2024 settles it for all of these columns.
    """
    suited = [order] if order else list(ORDERS)
    columns = []
    for name in names:
        texts = _without_clock(table.text(name))
        distinct = texts[~texts.isin(MISSING)].drop_duplicates()
        days = readings(distinct.tolist()).set_axis(distinct.index)
        if not order:  # 31/01/24 is never meant as 2031, though 31-01-24 may be
            has_other_meaning = days["dmy"].fillna(days["mdy"]).fillna(days["ymd"]) != days["ymd"]
            days.loc[has_other_meaning & ~distinct.str.contains("-"), "ymd"] = pd.NaT
        still_suits = days[suited].notna().cummin()
        if not still_suits.any(axis="columns").all():
            row = int(still_suits.any(axis="columns").idxmin())
            longest = str(still_suits.sum().idxmax())
            raise table.fault(row, name, _problem(distinct[row], days.loc[row].notna().any(), longest, order))
        suited = [each for each in suited if still_suits[each].all()]
        columns.append((name, days, pd.Index(distinct).get_indexer(pd.Index(texts))))
    for name, days, _ in columns:
        _refuse_ambiguous(table, name, days[suited])
    no_day = np.datetime64("NaT", "D")  # goes last, since a missing value's place is -1
    return [np.append(days[suited[0]].to_numpy("datetime64[D]"), no_day)[places] for _, days, places in columns]


def read_date(text: str, setting: str, *, order: str | None = None) -> np.datetime64:
    """The date that was given to an option, which messages call `setting`."""
    days = readings([text]).iloc[0]
    found = set((days[[order]] if order else days).dropna())
    if len(found) != 1:
        raise InputError(f'{setting}: "{text}" is {"ambiguous" if found else "not a date"}. {EXAMPLE}')
    return np.datetime64(found.pop().date())


def holds_dates(table: Table, name: str) -> bool:
    """Whether a column's first values are all dates, in whichever order."""
    spellings = [text for text in table.text(name).unique()[:50] if text not in MISSING]
    if not spellings or not all(map(_bare, spellings)):
        return False
    return bool(readings(spellings).notna().any(axis="columns").all())


def _bare(text: str) -> str:
    """A date's three parts with spaces between and its month in three letters, or eight digits, or else nothing."""
    parts = re.findall(r"[0-9]+|[^0-9\s,./-]+", FILLER.sub("", CLOCK.sub("", text[:80])))
    bare = " ".join(part[:3] if part.isalpha() else part for part in parts)
    return bare if len(parts) == 3 or re.fullmatch(r"(19|20|99)\d{6}", bare) else ""


def _parse(bare: pd.Series, formats: Sequence[str]) -> pd.Series:
    days = pd.Series(pd.NaT, index=bare.index, dtype="datetime64[s]")
    for each in formats:
        if days.isna().any():
            days = days.fillna(pd.to_datetime(bare[days.isna()], format=each, errors="coerce").astype(days.dtype))
    return days.where(days >= "1900")


def _without_clock(texts: pd.Series) -> pd.Series:
    """Times of day make each cell distinct, so they go before the dates are read."""
    places, spellings = pd.factorize(texts.to_numpy(dtype=object))
    days = np.array([CLOCK.sub("", text) if ":" in text else text for text in spellings], dtype=object)
    return pd.Series(days[places], dtype=object)


def _refuse_ambiguous(table: Table, name: str, days: pd.DataFrame) -> None:
    ambiguous = days.min(axis="columns") != days.max(axis="columns")
    if ambiguous.any():
        row = int(ambiguous.idxmax())
        meanings = days.loc[row].drop_duplicates()
        choices = [f"{option('date_order', order)} for {day.day} {day:%B %Y}" for order, day in meanings.items()]
        raise table.fault(row, name, f"is ambiguous, and no other date settles the order. Add {' or '.join(choices)}.")


def _problem(text: str, is_date: bool, order: str, stated: str | None) -> str:
    if is_date and stated:
        return f"is not a date with the {ORDERS[order]}, as {option('date_order')} says. Correct one of the two."
    if is_date:
        return f"is not a date with the {ORDERS[order]}, as others in the file are. {EXAMPLE}"
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return "is a count of days, which programs start from different years. Format the column as dates, and save it."
    return f"is not a date. {EXAMPLE}"
