"""Gather one row per case from rows that each repeat what is known of their case."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from analysis.errors import InputError
from analysis.export.format import ALL
from analysis.tables import Table
from analysis.tables.grid import quoted

MAX_CONFLICTS_SHOWN = 10
NO_BLOCK = "none"


def refuse_conflicts(table: Table, rows: pd.DataFrame, facts: Mapping[str, str]) -> None:
    """`facts` maps columns of `rows` to the table's headers. Only the outcome may differ between conditions."""
    problems: list[str] = []
    total = 0
    for fact, header in facts.items():
        unit = ["case", "condition"] if fact == "outcome" else ["case"]
        distinct = rows.dropna(subset=[fact, *unit]).drop_duplicates([*unit, fact])
        clashes = distinct[distinct.duplicated(unit, keep=False)].groupby(unit, sort=False, observed=True)
        total += clashes.ngroups
        for _, clash in clashes:
            if len(problems) == MAX_CONFLICTS_SHOWN:
                break
            text = table.text(header)
            places = ", but ".join(f"{quoted(text[row])} in {table.line_name(row)}" for row in clash.index[:3])
            problems.append(f"Case {quoted(clash['case'].iloc[0])}: {quoted(header)} is {places}.")
    if problems:
        shown = f" Here are the first {len(problems)}." if total > len(problems) else ""
        lead = (
            f"{table.name} contradicts itself about its cases ({total:,} in all), so nothing was imported. "
            f"Make each case's rows agree, or check that --case tells all cases apart.{shown}"
        )
        raise InputError("\n  ".join([lead, *problems]))


def outcome_columns(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give the outcomes of each case, and the column that each condition predicts. Conditions that agree share one."""
    known = rows.groupby(["case", "condition"], observed=True)["outcome"].first().unstack()
    columns: dict[str, pd.Series] = {}
    predicted = {}
    for condition in rows["condition"].dropna().unique():
        own = known.get(condition, pd.Series(np.nan, index=known.index))
        agreeing = (name for name, column in columns.items() if not ((column - own).abs() > 0).any())
        name = next(agreeing, f"outcome_{len(columns) + 1}" if columns else "outcome")
        columns[name] = columns.get(name, own).fillna(own)
        predicted[condition] = name
    return pd.DataFrame(columns), predicted


def case_blocks(rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Each case's block. Tests over blocks take them to be independent, so blocks that share a case become one."""
    pairs = rows[["case", "block"]].dropna().drop_duplicates()
    if shared := pairs.loc[pairs.duplicated("case"), "case"].nunique():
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
    if lacking := blocks.isna().sum():
        notes.append(f'Cases with no block, which together form the block "{NO_BLOCK}": {lacking:,}.')
    return blocks.fillna(NO_BLOCK)


def group_names(table: Table, header: str, groups: pd.Series) -> list[str]:
    """The largest group comes first."""
    names = list(groups.astype(object).value_counts().index)
    if ALL in names:
        raise InputError(f'{table.name}: {quoted(header)} has a group "{ALL}", which stands for every case. Rename it.')
    return names
