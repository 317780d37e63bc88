"""Read the events, and the stays in prison during which they happened."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.errors import InputError, option
from analysis.models.dates import read_dates
from analysis.models.predictors import PERSON, holds_numbers
from analysis.report.words import count, series
from analysis.tables import Table

# The headers that are tried for each part, unless its option names one.
HEADERS = {
    "id": ["id"],
    "date": ["date", "event date", "incident date", "misconduct date", "conviction date"],
    "segregation": ["segregation", "segregated", "restrictive housing", "segregation days"],
    "violent": ["violent", "assault", "violence"],
    "admitted": ["admitted", "admission", "admission date", "admit date", "intake", "intake date"],
    "released": ["released", "release", "release date"],
    "gender": ["gender", "sex"],
}
GENDERS = {
    **dict.fromkeys(["f", "female", "w", "woman", "women"], "female"),
    **dict.fromkeys(["m", "male", "man", "men"], "male"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A period has serious or frequent misconduct if it reaches any threshold. One of 0 is not applied."""

    convictions: int = 5
    convictions_women: int = 10
    segregations: int = 3
    assaults: int = 1
    months: int = 6


@dataclass(frozen=True, kw_only=True)
class Records:
    """Both frames are in order of `person`, a number, and then of date."""

    events: pd.DataFrame  # person, date, and those of segregations and violent that are known
    stays: pd.DataFrame  # person, id, admitted, released, woman and, if known, gender
    facts: pd.DataFrame  # the user's other columns, a row for each stay
    notes: list[str]


def read_records(
    events: Table,
    people: Table | None,
    rules: Rules,
    *,
    named: Mapping[str, str | None],
    women: str | None = None,
    order: str | None = None,
) -> Records:
    """`named` has the user's headers for any of `HEADERS`. Without `people`, the events' rows describe the stays."""
    roster = people or events
    notes: list[str] = []
    needed = {"segregation": rules.segregations, "violent": rules.assaults}
    needed["gender"] = rules.convictions != rules.convictions_women

    def find(table: Table, *parts: str) -> dict[str, str]:
        found = {part: _header(table, part, named.get(part), bool(needed.get(part, True))) for part in parts}
        return {part: header for part, header in found.items() if header}

    about = find(events, "id", "date", "segregation", "violent")
    whose = find(roster, "id", "admitted", "released")
    whose |= find(roster, "gender")
    if people:
        (dates,) = read_dates(events, [about["date"]], order=order)
        admitted, released = read_dates(people, [whose["admitted"], whose["released"]], order=order)
    else:
        dates, admitted, released = read_dates(
            events, [about["date"], whose["admitted"], whose["released"]], order=order
        )
    today = np.datetime64(datetime.now(UTC).date()) + 1
    dated = ~np.isnat(dates)
    _refuse(events, about["date"], dates > today, "is in the future. Correct the date.")
    _refuse(roster, whose["admitted"], np.isnat(admitted), "is not a date. Give every row its date of admission.")
    _refuse(roster, whose["admitted"], admitted > today, "is in the future. Correct the date.")
    _refuse(roster, whose["released"], released < admitted, "is before the admission. Correct one of the two dates.")

    ids = _ids(roster, whose["id"])
    person, known = pd.factorize(ids.str.casefold(), sort=True)
    actors = known.get_indexer(_ids(events, about["id"]).str.casefold()) if people else person
    _refuse(events, about["id"], actors < 0, f"is not in {roster.name}. Add that person's stay, or delete the row.")
    happened = pd.DataFrame({"person": actors, "date": dates})
    for part, column in (("segregation", "segregations"), ("violent", "violent")):
        if part in about:
            flags = _flags(events, about[part])
            happened[column] = flags > 0
            _refuse(events, about["date"], happened[column] & ~dated, "is not a date. Give every event its date.")
            blank = int((flags.isna() & dated).sum())
            if blank:
                notes.append(f'"{about[part]}" is empty for {count(blank, "event")}, and was read as no.')
    if people:
        _refuse(events, about["date"], ~dated, "is not a date. Give every event its date.")
    elif dated.all():
        notes.append(
            "Everyone in this table has an event. If others had none, rates are too high: list everyone with "
            f"{option('people')}, or give each of the others a row with no date."
        )

    rows = pd.DataFrame({"person": person, "id": ids, "admitted": admitted, "released": released, "woman": False})
    if "gender" in whose:
        rows["gender"], rows["woman"] = _genders(roster, whose["gender"], women, bool(needed["gender"]))
    stay = rows.groupby(["person", "admitted"]).ngroup()
    for part in {"released", "gender"} & set(rows):
        _refuse(roster, whose[part], _differs(rows[part], stay), "differs from an earlier row of this stay. Use one.")
    stays = rows[~stay.duplicated()].sort_values(["person", "admitted"])
    overlaps = stays["person"].duplicated() & ~(stays["admitted"] >= stays["released"].shift())
    problem = "is before this person's release from an earlier stay. Correct the dates, or merge the two stays."
    _refuse(roster, whose["admitted"], overlaps.reindex(rows.index, fill_value=False), problem)

    taken = {*whose.values(), *([] if people else about.values())}
    facts = pd.DataFrame({name: roster.values(name) for name in roster.columns if name not in taken}, index=rows.index)
    unsteady = [name for name in facts if _differs(facts[name], stay).any()]
    if not people and not dated.all():
        unsteady += [name for name in facts if name not in unsteady and facts[name][~dated].isna().all()]
    if unsteady:
        notes.append(f"Not carried over, because they vary within a stay or describe its events: {series(unsteady)}.")
    return Records(
        events=happened[dated].sort_values(["person", "date"], ignore_index=True),
        stays=stays.reset_index(drop=True),
        facts=facts.drop(columns=unsteady).loc[stays.index].reset_index(drop=True),
        notes=[*events.notes, *(people.notes if people else []), *notes],
    )


