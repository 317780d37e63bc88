"""Divide the cases into strata, and each stratum into training and test rows that share no person."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, option
from analysis.export.format import ALL
from analysis.models.cases import Cases, load_cases, load_like, shared_people
from analysis.models.columns import Columns
from analysis.models.dates import holds_dates, read_date, read_dates
from analysis.models.leaks import refuse_leaks
from analysis.models.predictors import find_all, labels_of, person_column
from analysis.models.splits import held_out, require_both_outcomes
from analysis.report.words import count
from analysis.tables import Table

MOST_STRATA = 400
MOST_NAMED = 6  # strata in a note
FEWEST_TRAINED = 10  # people with each outcome
FEWEST_TESTED = 3


@dataclass(frozen=True, kw_only=True)
class Holdout:
    """The test rows are a `second` table, or those from `start` on in the column `later`, or else a random `share`."""

    share: float = 0.3
    later: str | None = None
    start: str | None = None
    date_order: str | None = None
    second: Table | None = None
    seed: int = 2018


@dataclass(frozen=True)
class Stratum:
    name: str
    training: Cases
    test: Cases
    values: Mapping[str, str] = field(default_factory=dict)  # in each column that makes the strata


@dataclass(frozen=True, kw_only=True)
class Division:
    cases: Cases  # of the first table, with every note
    strata: list[Stratum]
    method: str  # completes "The test rows are ..."


def divide(table: Table, columns: Columns, holdout: Holdout, *, by: Sequence[str] = ()) -> Division:
    by = find_all(table, by)
    second = holdout.second
    if set(by) & set(find_all(table, columns.outcomes)):
        raise InputError(
            f"{option('by')} names the outcome. Give it columns that are known beforehand, such as gender."
        )
    if second and not columns.id:
        person = person_column(table)
        if person and person in second:
            columns = replace(columns, id=person)
    reserved = [*by, holdout.later] if holdout.later else by
    notes: list[str] = []
    cases = load_cases(table, columns, reserved=reserved)
    if second:
        training, test, method = _second_file(cases, second, notes)
    elif holdout.later:
        training, test, method = _later(cases, holdout, table.find(holdout.later), notes)
    else:
        labels = pd.factorize(_labels(cases, by), sort=True)[0]
        kinds = cases.outcome * (labels.max() + 2) + labels
        tested = held_out(strata=kinds, person=cases.person, splits=1, share=holdout.share, seed=holdout.seed)[0]
        training = cases.take(~tested)
        test = cases.take(tested)
        method = f"those of a random {holdout.share * 100:g}% of the people (seed {holdout.seed})"
    strata = _strata(training, test, by, notes)
    return Division(cases=replace(cases, notes=[*cases.notes, *notes]), strata=strata, method=method)


def _second_file(cases: Cases, second: Table, notes: list[str]) -> tuple[Cases, Cases, str]:
    test = load_like(second, cases)
    notes += [f"In {second.name}: {note}" for note in [*second.notes, *test.notes]]
    both = shared_people(cases, test)
    same_rows = test.outcomes.equals(cases.outcomes) and test.predictors.astype(str).equals(
        cases.predictors.astype(str)
    )
    if both.all() or same_rows:
        raise InputError(
            f"Everyone in {cases.table.name} is also in {second.name}. Give {option('test')} other people, with ids "
            "of their own."
        )
    if both.any():
        notes.append(
            f'Left out of training: {count(int(both.sum()), "row")} whose "{cases.columns.id}" is also tested.'
        )
    return cases.take(~both), test, f"those of {second.name}"


def _later(cases: Cases, holdout: Holdout, name: str, notes: list[str]) -> tuple[Cases, Cases, str]:
    """Someone with rows on both sides of the start is trained on, and their later rows are left out."""
    table = cases.table
    dated = holds_dates(table, name) or table.values(name).dtype != float
    if dated:
        times = cases.align(pd.Series(read_dates(table, [name], order=holdout.date_order)[0]))
    else:
        times = cases.align(table.numbers(name))
    firsts = times.groupby(cases.person).transform("min")
    if holdout.start is None:
        start = _start_of_latest(firsts[~pd.Series(cases.person).duplicated()], holdout.share, name)
    else:
        start = _given_start(holdout.start, name, dated=dated, order=holdout.date_order)
    shown = str(pd.Timestamp(start).date()) if dated else f"{start:.15g}"
    trained = times < start
    tested = (firsts >= start) & times.notna()
    if not trained.any() or not tested.any():
        side = "before" if tested.any() else "at or after"
        raise InputError(
            f'{table.name}: nobody\'s first "{name}" is {side} {shown}. Choose another {option("test_from")}.'
        )
    blank = int(times.isna().sum())
    if blank:
        notes.append(f'Left out: {count(blank, "row")} with no "{name}".')
    seen = int((~trained & ~tested).sum()) - blank
    if seen:
        notes.append(f"Left out: {count(seen, 'later row')} of people whose earlier rows were trained on.")
    return cases.take(trained), cases.take(tested), f'those of the people whose first "{name}" is {shown} or later'


def _start_of_latest(firsts: pd.Series, share: float, name: str) -> Any:
    """The date or number from which the latest `share` of the people start. Someone must be left to train on."""
    later = firsts[firsts > firsts.min()]
    if later.empty:
        raise InputError(
            f'{option("later")}: everyone\'s first "{name}" is the same. Name a column such as the admission date.'
        )
    return max(firsts.quantile(1 - share, interpolation="higher"), later.min())


def _given_start(given: str, name: str, *, dated: bool, order: str | None) -> Any:
    if dated:
        is_year = len(given) == 4
        return read_date(f"{given}-01-01" if is_year else given, option("test_from"), order=order)
    start = pd.to_numeric(given, errors="coerce")
    if pd.isna(start):
        raise InputError(f'{option("test_from")}: "{given}" is not a number, as the values of "{name}" are.')
    return start


def _labels(cases: Cases, by: Sequence[str]) -> pd.Series:
    """Each case's stratum, which is missing if any part of it is."""
    if not by:
        return pd.Series(ALL, range(len(cases)), dtype="str")
    labels, *others = [f"{name} " + cases.align(labels_of(cases.table, name)) for name in by]
    for other in others:
        labels = labels + ", " + other
    return labels


