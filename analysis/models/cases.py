"""From a user's table to cases that a model can learn from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.errors import InputError
from analysis.export.format import ALL
from analysis.models.columns import Columns
from analysis.models.dates import holds_dates
from analysis.models.follow_up import bias_notes
from analysis.models.leaks import one_sided, refuse_leaks
from analysis.models.predictors import (
    Kind,
    find_all,
    kind_of,
    looks_like_id,
    person_column,
    read_predictors,
)
from analysis.report.words import count, series
from analysis.tables import Table
from analysis.tables.lookalikes import meant_as_numbers, quantities

MOST_GROUPS = 30
MOST_PREDICTORS = 2_000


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
        """The existing score, which has no missing values."""
        return self.align(self.table.numbers(self.columns.baseline)).to_numpy() if self.columns.baseline else None

    @property
    def groups(self) -> dict[str, NDArray[np.bool_]]:
        """A mask for "all", and then for each fairness group, the largest first."""
        masks = {ALL: np.ones(len(self), dtype=bool)}
        if self.columns.group:
            labels = self.align(self.table.categories(self.columns.group))
            for name in labels.value_counts().index:
                masks[f"{name} ({self.columns.group})" if name == ALL else name] = (labels == name).to_numpy()
        return masks

    def align(self, column: pd.Series) -> pd.Series:
        """Cut a whole column, such as `cases.table.binary("treated")`, down to these cases."""
        return column.iloc[self.rows].reset_index(drop=True)

    def take(self, which: ArrayLike) -> "Cases":
        """Some of the cases, by mask or by position."""
        at = np.arange(len(self))[np.asarray(which)]
        predictors, outcomes = (frame.iloc[at].reset_index(drop=True) for frame in (self.predictors, self.outcomes))
        return replace(self, rows=self.rows[at], person=self.person[at], predictors=predictors, outcomes=outcomes)

    def for_outcome(self, name: str) -> "Cases":
        """The cases that have this one of several outcomes."""
        alone = replace(self, outcomes=self.outcomes[[name]], columns=replace(self.columns, outcomes=[name]))
        return alone.take(self.outcomes[name].notna())


def load_cases(
    table: Table, columns: Columns, *, reserved: Sequence[str] = (), continuous: bool = False, also: Sequence[str] = ()
) -> Cases:
    """Choose the predictors, leave out rows without an outcome or a baseline, and refuse leaks.

    `reserved` columns, such as a treatment, are never predictors, and those in `also` always are. Outcomes are yes or
    no unless `continuous` is set.
    """
    columns, notes = _resolve(table, columns)
    names, remarks = _choose(table, columns, [table.find(name) for name in reserved])
    if also:
        names = _choose(table, replace(columns, predictors=[*names, *also], exclude=()), reserved)[0]
    if len(names) > MOST_PREDICTORS:
        raise InputError(f"{table.name} has over {MOST_PREDICTORS:,} predictors. Name fewer with --predictors.")
    kinds = {name: kind_of(table, name) for name in names}
    cases = _read(table, columns, kinds, continuous)
    constant = [name for name in names if cases.predictors[name].nunique(dropna=False) < 2]
    if constant:
        remarks.append(f"Not used as predictors, because they never vary: {series(constant)}.")
    kinds = {name: kind for name, kind in kinds.items() if name not in constant}
    if not kinds:
        raise InputError(f"{table.name} has no column left to predict from. Name some that vary with --predictors.")
    predictors = cases.predictors[list(kinds)]
    for name, outcome in cases.outcomes.items():
        if outcome.nunique() < 2:
            raise InputError(f'{table.name}: the outcome "{name}" never varies, so there is nothing to predict.')
        refuse_leaks(predictors, outcome, table.name, cases.person)
        if outcome.nunique() == 2 and (suspects := list(one_sided(predictors, outcome))):
            doubt = (
                f"Check that these were known before the outcome: {series(suspects)}. Each marks many cases, "
                f'and "{name}" is yes in all of them.'
            )
            if not columns.predictors:
                raise InputError(f"{table.name}: {doubt} Add them to --exclude or, if they were, give --predictors.")
            remarks.append(doubt)
    columns = replace(columns, predictors=list(kinds), exclude=())
    return replace(cases, columns=columns, kinds=kinds, predictors=predictors, notes=[*notes, *cases.notes, *remarks])


def load_like(table: Table, cases: Cases, *, continuous: bool = False) -> Cases:
    """Read a second table as `cases` were read. Its `person` numbers are its own: see `shared_people`."""
    return _read(table, cases.columns, cases.kinds, continuous)


def load_for(table: Table, columns: Columns, kinds: Mapping[str, Kind]) -> Cases:
    """Read the cases on which to judge a model that has these predictors already."""
    return _read(table, _resolve(table, columns)[0], kinds, False)


def shared_people(cases: Cases, others: Cases) -> NDArray[np.bool_]:
    """Which of `cases` belong to someone who is also in `others`, by id."""
    name = cases.columns.id
    if not name:
        return np.zeros(len(cases), dtype=bool)
    ours, theirs = (each.align(each.table.categories(name)).str.casefold() for each in (cases, others))
    return ours.isin(theirs).to_numpy()


def _resolve(table: Table, columns: Columns) -> tuple[Columns, list[str]]:
    if (columns.time is None) != (columns.horizon is None):
        raise InputError("--time and --horizon go together. Give the column of times and the length of the window.")
    outcomes = find_all(table, columns.outcomes)
    if not outcomes:
        raise InputError("--outcome is empty. Name the column to predict.")
    person, group, baseline, time = (
        table.find(name) if name else None for name in (columns.id, columns.group, columns.baseline, columns.time)
    )
    clash = {person, group, baseline, time} & set(outcomes)
    if clash:
        raise InputError(f'"{clash.pop()}" is the outcome, so it cannot play another part too. Name another column.')
    notes = []
    if not person and (found := person_column(table)) and table.categories(found).dropna().duplicated().any():
        person = found
        notes.append(f'Rows with the same "{found}" count as one person. If that is wrong, name another with --id.')
    return replace(columns, outcomes=outcomes, id=person, group=group, baseline=baseline, time=time), notes


def _choose(table: Table, columns: Columns, reserved: Sequence[str]) -> tuple[list[str], list[str]]:
    barred = {*columns.outcomes, columns.time, *reserved}
    excluded = find_all(table, columns.exclude)
    if columns.predictors:
        names = [name for name in find_all(table, columns.predictors) if name not in excluded]
        wrong = [name for name in names if name in barred]
        if wrong:
            part = "has another part in this analysis" if wrong[0] in reserved else "gives away the outcome"
            raise InputError(f'--predictors: "{wrong[0]}" {part}, so it cannot be a predictor. Take it off the list.')
        return names, []
    taken = {*barred, *excluded, columns.id, columns.group, columns.baseline}
    names = [name for name in table.columns if name not in taken]
    notes = []
    for reason, unfit in (("are dates", holds_dates), ("look like ids", looks_like_id)):
        unused = [name for name in names if unfit(table, name)]
        if unused:
            notes.append(f"Not used as predictors, because they {reason}: {series(unused)}.")
            names = [name for name in names if name not in unused]
    return names, notes


def _read(table: Table, columns: Columns, kinds: Mapping[str, Kind], continuous: bool) -> Cases:
    outcomes = pd.DataFrame({name: _outcome(table, name, continuous and not columns.time) for name in columns.outcomes})
    gaps = {"with no outcome": outcomes.isna().all(axis="columns")}
    notes: list[str] = []
    if columns.time and columns.horizon is not None:
        time = table.numbers(columns.time)
        if (time < 0).any():
            raise table.fault(int((time < 0).argmax()), columns.time, "is negative. Count from the start of follow-up.")
        gaps[f'with no "{columns.time}"'] = time.isna()
        within = outcomes.eq(1).mul(time <= columns.horizon, axis="index")
        events = outcomes
        outcomes = within.astype(float).where(within | outcomes.notna().mul(time >= columns.horizon, axis="index"))
        for name in outcomes:
            notes += bias_notes(columns.horizon, time=time, event=events[name], within=outcomes[name])
        brief = f"followed too briefly (no event, and less than {columns.horizon:g} of follow-up)"
        gaps[brief] = outcomes.isna().all(axis="columns")
    if columns.baseline:
        gaps[f'with no "{columns.baseline}" to compare against'] = quantities(table, columns.baseline).isna()
    kept = np.ones(len(table), dtype=bool)
    for reason, gap in gaps.items():
        number = int((kept & gap).sum())
        if number:
            notes.append(f"Left out: {count(number, 'row')} {reason}.")
        kept &= ~gap.to_numpy()
    if not kept.any():
        raise InputError(" ".join([f"{table.name} has no usable rows.", *notes]))
    if columns.group and (groups := table.categories(columns.group).nunique()) > MOST_GROUPS:
        raise InputError(f'--group: "{columns.group}" has {groups:,} values. Merge them into {MOST_GROUPS} or fewer.')
    whole = Cases(
        table=table,
        columns=columns,
        rows=np.arange(len(table)),
        kinds=kinds,
        predictors=read_predictors(table, kinds),
        outcomes=outcomes,
        person=people(table, columns.id, kept),
        notes=notes,
    )
    return whole.take(kept)


def _outcome(table: Table, name: str, continuous: bool) -> pd.Series:
    if continuous and (table.values(name).dtype == float or meant_as_numbers(table.categories(name))):
        with suppress(InputError):
            return table.binary(name)
        return quantities(table, name)
    return table.binary(name)


def people(table: Table, name: str | None, kept: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A number for each row's person. The rows that are `kept` must have an id."""
    if not name:
        return np.arange(len(table))
    codes = pd.factorize(table.categories(name))[0]
    blank = kept & (codes < 0)
    if blank.any():
        raise table.fault(int(blank.argmax()), name, "is not an id. Give every row one, or delete the row.")
    return codes
