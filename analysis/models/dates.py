"""Dates as people spell them. Where the order of day and month is in doubt, nothing is guessed."""

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError
from analysis.tables import Table
from analysis.tables.numbers import MISSING

Days = NDArray[np.datetime64]

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MONTHS = {name[:size].lower(): n for n, name in enumerate(calendar.month_name) if n for size in (3, 4, None)}
CLOCK = re.compile(r"(?i)(?<=\d)(?:t|:|,? +(?:at )?)\d\d?:\d\d.*")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
PACKED = re.compile(r"((?:19|20|99)\d\d)(\d\d)(\d\d)")
EXAMPLE = "Write it like 2024-01-31 or 31 Jan 2024."


def readings(text: str) -> dict[str, date]:
    """What a spelling means under each of the `ORDERS` that suits it. One that is beyond doubt suits them all.

    >>> {order: str(day) for order, day in readings("1/2/2024").items()}
    {'dmy': '2024-02-01', 'mdy': '2024-01-02'}
    >>> str(readings("Friday, 2nd February 2024 9:30 pm")["mdy"])
    '2024-02-02'
    """
    bare = WEEKDAY.sub("", CLOCK.sub("", text[:80]).lower())
    packed = PACKED.fullmatch(bare)
    parts = list(packed.groups()) if packed else re.findall(r"[0-9]+|[^0-9\s,./-]+", bare)
    if len(parts) != 3:
        return {}
    if len(parts[0]) == 4 and parts[0].isdigit():
        spelt = dict.fromkeys(ORDERS, "ymd")
    elif parts[0] in MONTHS or parts[1] in MONTHS:
        spelt = dict.fromkeys(ORDERS, "mdy" if parts[0] in MONTHS else "dmy")
    else:
        spelt = {order: order for order in ORDERS}
    found = {}
    for order, places in spelt.items():
        year, month, day = (parts[places.index(letter)] for letter in "ymd")
        with suppress(ValueError, OverflowError):
            full = int(year) + (0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000)
            if len(year) in (2, 4) and full >= 1900 and (places != "ymd" or len(parts[2]) <= 2):
                found[order] = date(full, MONTHS.get(month) or int(month), int(day))
    return found


def read_dates(table: Table, names: Sequence[str], *, order: str | None = None) -> list[Days]:
    """Each column's days, with NaT where missing, and without any time of day.

    Without an `order`, a date such as 31/01/2024 settles it for all of these columns.
    """
    suited, columns = [order] if order else list(ORDERS), []
    for name in names:
        codes, spellings = pd.factorize(_without_clock(table.text(name)))
        firsts = np.unique(codes, return_index=True)[1]
        meanings = [None if text in MISSING else readings(text) for text in spellings]
        for row, text, meaning in zip(firsts, spellings, meanings, strict=True):
            if meaning is None:
                continue
            if not order and "-" not in text and not meaning.keys() <= {"ymd"} and len(set(meaning.values())) > 1:
                meaning.pop("ymd", None)  # 31/01/24 is never meant as 2031, though 31-01-24 may be
            if not (left := [each for each in suited if each in meaning]):
                raise table.fault(row, name, _problem(text, bool(meaning), suited[0], told=bool(order)))
            suited = left
        columns.append((name, codes, firsts, meanings))
    for name, _, firsts, meanings in columns:
        for row, meaning in zip(firsts, meanings, strict=True):
            if meaning and len(days := {meaning[each]: each for each in reversed(suited)}) > 1:
                choices = " or ".join(f"--date-order {each} for {_spell(day)}" for day, each in reversed(days.items()))
                raise table.fault(row, name, f"is ambiguous, and no other date settles the order. Add {choices}.")
    return [
        np.array([meaning[suited[0]] if meaning else None for meaning in meanings], dtype="datetime64[D]")[codes]
        for _, codes, _, meanings in columns
    ]


def read_date(text: str, option: str, *, order: str | None = None) -> np.datetime64:
    """The date that was given to an option."""
    days = {day for each, day in readings(text).items() if order in (None, each)}
    if len(days) != 1:
        raise InputError(f'{option}: "{text}" is {"ambiguous" if days else "not a date"}. {EXAMPLE}')
    return np.datetime64(days.pop())


def holds_dates(table: Table, name: str) -> bool:
    """Whether a column's first values are all dates, in whichever order."""
    spellings = [text for text in table.text(name).unique()[:50] if text not in MISSING]
    return bool(spellings) and all(map(readings, spellings))


def _without_clock(texts: pd.Series) -> NDArray:
    """Times of day make each cell distinct, so they go before the dates are read."""
    codes, spellings = pd.factorize(texts.to_numpy(dtype=object))
    return np.array([CLOCK.sub("", text) if ":" in text else text for text in spellings], dtype=object)[codes]


def _problem(text: str, is_date: bool, order: str, *, told: bool) -> str:
    if is_date and told:
        return f"is not a date with the {ORDERS[order]}, as --date-order says. Correct the date or the option."
    if is_date:
        return f"is not a date with the {ORDERS[order]}, as others in the file are. {EXAMPLE}"
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return "is a count of days, which programs start from different years. Format the column as dates, and save it."
    return f"is not a date. {EXAMPLE}"


def _spell(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
