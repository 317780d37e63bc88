"""Cut each stay into periods, and count the misconduct in and before each."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, option
from analysis.models.dates import Days
from analysis.models.periods.records import Records, Rules
from analysis.report.words import count

MOST_PERIODS = 5_000_000
DAYS_IN_MONTH = 365.25 / 12
HISTORICAL = {"convictions": 100, "segregations": 30, "violent": 3}  # before admission, any of these is `prior_sfm`
SPAN = 10**7  # more days than lie between any two dates, so that a person and a day make one sortable number


@dataclass(frozen=True, kw_only=True)
class Periods:
    """`cases` has the outcome and what was known when each period began. `counts` has what happened during it."""

    cases: pd.DataFrame
    counts: pd.DataFrame
    rules: Rules
    notes: list[str]


def build_periods(records: Records, rules: Rules, *, until: np.datetime64 | None = None) -> Periods:
    """A period runs from its first day to the day before the next one's, or to the day of release inclusive.

    The records are complete up to `until`. A period that runs past that day has no outcome.
    """
    stays = records.stays
    notes = list(records.notes)
    admitted = _days(stays["admitted"])
    released = _days(stays["released"])
    last_day = _last_day(records) if until is None else until
    stay, number = _periods(admitted, np.fmin(released - 1, last_day), rules.months, begun=admitted <= last_day)
    if not len(stay):
        raise InputError(
            f"Nobody was admitted by {last_day}. Give {option('until')} the last day that the records cover."
        )
    person = stays["person"].to_numpy()[stay]
    start = add_months(admitted[stay], number * rules.months)
    following = add_months(admitted[stay], (number + 1) * rules.months)
    readmitted = _days(stays.groupby("person")["admitted"].shift(-1))[stay]
    end = np.where(released[stay] <= following, np.fmin(released[stay] + 1, readmitted), following)

    keys = _keys(records.events["person"].to_numpy(), _days(records.events["date"]))
    kinds = records.events.assign(convictions=1).filter(list(HISTORICAL))
    running = np.vstack([np.zeros(kinds.shape[1], dtype=int), kinds.to_numpy(dtype=int).cumsum(axis=0)])

    def between(first: Days, after: Days) -> pd.DataFrame:
        low = keys.searchsorted(_keys(person, first))
        high = keys.searchsorted(_keys(person, after))
        return pd.DataFrame(running[high] - running[low], columns=kinds.columns)

    during = between(start, end)
    prior = between(np.array(["1800-01-01"], dtype="datetime64[D]"), admitted[stay])
    limits = {"segregations": rules.segregations, "violent": rules.assaults}
    most = np.where(stays["woman"].to_numpy()[stay], rules.convictions_women, rules.convictions)
    during["sfm"] = _reaches(during, {"convictions": most, **limits})
    prior["sfm"] = _reaches(prior, HISTORICAL)
    unfinished = end - 1 > last_day
    labels = stays.filter(["id", "gender"]).iloc[stay].reset_index(drop=True)
    labels = labels.assign(admitted=admitted[stay].astype(str), period=number + 1)
    months = ((np.fmin(released[stay], following) - start).astype(int) / DAYS_IN_MONTH).round(2)
    parts = [
        labels,
        during["sfm"].astype("Int64").mask(unfinished),
        pd.Series(np.where(released[stay] < following, months.clip(max=rules.months), rules.months), name="months"),
        during.astype("Int64").shift().mask(pd.Series(number == 0), axis="index").add_prefix("previous_"),
        between(admitted[stay], start).add_prefix("stay_"),
        prior.add_prefix("prior_"),
        stays.groupby("person").cumcount().iloc[stay].reset_index(drop=True).rename("prior_stays"),
    ]
    cases = pd.concat(parts, axis="columns")
    facts = records.facts.rename(columns=lambda name: f"{name} (given)" if _plain(name) in cases else name)

    if unfinished.any():
        notes.append(
            f"No outcome for {count(int(unfinished.sum()), 'period')} still running on {last_day}, "
            + (
                "the records' last day."
                if until is not None
                else f"the last date recorded. {option('until')} sets another."
            )
        )
    earlier = int(prior["convictions"].groupby(person).first().sum())
    stray = len(keys) - int(during["convictions"].sum()) - earlier
    if stray:
        notes.append(f"{count(stray, 'event')} fell after a release or after {last_day}, and so in no period.")
    return Periods(
        cases=pd.concat([cases, facts.iloc[stay].reset_index(drop=True)], axis="columns"),
        counts=labels.assign(first_day=start.astype(str), last_day=(end - 1).astype(str), **during.drop(columns="sfm")),
        rules=rules,
        notes=notes,
    )


def add_months(days: Days, months: NDArray[np.intp]) -> Days:
    """The same day of a later month or, if that month is too short, its last.

    >>> add_months(np.array(["2023-08-31"], dtype="datetime64[D]"), np.array([6, 12])).astype(str).tolist()
    ['2024-02-29', '2024-08-31']
    """
    month = days.astype("datetime64[M]")
    first = (month + months).astype("datetime64[D]")
    after = (month + months + 1).astype("datetime64[D]")
    return np.minimum(first + (days - month.astype("datetime64[D]")), after - 1)


def _periods(admitted: Days, last: Days, months: int, *, begun: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """The stay and the number, from 0, of each period that starts by its stay's `last` day."""
    whole = (last.astype("datetime64[M]") - admitted.astype("datetime64[M]")).astype(int) // months
    started = np.where(add_months(admitted, whole * months) <= last, whole + 1, whole)
    sizes = np.where(begun, np.maximum(started, 1), 0)
    if sizes.sum() > MOST_PERIODS:
        raise InputError(
            f"These stays make over {MOST_PERIODS:,} periods. Use fewer people, or a larger {option('months')}."
        )
    stay = np.repeat(np.arange(len(sizes)), sizes)
    return stay, np.arange(len(stay)) - (sizes.cumsum() - sizes)[stay]


def _last_day(records: Records) -> np.datetime64:
    """The last date recorded. If any release is in the future, releases are plans and do not count."""
    released = _days(records.stays["released"].dropna())
    days = [_days(records.events["date"]), _days(records.stays["admitted"])]
    if not (released > np.datetime64(datetime.now(UTC).date())).any():
        days.append(released)
    return np.concatenate(days).max()


def _reaches(counts: pd.DataFrame, limits: dict) -> NDArray[np.intp]:
    reached = [(counts[name] >= limit) & (limit > 0) for name, limit in limits.items() if name in counts]
    return np.any(reached, axis=0).astype(int)


def _days(column: pd.Series) -> Days:
    return column.to_numpy().astype("datetime64[D]")


def _keys(person: NDArray[np.intp], days: Days) -> NDArray[np.int64]:
    return person.astype(np.int64) * SPAN + days.astype(np.int64)


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())
