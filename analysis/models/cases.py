"""From a user's table to cases that a model can learn from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.direction import oriented, refuse_far_below_chance
from analysis.errors import InputError, option
from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.models.columns import Columns
from analysis.models.follow_up import bias_notes, within_window
from analysis.models.leaks import check_one_sided, refuse_leaks
from analysis.models.predictors import (
    Kind,
    choose_predictors,
    find_all,
    holds_numbers,
    kind_of,
    person_column,
    read_predictors,
)
from analysis.report.words import count, series
from analysis.tables import Table

MOST_GROUPS = 30
MOST_PREDICTORS = 2_000

AnyJudge = TypeVar("AnyJudge", bound=Judge)


@dataclass(frozen=True, kw_only=True)
class Cases:
    """The usable rows of `table`, renumbered from 0. `rows` are their places in it, and `columns` its real headers."""

    table: Table
    columns: Columns
    rows: NDArray[np.intp]
    kinds: Mapping[str, Kind]
    predictors: pd.DataFrame
    outcomes: pd.DataFrame
    person: NDArray[np.intp]  # the same number for all of one person's rows
    notes: Sequence[str] = ()  # what was left out or assumed

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def outcome(self) -> NDArray[np.float64]:
        """The first outcome, which has no missing values if it is the only one."""
        return self.outcomes.iloc[:, 0].to_numpy()

    @property
    def baseline(self) -> NDArray[np.float64] | None:
        """The existing score, turned so that higher means yes. It has no missing values."""
        if not self.columns.baseline:
            return None
        score = self.align(self.table.numbers(self.columns.baseline))
        return oriented(score, self.columns.higher_means).to_numpy()

    @property
    def group(self) -> pd.Series:
        """Each case's group, which is missing for a case in none."""
        if not self.columns.group:
            return pd.Series(None, index=range(len(self)), dtype="str")
        labels = self.align(self.table.groups(self.columns.group))
        return labels.replace(ALL, f"{ALL} ({self.columns.group})")

    @property
    def group_names(self) -> list[str]:
        """The groups, the largest first."""
        return self.group.value_counts().index.tolist()

    def judge(self, kind: type[AnyJudge], name: str, **judgements: Any) -> AnyJudge:
        """A judge of these cases, from the other arguments of `Judge.from_arrays`."""
        return kind.from_arrays(name, outcome=self.outcome, group=self.group, person=self.person, **judgements)

    def align(self, column: pd.Series) -> pd.Series:
        """Cut a whole column, such as `cases.table.binary("treated")`, down to these cases."""
        return column.iloc[self.rows].reset_index(drop=True)

    def take(self, which: ArrayLike) -> "Cases":
        """Some of the cases, by mask or by position."""
        at = np.arange(len(self))[np.asarray(which)]
        return replace(
            self,
            rows=self.rows[at],
            person=self.person[at],
            predictors=self.predictors.iloc[at].reset_index(drop=True),
            outcomes=self.outcomes.iloc[at].reset_index(drop=True),
        )

    def for_outcome(self, name: str) -> "Cases":
        """The cases that have this one of several outcomes."""
        alone = replace(self, outcomes=self.outcomes[[name]], columns=replace(self.columns, outcomes=[name]))
        return alone.take(self.outcomes[name].notna())


