"""From a user's table to cases with a treatment, separate groups and risk levels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.calibration import score_bins
from analysis.effects.overlap import Flags
from analysis.effects.plan import Plan
from analysis.errors import InputError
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
    treatment = table.find(plan.treatment)
    by, within, date = (table.find(n) if n else None for n in (plan.by, plan.within or columns.baseline, plan.date))
    plan = replace(plan, treatment=treatment, by=by, within=within, date=date)
    _check_parts(table, columns, plan)
    treated = table.binary(treatment)
    if treated.nunique() < 2:
        raise InputError(
            f'{table.name}: the treatment "{treatment}" never varies. It takes treated and untreated rows.'
        )
    scores = [table.find(name) for name in (within, columns.baseline) if name]
    excluded = [*find_all(table, columns.exclude), *filter(None, (by, date))]
    also = [name for name in scores if name not in excluded]
    cases = load_cases(table, replace(columns, exclude=excluded), reserved=[treatment], continuous=True, also=also)
    for name in filter(None, (treatment, by, date)):
        cases = _leave_out(cases, cases.align(table.categories(name)).isna().to_numpy(), f'with no "{name}"')
    later = None
    if date and plan.test_from is not None:
        is_later = _is_later(table, date, plan.test_from, plan.date_order)
        tested = cases.align(is_later).to_numpy()
        if tested.all() or not tested.any():
            side = "before" if tested.all() else "from"
            raise InputError(
                f'--test-from: no row of "{date}" is {side} {plan.test_from}. Choose a value in its range.'
            )
        repeats = ~tested & np.isin(cases.person, cases.person[tested])
        cases = _leave_out(cases, repeats, "from the earlier period, of people who are also in the later one")
        later = cases.align(is_later).to_numpy()
    parts = {ALL: np.ones(len(cases), dtype=bool)}
    if by:
        named = _masks(cases.align(table.categories(by)), "--by")
        parts = {f"{n} ({by})" if n.casefold() == ALL or "=" in n else n: mask for n, mask in named.items()}
    levels = _risk_levels(cases, within) if within else {}
    if (group := cases.columns.group) and group not in (by, within):
        levels |= {f"{group}={n}": mask for n, mask in _masks(cases.align(table.categories(group)), "--group").items()}
    arms = cases.align(treated).to_numpy() == 1
    return Sample(cases=cases, plan=plan, treated=arms, parts=parts, levels=levels, later=later)


def _check_parts(table: Table, columns: Columns, plan: Plan) -> None:
    if len(outcomes := find_all(table, columns.outcomes)) > MOST_OUTCOMES:
        raise InputError(f"--outcome names {len(outcomes):,} columns. Give {MOST_OUTCOMES} or fewer at a time.")
    taken = dict.fromkeys(outcomes, "--outcome")
    given = {"--treatment": plan.treatment, "--by": plan.by, "--within": plan.within, "--later": plan.date}
    for option, name in given.items():
        if name in taken:
            raise InputError(f'"{name}" is given as both {taken[name]} and {option}. Name another column for one.')
        taken |= {name: option} if name else {}
    if plan.treatment in [table.find(name) for name in (columns.id, columns.group, columns.time) if name]:
        raise InputError(f'"{plan.treatment}" is the treatment, so it cannot play another part. Name another column.')


def _is_later(table: Table, column: str, start: str, order: str | None) -> pd.Series:
    if holds_dates(table, column) or table.values(column).dtype != float:
        first = read_date(f"{start}-01-01" if len(start) == 4 else start, "--test-from", order=order)
        return pd.Series(read_dates(table, [column], order=order)[0] >= first)
    if pd.isna(number := pd.to_numeric(start, errors="coerce")):
        raise InputError(f'--test-from: "{start}" is not a number, as the values of "{column}" are. Give one.')
    return table.numbers(column) >= number


def _leave_out(cases: Cases, which: Flags, reason: str) -> Cases:
    if not which.any():
        return cases
    note = f"Left out: {count(int(which.sum()), 'row')} {reason}."
    if which.all():
        raise InputError(f"{cases.table.name} has no usable rows. {note}")
    return replace(cases.take(~which), notes=[*cases.notes, note])


def _masks(labels: pd.Series, option: str) -> dict[str, Flags]:
    """Numbers and words such as "low" in their order, and other values from the commonest."""
    names = labels.value_counts().index.tolist()
    if len(names) > MOST_GROUPS:
        raise InputError(
            f'{option}: "{labels.name}" has {len(names):,} values. Merge them into {MOST_GROUPS} or fewer.'
        )
    ranks = pd.to_numeric(pd.Series(names, index=names), errors="coerce")
    ranks = ranks.fillna({word: RANKS.index(word.casefold()) for word in names if word.casefold() in RANKS})
    masks = {name: (labels == name).to_numpy() for name in ranks.sort_values(kind="stable").index}
    return masks | ({MISSING: labels.isna().to_numpy()} if labels.isna().any() else {})


def _risk_levels(cases: Cases, column: str) -> dict[str, Flags]:
    kind = kind_of(cases.table, column)
    scores = cases.align(read_predictors(cases.table, {column: kind})[column])
    if kind in ("number", "count") and scores.nunique() > MOST_LEVELS:
        known = scores.dropna()
        thirds = known.groupby(score_bins(known, 3)).agg(["min", "max"]).to_numpy()
        masks = {f"{low:g} to {high:g}": scores.between(low, high).to_numpy() for low, high in thirds}
        masks |= {MISSING: scores.isna().to_numpy()} if len(known) < len(scores) else {}
    elif kind == "number":
        masks = _masks(scores.map("{:.12g}".format, na_action="ignore"), "--within")
    else:
        masks = _masks(cases.align(cases.table.categories(column)), "--within")
    return {f"{column}={name}": mask for name, mask in masks.items()}
