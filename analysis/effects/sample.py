"""From a user's table to cases with a treatment, separate groups and risk levels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.calibration import score_bins
from analysis.effects.overlap import Flags
from analysis.effects.plan import Plan
from analysis.errors import InputError, option
from analysis.export.format import ALL
from analysis.models.cases import MOST_GROUPS, Cases, load_cases
from analysis.models.columns import Columns
from analysis.models.dates import holds_dates, read_date, read_dates
from analysis.models.predictors import find_all, kind_of, read_predictors
from analysis.report.words import count
from analysis.tables import Table

MOST_OUTCOMES = 30
MOST_LEVELS = 10  # a score with more values is cut into thirds
RANKS = ["very low", "low", "medium", "moderate", "high", "very high"]
MISSING = "(missing)"


@dataclass(frozen=True, kw_only=True)
class Sample:
    """`parts` get models of their own: each value of `plan.by`, or else "all". `levels` share their part's models."""

    cases: Cases
    plan: Plan
    treated: Flags
    parts: Mapping[str, Flags]
    levels: Mapping[str, Flags]
    later: Flags | None  # the test rows of a split in time

    def is_binary(self, outcome: str) -> bool:
        return bool(self.cases.outcomes[outcome].dropna().isin((0, 1)).all())

    def groups(self) -> Iterator[tuple[dict[str, str], Flags]]:
        """Each group's `group`, `part` and `level`, as effects.csv names them, and its rows."""
        for part, members in {ALL: np.ones(len(self.cases), dtype=bool), **self.parts}.items():
            yield {"group": part, "part": part, "level": ALL}, members
            for level, within in self.levels.items():
                if (members & within).any():
                    name = level if part == ALL else f"{part} & {level}"
                    yield {"group": name, "part": part, "level": level}, members & within


def load_sample(table: Table, columns: Columns, plan: Plan) -> Sample:
    """The column of risk levels, `plan.within` or else the baseline, is a predictor unless it is excluded."""

    def header(name: str | None) -> str | None:
        return table.find(name) if name else None

    plan = replace(
        plan,
        treatment=table.find(plan.treatment),
        by=header(plan.by),
        within=header(plan.within or columns.baseline),
        date=header(plan.date),
    )
    _check_roles(table, columns, plan)
    treated = _read_treatment(table, plan)
    splitting = [name for name in (plan.by, plan.date) if name]
    excluded = [*find_all(table, columns.exclude), *splitting]
    scores = [name for name in (plan.within, header(columns.baseline)) if name and name not in excluded]
    columns = replace(columns, exclude=excluded)
    cases = load_cases(table, columns, reserved=[plan.treatment], continuous=True, also=scores)
    _refuse_one_and_two(cases)
    for name in (plan.treatment, *splitting):
        cases = _leave_out(cases, cases.align(table.groups(name)).isna().to_numpy(), f'with no "{name}"')
    later = None
    if plan.date and plan.test_from is not None:
        cases, later = _split_in_time(cases, plan.date, plan.test_from, plan.date_order)
    return Sample(
        cases=cases,
        plan=plan,
        treated=cases.align(treated).to_numpy() == 1,
        parts=_parts(cases, plan.by),
        levels=_levels(cases, plan),
        later=later,
    )


def _check_roles(table: Table, columns: Columns, plan: Plan) -> None:
    outcomes = find_all(table, columns.outcomes)
    if len(outcomes) > MOST_OUTCOMES:
        remedy = f"Give {MOST_OUTCOMES} or fewer at a time."
        raise InputError(f"{option('outcome')} names {len(outcomes):,} columns. {remedy}")
    taken = dict.fromkeys(outcomes, "outcome")
    for role, name in {"treatment": plan.treatment, "by": plan.by, "within": plan.within, "later": plan.date}.items():
        if name in taken:
            both = f"{option(taken[name])} and {option(role)}"
            raise InputError(f'"{name}" is given as both {both}. Name another column for one.')
        if name:
            taken[name] = role
    if plan.treatment in [table.find(name) for name in (columns.id, columns.group, columns.time) if name]:
        raise InputError(f'"{plan.treatment}" is the treatment, so it cannot play another part. Name another column.')


def _read_treatment(table: Table, plan: Plan) -> pd.Series:
    try:
        treated = table.binary(plan.treatment, yes=plan.treated)
    except InputError as error:
        if plan.treated or table.categories(plan.treatment).nunique() != 2:
            raise
        raise InputError(f"{error} Or say which value means treated with {option('treated')}.") from error
    if treated.nunique() < 2:
        remedy = "It takes treated and untreated rows."
        raise InputError(f'{table.name}: the treatment "{plan.treatment}" never varies. {remedy}')
    return treated


