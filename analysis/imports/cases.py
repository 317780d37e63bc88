"""Gather one row per case from rows that each repeat what is known of their case."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import pandas as pd

from analysis.errors import InputError, option
from analysis.export.format import ALL
from analysis.imports.sources import Field
from analysis.tables import quoted

MAX_CONFLICTS_SHOWN = 10
NO_BLOCK = "none"


def refuse_conflicts(rows: pd.DataFrame, facts: Mapping[str, Field]) -> None:
    """`facts` maps columns of `rows` to where they were read. Only the outcome may differ between conditions."""
    problems: list[str] = []
    total = 0
    for fact, field in facts.items():
        unit = ["case", "condition"] if fact == "outcome" else ["case"]
        distinct = rows[[*unit, fact]].dropna().drop_duplicates()
        clashes = distinct[distinct.duplicated(unit, keep=False)].groupby(unit, sort=False, observed=True)
        total += clashes.ngroups
        for _, clash in islice(clashes, MAX_CONFLICTS_SHOWN - len(problems)):
            text = field.table.text(field.header)
            places = [f"{quoted(text[row])} in {field.table.line_name(row)}" for row in field.rows[clash.index[:3]]]
            problems.append(f"Case {quoted(clash['case'].iloc[0])}: {quoted(field.header)} is {', but '.join(places)}.")
            source = field.table.name
    if problems:
        shown = f" Here are the first {len(problems)}." if total > len(problems) else ""
        lead = (
            f"{source} contradicts itself about its cases ({total:,} in all), so nothing was imported. Make each "
            f"case's rows agree, or check that {option('case')} tells all cases apart. A score that differs between "
            f"people can be given as {option('advice')}.{shown}"
        )
        raise InputError("\n  ".join([lead, *problems]))


def outcome_columns(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give the outcomes of each case, and the column that each condition predicts. Conditions that agree share one."""
    known = rows.groupby(["case", "condition"], observed=True)["outcome"].first().unstack()
    columns: dict[str, pd.Series] = {}
    predicted = {}
    for condition in rows["condition"].dropna().unique():
        own = known.get(condition, pd.Series(np.nan, index=known.index))
        agreeing = [name for name, column in columns.items() if not differing(column, own).any()]
        if agreeing:
            name = agreeing[0]
            columns[name] = columns[name].fillna(own)
        else:
            name = f"outcome_{len(columns) + 1}" if columns else "outcome"
            columns[name] = own
        predicted[condition] = name
    return pd.DataFrame(columns), predicted


def differing(first: pd.Series, second: pd.Series) -> pd.Series:
    """Where both are known, and are not the same."""
    return (first - second).abs() > 0


def own_outcomes(rows: pd.DataFrame, outcomes: pd.DataFrame, predicted: Mapping[str, str]) -> pd.Series:
    """Each row's outcome, which any row of the same case may have given."""
    own = pd.Series(np.nan, index=rows.index)
    for name, column in outcomes.items():
        using = rows["condition"].isin([condition for condition in predicted if predicted[condition] == name])
        own = own.mask(using, rows["case"].map(column).astype(float))
    return own


def case_blocks(rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Each case's block. Tests over blocks take them to be independent, so blocks that share a case become one."""
    pairs = rows[["case", "block"]].dropna().drop_duplicates()
    shared = pairs.loc[pairs.duplicated("case"), "case"].nunique()
    if shared:
        from scipy.sparse import coo_array  # slow to load, and seldom needed
        from scipy.sparse.csgraph import connected_components

        codes, names = pd.factorize(pairs["block"])
        first = pd.Series(codes).groupby(pairs["case"].to_numpy()).transform("first")
        links = coo_array((np.ones(len(codes)), (codes, first)), shape=(len(names), len(names)))
        count, parts = connected_components(links, directed=False)
        pairs["block"] = pd.Series(list(names)).groupby(parts).transform("first").to_numpy()[codes]
        notes.append(
            f"Cases that are in more than one block: {shared:,}. Blocks that share a case were joined under the "
            f"first one's name, so {len(names):,} blocks became {count:,}."
        )
    blocks = pairs.drop_duplicates("case").set_index("case")["block"].astype(object).reindex(rows["case"].unique())
    if blocks.hasnans:
        notes.append(f'Cases with no block, which together form the block "{NO_BLOCK}": {blocks.isna().sum():,}.')
    return blocks.fillna(NO_BLOCK)


def group_names(field: Field, groups: pd.Series) -> list[str]:
    """The largest group comes first."""
    names = list(groups.astype(object).value_counts().index)
    if ALL in names:
        place = f"{field.table.name}: {quoted(field.header)}"
        raise InputError(f'{place} has a group "{ALL}", which stands for every case. Rename it.')
    return names