def load_cases(
    table: Table, columns: Columns, *, reserved: Sequence[str] = (), continuous: bool = False, also: Sequence[str] = ()
) -> Cases:
    """Choose the predictors, leave out rows without an outcome or a baseline, and refuse leaks.

    `reserved` columns, such as a treatment, are never predictors, and those in `also` always are. There is one
    outcome, of yes or no, unless `continuous` is set.
    """
    columns, notes = _resolve(table, columns, continuous)
    names, remarks = choose_predictors(table, columns, [table.find(name) for name in reserved])
    if also:
        names, _ = choose_predictors(table, replace(columns, predictors=[*names, *also], exclude=()), reserved)
    if len(names) > MOST_PREDICTORS:
        raise InputError(
            f"{table.name} has over {MOST_PREDICTORS:,} predictors. Name fewer with {option('predictors')}."
        )
    cases = _read(table, columns, {name: kind_of(table, name) for name in names}, continuous)

    constant = [name for name in names if cases.predictors[name].nunique(dropna=False) < 2]
    if constant:
        remarks.append(f"Not used as predictors, because they never vary: {series(constant)}.")
    kinds = {name: kind for name, kind in cases.kinds.items() if name not in constant}
    if not kinds:
        raise InputError(
            f"{table.name} has no column left to predict from. Name some that vary with {option('predictors')}."
        )
    predictors = cases.predictors[list(kinds)]
    for name, outcome in cases.outcomes.items():
        if outcome.nunique() < 2:
            raise InputError(f'{table.name}: the outcome "{name}" never varies, so there is nothing to predict.')
        if not columns.expect_near_perfect:
            refuse_leaks(predictors, outcome, table.name, cases.person)
            remarks += check_one_sided(predictors, outcome, table.name, named=bool(columns.predictors))
    if not continuous:
        _check_baseline(cases)
    columns = replace(columns, predictors=list(kinds), exclude=())
    return replace(cases, columns=columns, kinds=kinds, predictors=predictors, notes=[*notes, *cases.notes, *remarks])


def load_like(table: Table, cases: Cases) -> Cases:
    """Read a second table as `cases` were read. Its `person` numbers are its own: see `shared_people`."""
    others = _read(table, cases.columns, cases.kinds, continuous=False)
    _check_baseline(others)
    return others


def load_for(table: Table, columns: Columns, kinds: Mapping[str, Kind]) -> Cases:
    """Read the cases on which to judge a model that has these predictors already."""
    columns, notes = _resolve(table, columns, continuous=False)
    cases = _read(table, columns, kinds, continuous=False)
    _check_baseline(cases)
    return replace(cases, notes=[*notes, *cases.notes])


def shared_people(cases: Cases, others: Cases) -> NDArray[np.bool_]:
    """Which of `cases` belong to someone who is also in `others`, by id."""
    name = cases.columns.id
    if not name:
        return np.zeros(len(cases), dtype=bool)
    ours = cases.align(cases.table.ids(name)).str.casefold()
    theirs = others.align(others.table.ids(name)).str.casefold()
    return ours.isin(theirs).to_numpy()


def person_numbers(table: Table, name: str | None) -> NDArray[np.intp]:
    """A number for each row's person, or -1 for a row with no id. Without a column of ids, each row is a person."""
    if not name:
        return np.arange(len(table))
    return pd.factorize(table.ids(name))[0]


def _resolve(table: Table, columns: Columns, continuous: bool) -> tuple[Columns, list[str]]:
    """Swap the user's names for the table's own headers."""
    _check_options(columns)
    outcomes = find_all(table, columns.outcomes)
    if not outcomes:
        raise InputError(f"{option('outcome')} is empty. Name the column to predict.")
    if len(outcomes) > 1 and not continuous:
        raise InputError(f"Give one {option('outcome')}.")

    def header(name: str | None) -> str | None:
        if not name:
            return None
        found = table.find(name)
        if found in outcomes:
            raise InputError(f'"{found}" is the outcome, so it cannot play another part too. Name another column.')
        return found

    resolved = replace(
        columns,
        outcomes=outcomes,
        id=header(columns.id),
        group=header(columns.group),
        baseline=header(columns.baseline),
        time=header(columns.time),
    )
    person = None if resolved.id else person_column(table)
    if person and table.ids(person).dropna().duplicated().any():
        note = f'Rows with the same "{person}" count as one person. If that is wrong, name another with {option("id")}.'
        return replace(resolved, id=person), [note]
    return resolved, []


def _check_options(columns: Columns) -> None:
    if (columns.time is None) != (columns.horizon is None):
        raise InputError(
            f"{option('time')} and {option('horizon')} go together. Give the column of times and the length of the "
            "window."
        )
    if columns.higher_means and not columns.baseline:
        raise InputError(f"{option('higher_means')} needs {option('baseline')}, the score that it describes.")
    if columns.no and not columns.yes:
        raise InputError(f"{option('no')} needs {option('yes')}. Say which of the outcome's values mean yes.")