def _refuse_one_and_two(cases: Cases) -> None:
    """As a quantity, an outcome with 1 for yes and 2 for no would give an effect of the wrong sign."""
    for name, values in cases.outcomes.items():
        if values.nunique() == 2 and values.min() == 1 and values.max() == 2:
            choices = f"{option('yes', 1)} or {option('yes', 2)}"
            raise InputError(f'{cases.table.name}: the outcome "{name}" is 1 or 2. Say which is yes, with {choices}.')


def _split_in_time(cases: Cases, column: str, start: str, order: str | None) -> tuple[Cases, Flags]:
    """Give the cases without the earlier rows of those who are tested, and which of them are later."""
    is_later = _is_later(cases.table, column, start, order)
    tested = cases.align(is_later).to_numpy()
    if tested.all() or not tested.any():
        side = "before" if tested.all() else "from"
        problem = f'no row of "{column}" is {side} {start}'
        raise InputError(f"{option('test_from')}: {problem}. Choose a value in its range.")
    repeats = ~tested & np.isin(cases.person, cases.person[tested])
    cases = _leave_out(cases, repeats, "from the earlier period, of people who are also in the later one")
    return cases, cases.align(is_later).to_numpy()


def _is_later(table: Table, column: str, start: str, order: str | None) -> pd.Series:
    if holds_dates(table, column) or table.values(column).dtype != float:
        is_year = len(start) == 4
        first = read_date(f"{start}-01-01" if is_year else start, option("test_from"), order=order)
        return pd.Series(read_dates(table, [column], order=order)[0] >= first)
    number = pd.to_numeric(start, errors="coerce")
    if pd.isna(number):
        problem = f'"{start}" is not a number, as the values of "{column}" are'
        raise InputError(f"{option('test_from')}: {problem}. Give one.")
    return table.numbers(column) >= number


def _parts(cases: Cases, by: str | None) -> dict[str, Flags]:
    if not by:
        return {ALL: np.ones(len(cases), dtype=bool)}
    parts = {}
    for name, members in _masks(cases.align(cases.table.groups(by)), "by").items():
        is_misleading = name.casefold() == ALL or "=" in name
        parts[f"{name} ({by})" if is_misleading else name] = members
    return parts


def _levels(cases: Cases, plan: Plan) -> dict[str, Flags]:
    levels = _risk_levels(cases, plan.within) if plan.within else {}
    group = cases.columns.group
    if group and group not in (plan.by, plan.within):
        for name, members in _masks(cases.align(cases.table.groups(group)), "group").items():
            levels[f"{group}={name}"] = members
    return levels


def _leave_out(cases: Cases, which: Flags, reason: str) -> Cases:
    if not which.any():
        return cases
    note = f"Left out: {count(int(which.sum()), 'row')} {reason}."
    if which.all():
        raise InputError(f"{cases.table.name} has no usable rows. {note}")
    return replace(cases.take(~which), notes=[*cases.notes, note])


def _masks(labels: pd.Series, role: str) -> dict[str, Flags]:
    """Numbers and words such as "low" in their order, and other values from the commonest."""
    names = labels.value_counts().index.tolist()
    if len(names) > MOST_GROUPS:
        raise InputError(
            f'{option(role)}: "{labels.name}" has {len(names):,} values. Merge them into {MOST_GROUPS} or fewer.'
        )
    ranks = pd.to_numeric(pd.Series(names, index=names), errors="coerce")
    ranks = ranks.fillna({word: RANKS.index(word.casefold()) for word in names if word.casefold() in RANKS})
    masks = {name: (labels == name).to_numpy() for name in ranks.sort_values(kind="stable").index}
    if labels.isna().any():
        masks[MISSING] = labels.isna().to_numpy()
    return masks


def _risk_levels(cases: Cases, column: str) -> dict[str, Flags]:
    kind = kind_of(cases.table, column)
    scores = cases.align(read_predictors(cases.table, {column: kind})[column])
    if kind in ("number", "count") and scores.nunique() > MOST_LEVELS:
        known = scores.dropna()
        thirds = known.groupby(score_bins(known, 3)).agg(["min", "max"]).to_numpy()
        masks = {f"{low:g} to {high:g}": scores.between(low, high).to_numpy() for low, high in thirds}
        if scores.isna().any():
            masks[MISSING] = scores.isna().to_numpy()
    elif kind == "number":
        masks = _masks(scores.map("{:.12g}".format, na_action="ignore"), "within")
    else:
        masks = _masks(cases.align(cases.table.groups(column)), "within")
    return {f"{column}={name}": mask for name, mask in masks.items()}
