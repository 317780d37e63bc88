"""Divide the cases into strata, and each stratum into training and test rows that share no person."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError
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
FEWEST_TRAINED = 10
FEWEST_TESTED = 3  # people with each outcome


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
    values: Mapping[str, str] = field(default_factory=dict)  # in each column of --by


@dataclass(frozen=True, kw_only=True)
class Division:
    cases: Cases  # of the first table, with every note
    strata: list[Stratum]
    method: str  # completes "The test rows are ..."


def divide(table: Table, columns: Columns, holdout: Holdout, *, by: Sequence[str] = ()) -> Division:
    by = find_all(table, by)
    second = holdout.second
    if set(by) & set(find_all(table, columns.outcomes)):
        raise InputError("--by names the outcome. Give it columns that are known beforehand, such as gender.")
    if second and not columns.id and (person := person_column(table)) and person in second:
        columns = replace(columns, id=person)
    reserved = [*by, *([table.find(holdout.later)] if holdout.later else [])]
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
    notes += [f"In {second.name}: {note}" for note in test.notes]
    both = shared_people(cases, test)
    if both.all() or (
        test.outcomes.equals(cases.outcomes) and test.predictors.astype(str).equals(cases.predictors.astype(str))
    ):
        raise InputError(
            f"Everyone in {cases.table.name} is also in {second.name}. Give --test other people, with ids of their own."
        )
    if both.any():
        notes.append(
            f'Left out of training: {count(int(both.sum()), "row")} whose "{cases.columns.id}" is also tested.'
        )
    return cases.take(~both), test, f"those of {second.name}"


def _later(cases: Cases, holdout: Holdout, name: str, notes: list[str]) -> tuple[Cases, Cases, str]:
    """Someone with rows on both sides of the start is trained on, and their later rows are left out."""
    table = cases.table
    given = holdout.start
    dated = holds_dates(table, name) or table.values(name).dtype != float
    if dated:
        times = cases.align(pd.Series(read_dates(table, [name], order=holdout.date_order)[0]))
    else:
        times = cases.align(table.numbers(name))
    firsts = times.groupby(cases.person).transform("min")
    if given is None:
        start = firsts[~pd.Series(cases.person).duplicated()].quantile(1 - holdout.share, interpolation="higher")
        start = firsts[firsts > firsts.min()].min() if start == firsts.min() else start
    elif dated:
        start = read_date(f"{given}-01-01" if len(given) == 4 else given, "--test-from", order=holdout.date_order)
    elif pd.isna(start := pd.to_numeric(given, errors="coerce")):
        raise InputError(f'--test-from: "{given}" is not a number, as the values of "{name}" are.')
    if pd.isna(start):
        raise InputError(f'--later: everyone\'s first "{name}" is the same. Name a column such as the admission date.')
    shown = str(pd.Timestamp(start).date()) if dated else f"{start:.15g}"
    trained = times < start
    tested = (firsts >= start) & times.notna()
    if not trained.any() or not tested.any():
        side = "before" if tested.any() else "at or after"
        raise InputError(f'{table.name}: nobody\'s first "{name}" is {side} {shown}. Choose another --test-from.')
    blank = int(times.isna().sum())
    if blank:
        notes.append(f'Left out: {count(blank, "row")} with no "{name}".')
    seen = int((~trained & ~tested).sum()) - blank
    if seen:
        notes.append(f"Left out: {count(seen, 'later row')} of people whose earlier rows were trained on.")
    return cases.take(trained), cases.take(tested), f'those of the people whose first "{name}" is {shown} or later'


def _labels(cases: Cases, by: Sequence[str]) -> pd.Series:
    """Each case's stratum, which is missing if any part of it is."""
    labels = pd.Series(ALL, range(len(cases)), dtype="str")
    for index, name in enumerate(by):
        labels = (labels + ", " if index else "") + (f"{name} " + cases.align(labels_of(cases.table, name)))
    return labels


def _strata(training: Cases, test: Cases, by: Sequence[str], notes: list[str]) -> list[Stratum]:
    ours = _labels(training, by)
    theirs = _labels(test, by)
    blank = int(ours.isna().sum() + theirs.isna().sum())
    if blank:
        notes.append(f"Left out: {count(blank, 'row')} with no value in a column of --by.")
    names = {name.casefold(): name for name in [*theirs.dropna().unique(), *ours.dropna().unique()]}
    if not 0 < len(names) <= MOST_STRATA:
        raise InputError(f"--by makes {len(names):,} strata. Use columns that make from 1 to {MOST_STRATA}.")
    places = [labels.groupby(labels.str.casefold()).indices for labels in (ours, theirs)]
    columns = {name: labels_of(training.table, name) for name in by}
    strata = []
    skipped = []
    problems = []
    for key in sorted(names, key=lambda key: re.sub(r"\d+", lambda digits: digits[0].zfill(20), key)):
        rows = [each.get(key, np.array([], dtype=int)) for each in places]
        stratum = Stratum(names[key], training.take(rows[0]), test.take(rows[1]))
        try:
            for part, side, fewest in (
                (stratum.training, "training", FEWEST_TRAINED),
                (stratum.test, "test", FEWEST_TESTED),
            ):
                where = f"{part.table.name}, {side} rows" + (f" with {stratum.name}" if by else "")
                require_both_outcomes(part.outcome, part.person, fewest=fewest, where=where)
        except InputError as error:
            skipped.append(stratum)
            problems.append(error)
            continue
        if by:
            source = f"{training.table.name}, in the rows with {stratum.name},"
            refuse_leaks(stratum.training.predictors, stratum.training.outcomes.iloc[:, 0], source)
        first = stratum.training.rows[0]
        strata.append(replace(stratum, values={name: columns[name].iloc[first] for name in by}))
    if not strata:
        raise InputError(f"{problems[0]}{' No other stratum has enough either. Use fewer columns in --by.' * bool(by)}")
    if skipped:
        shown = "; ".join(each.name for each in skipped[:6]) + (f"; and {len(skipped) - 6} more" if skipped[6:] else "")
        notes.append(
            f"No model for {count(sum(len(each.training) + len(each.test) for each in skipped), 'row')} in strata with "
            f"fewer than {FEWEST_TRAINED} people of either outcome to train on, or {FEWEST_TESTED} to test on: {shown}."
        )
    return strata