def _check_baseline(cases: Cases) -> None:
    if cases.baseline is None or cases.columns.higher_means:
        return
    refuse_far_below_chance(
        f'{cases.table.name}: the baseline "{cases.columns.baseline}"',
        score=cases.baseline,
        outcome=cases.outcome,
        remedy=f"If a higher score is safer, give {option('higher_means', 'no')}. If the outcome is coded the other "
        f"way, name its yes with {option('yes')}. If both are right, give {option('higher_means', 'yes')}.",
    )


def _read(table: Table, columns: Columns, kinds: Mapping[str, Kind], continuous: bool) -> Cases:
    outcomes = pd.DataFrame({name: _outcome(table, name, columns, continuous) for name in columns.outcomes})
    gaps = {"with no outcome": outcomes.isna().all(axis="columns")}
    notes: list[str] = []
    if columns.time and columns.horizon is not None:
        time = table.numbers(columns.time)
        if (time < 0).any():
            raise table.fault(int((time < 0).argmax()), columns.time, "is negative. Count from the start of follow-up.")
        gaps[f'with no "{columns.time}"'] = time.isna()
        for name in columns.outcomes:
            notes += bias_notes(columns.horizon, time=time, event=outcomes[name])
            outcomes[name] = within_window(columns.horizon, time=time, event=outcomes[name])
        brief = f"followed too briefly (no event, and less than {columns.horizon:g} of follow-up)"
        gaps[brief] = outcomes.isna().all(axis="columns")
    if columns.baseline:
        gaps[f'with no "{columns.baseline}" to compare against'] = table.numbers(columns.baseline).isna()
    if columns.higher_means == "no":
        notes.append(f'A higher "{columns.baseline}" means no, so its sign is reversed in every result.')

    kept = np.ones(len(table), dtype=bool)
    for reason, gap in gaps.items():
        lost = kept & gap.to_numpy()
        if lost.any():
            notes.append(f"Left out: {count(int(lost.sum()), 'row')} {reason}.")
        kept &= ~lost
    if not kept.any():
        raise InputError(" ".join([f"{table.name} has no usable rows.", *notes]))
    if columns.group:
        notes += _check_groups(table, columns.group, kept)
    person = person_numbers(table, columns.id)
    nameless = kept & (person < 0)
    if columns.id and nameless.any():
        raise table.fault(int(nameless.argmax()), columns.id, "is not an id. Give every row one, or delete the row.")
    whole = Cases(
        table=table,
        columns=columns,
        rows=np.arange(len(table)),
        kinds=kinds,
        predictors=read_predictors(table, kinds),
        outcomes=outcomes,
        person=person,
        notes=notes,
    )
    return whole.take(kept)


def _outcome(table: Table, name: str, columns: Columns, continuous: bool) -> pd.Series:
    if continuous and not columns.time and holds_numbers(table, name):
        with suppress(InputError):
            return table.binary(name, yes=columns.yes, no=columns.no)
        return table.numbers(name)
    if not columns.yes and table.categories(name).nunique() == 2:
        try:
            return table.binary(name)
        except InputError as error:
            raise InputError(f"{error} Or say which value is yes with {option('yes')}.") from error
    return table.binary(name, yes=columns.yes, no=columns.no)


def _check_groups(table: Table, name: str, kept: NDArray[np.bool_]) -> list[str]:
    """Refuse too many groups, and count the rows that are in none."""
    labels = table.groups(name)
    if labels.nunique() > MOST_GROUPS:
        raise InputError(
            f'{option("group")}: "{name}" has {labels.nunique():,} values. Merge them into {MOST_GROUPS} or fewer.'
        )
    ungrouped = labels[kept].isna().sum()
    if not ungrouped:
        return []
    return [f'In no group: {ungrouped:,} of {kept.sum():,} rows, which have no "{name}". They count only in "{ALL}".']
