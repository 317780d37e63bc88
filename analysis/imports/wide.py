"""A table whose rows are cases and whose columns are raters, or the other way round."""

import re
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from analysis.errors import InputError, option
from analysis.imports.cells import ids
from analysis.imports.sources import Columns, Field, Sources, id_column, listed_count, matching, some
from analysis.tables import Stacked, Table, quoted

WILDCARD = re.compile(r"[*?\[\]]")


def wide_sources(
    table: Table, patterns: Sequence[str], *, columns: Columns, joined: Mapping[str, Table | None]
) -> Sources:
    """Each filled cell of the columns that `patterns` name is an answer. They leave other options' columns alone.

    Another option may be a pattern too, and then has a column for each column of answers.
    """
    row_role, row_header = _row_ids(table, columns.participant, columns.case)
    column_role = "participant" if row_role == "case" else "case"
    other_patterns = [name for name in columns.names() if "*" in name and name not in table]
    partners = [header for pattern in other_patterns for header in matching(table.columns, pattern)]
    named = [table.find(name) for name in columns.names() if name in table]
    parts = _varying_parts(table, patterns, taken={*named, *partners})

    answer = stack_name(patterns)
    stacks = {answer: Stacked(table, list(parts), answer)}
    for pattern in other_patterns:
        stacks[pattern] = Stacked(table, _partners(table, pattern, parts), pattern)
    filled = stacks[answer].text(answer) != ""
    if columns.first_answer in stacks:
        filled |= stacks[columns.first_answer].text(columns.first_answer) != ""
    rows, places = filled.to_numpy().reshape(len(parts), len(table)).T.nonzero()

    sources = Sources(table)
    sources.rows = rows
    sources.stacks = {name: Field(stack, name, places * len(table) + rows) for name, stack in stacks.items()}
    sources.stacked_headers = [*parts, *partners]
    column_ids = _column_ids(parts, joined[column_role], getattr(columns, column_role))
    setattr(sources, row_role, sources.field(row_header).read(ids))
    setattr(sources, column_role, pd.Series(column_ids, dtype="str")[places].reset_index(drop=True))
    shown = f": {some(list(parts))}" if column_role == "case" else ""  # raters' columns may be their names
    sources.readings.append(f"Each row is a {row_role}, and each of {len(parts):,} columns is a {column_role}{shown}.")
    return sources


def stack_name(patterns: Sequence[str]) -> str:
    """What the answers of a wide table are called, in place of a column's name."""
    return ",".join(patterns)


def _row_ids(table: Table, participant: str | None, case: str | None) -> tuple[str, str]:
    """What each row is, and the column that says which. Another table may hold the other role's column."""
    given = {role: name for role, name in {"participant": participant, "case": case}.items() if name}
    present = {role: name for role, name in given.items() if name in table}
    if len(present) > 1:
        raise InputError(
            f"With {option('wide')}, the columns are either raters or cases. Name only what each row is: "
            f"{option('case')} if there is a column for each rater, or {option('participant')} if one for each case."
        )
    role, name = next(iter((present or given).items()))
    return role, table.find(name)


def _varying_parts(table: Table, patterns: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Each header that a pattern names, with the part of it that the wildcards stand for."""
    parts = {}
    for pattern in patterns:
        headers = [header for header in matching(table.columns, pattern) if header not in taken]
        if not headers:
            raise InputError(
                f"{option('wide', pattern)} fits no column of {table.name} that is free to hold answers. "
                f"Its columns are {some(table.columns)}. Write * for the part that differs."
            )
        parts.update({header: _varying_part(header, pattern) for header in headers})
    return parts


def _varying_part(header: str, pattern: str) -> str:
    """What the wildcards stand for.

    >>> _varying_part("Q12_risk", "q*_risk"), _varying_part("Ann", "Ann")
    ('12', 'Ann')
    """
    literals = WILDCARD.split(pattern.strip())
    if len(literals) == 1:
        return header
    return header[len(literals[0]) : len(header) - len(literals[-1])] or header


def _partners(table: Table, pattern: str, parts: dict[str, str]) -> list[str]:
    """For each column of answers, the column that fits another pattern with the same varying part."""
    found = {_varying_part(header, pattern): header for header in matching(table.columns, pattern)}
    for header, part in parts.items():
        if part not in found:
            raise InputError(f"{table.name} has {quoted(header)}, but no {quoted(pattern)} to go with it. Add one.")
    return [found[part] for part in parts.values()]


def _column_ids(parts: dict[str, str], other: Table | None, name: str) -> list[str]:
    """The whole headers, unless the table of cases or people lists more of their varying parts."""
    whole = list(parts)
    varying = list(parts.values())
    if other is None:
        return whole
    header = id_column(other, name, [*whole, *varying])
    return varying if listed_count(other, header, varying) > listed_count(other, header, whole) else whole