def _header(table: Table, part: str, given: str | None, needed: bool) -> str | None:
    if given:
        return table.find(given)
    usual = [name for name in HEADERS[part] if name in table]
    if part == "id":
        usual = [name for name in table.columns if PERSON.fullmatch(name.casefold().replace("_", " "))]
        usual.sort(key=lambda name: name.casefold() == "id")  # beside a person's id, a bare "id" is the event's
    if usual:
        return table.find(usual[0])
    if needed:
        raise InputError(f'{table.name} has no column "{part}". Name it with {option(part)}{_other_remedy(part)}.')
    return None


def _other_remedy(part: str) -> str:
    remedies = {
        "segregation": f", or do without that rule by {option('segregations', 0)}",
        "violent": f", or do without that rule by {option('assaults', 0)}",
        "admitted": f", or give a table of stays in prison with {option('people')}",
        "released": ". It may be empty for people who are still inside",
        "gender": f", or give {option('convictions')} and {option('convictions_women')} the same number",
    }
    return remedies.get(part, "")


def _refuse(table: Table, name: str, wrong: ArrayLike, problem: str) -> None:
    if np.any(wrong):
        raise table.fault(int(np.argmax(wrong)), name, problem)


def _ids(table: Table, name: str) -> pd.Series:
    ids = table.ids(name).str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    _refuse(table, name, ids.isna(), "is not an id. Give every row one, or delete the row.")
    return ids


def _flags(table: Table, name: str) -> pd.Series:
    """Yes or no, or else a quantity such as days, where more than 0 is yes."""
    if holds_numbers(table, name):
        numbers = table.numbers(name)
        if not (numbers < 0).any():
            return numbers
    return table.binary(name)


def _genders(table: Table, name: str, women: str | None, needed: bool) -> tuple[pd.Series, pd.Series]:
    written = table.groups(name)
    usual = written.str.casefold().map(GENDERS)
    if women is None:
        problem = (
            f"is neither male nor female. Name women's value with {option('women')}; the rest then take men's "
            "threshold."
        )
        _refuse(table, name, usual.isna() & needed, problem)
        return usual.fillna(written), usual == "female"
    genders = usual.fillna(written)
    woman = genders.str.casefold() == GENDERS.get(women.casefold(), women.casefold())
    if not woman.any():
        raise InputError(
            f'{option("women")}: "{name}" is never "{women}" in {table.name}. Give the value that marks women.'
        )
    return genders, woman


def _differs(values: pd.Series, stay: pd.Series) -> pd.Series:
    codes = pd.Series(pd.factorize(values)[0])
    return codes != codes.groupby(stay).transform("first")