def _strata(training: Cases, test: Cases, by: Sequence[str], notes: list[str]) -> list[Stratum]:
    ours = _labels(training, by)
    theirs = _labels(test, by)
    blank = int(ours.isna().sum() + theirs.isna().sum())
    if blank:
        notes.append(f"Left out: {count(blank, 'row')} with no value in a column of {option('by')}.")
    names = {name.casefold(): name for name in [*theirs.dropna().unique(), *ours.dropna().unique()]}
    if not 0 < len(names) <= MOST_STRATA:
        raise InputError(f"{option('by')} makes {len(names):,} strata. Use columns that make from 1 to {MOST_STRATA}.")
    trained_rows = ours.groupby(ours.str.casefold()).indices
    tested_rows = theirs.groupby(theirs.str.casefold()).indices
    no_rows = np.array([], dtype=int)
    columns = {name: labels_of(training.table, name) for name in by}
    strata = []
    skipped = []
    problems = []
    for key in sorted(names, key=_natural_order):
        stratum = Stratum(
            names[key], training.take(trained_rows.get(key, no_rows)), test.take(tested_rows.get(key, no_rows))
        )
        try:
            _require_enough(stratum)
        except InputError as error:
            skipped.append(stratum)
            problems.append(error)
            continue
        if by and not training.columns.expect_near_perfect:
            source = f"{training.table.name}, in the rows with {stratum.name},"
            refuse_leaks(stratum.training.predictors, stratum.training.outcomes.iloc[:, 0], source)
        first = stratum.training.rows[0]
        strata.append(replace(stratum, values={name: columns[name].iloc[first] for name in by}))
    if not strata:
        message = str(problems[0])
        if by:
            message += f" No other stratum has enough either. Use fewer columns in {option('by')}."
        raise InputError(message)
    if skipped:
        shown = "; ".join(each.name for each in skipped[:MOST_NAMED])
        if len(skipped) > MOST_NAMED:
            shown += f"; and {len(skipped) - MOST_NAMED} more"
        notes.append(
            f"No model for {count(sum(len(each.training) + len(each.test) for each in skipped), 'row')} in strata with "
            f"fewer than {FEWEST_TRAINED} people of either outcome to train on, or {FEWEST_TESTED} to test on: {shown}."
        )
    return strata


def _require_enough(stratum: Stratum) -> None:
    whose = "" if stratum.name == ALL else f" with {stratum.name}"
    for part, side, fewest in ((stratum.training, "training", FEWEST_TRAINED), (stratum.test, "test", FEWEST_TESTED)):
        require_both_outcomes(part.outcome, part.person, fewest=fewest, where=f"{part.table.name}, {side} rows{whose}")


def _natural_order(name: str) -> str:
    """Sort "period 2" before "period 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
