"""Other columns of the user's tables, carried into the export."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.errors import option
from analysis.imports.rows import PERSON, Columns
from analysis.imports.sources import Field, Sources, file_name, matching, some
from analysis.tables import Table

MOST_CATEGORIES = 20  # text with more values than this may single someone out
PERSONAL = re.compile(
    r"name|mail|phone|address|birth|dob|zip|postcode|latitude|longitude|worker|prolific|(\b|_)(ip|id|pid)(\b|_)",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Kept:
    """A column's value for each answer, and the table of the export that it goes to."""

    header: str
    values: pd.Series
    table: str

    def name(self, taken: Collection[str]) -> str:
        """Its name in the export. Traits are named as survey answers are, so that the report describes them."""
        name = self.header
        if self.table == "participants" and not name.startswith("survey_"):
            name = f"survey_{name}"
        used = {_key(each) for each in taken}
        while _key(name) in used:
            name = f"kept_{name}"
        return name


def kept_columns(sources: Sources, columns: Columns, keep: Sequence[str], rows: pd.DataFrame) -> list[Kept]:
    """The columns that `keep` names, and those of a joined table that cannot identify anyone."""
    used = {sources.field(name).header for name in columns.names() if name in sources}
    used.update(sources.stacked_headers, (key.header for key in sources.joined.values()))
    fields = {field.header: field for name in keep for field in _named(sources, name, used)}
    for key in sources.joined.values():
        others = [header for header in key.table.columns if header not in used and header not in fields]
        personal = [header for header in others if _may_identify(key.table, header)]
        fields.update({header: Field(key.table, header, key.rows) for header in others if header not in personal})
        if personal:
            sources.notes.append(
                f"Columns of {file_name(key.table)} that may identify someone, and were left out: {some(personal)}. "
                f"{option('keep')} carries one into the export."
            )
    return [_keep(field, sources, rows) for field in fields.values()]


def _named(sources: Sources, name: str, used: Collection[str]) -> Iterator[Field]:
    """A column by its name, or the unused ones that fit a pattern."""
    headers = [header for table in sources.tables for header in table.columns if header not in used]
    fitting = [] if name in sources else matching(headers, name)
    return map(sources.field, fitting or [name])


def _may_identify(table: Table, header: str) -> bool:
    if PERSONAL.search(header):
        return True
    distinct = table.categories(header).dropna().drop_duplicates()
    return len(distinct) > MOST_CATEGORIES and not distinct.str.fullmatch(r"[-+\d.,eE]{1,20}").all()


def _keep(field: Field, sources: Sources, rows: pd.DataFrame) -> Kept:
    values = field.table.values(field.header)
    if pd.api.types.is_numeric_dtype(values):
        field.table.refuse_codes(field.header, values)
    else:
        values = field.table.groups(field.header)
    values = field.spread(values)
    return Kept(header=field.header, values=values, table=_home(field, values, sources, rows))


def _home(field: Field, values: pd.Series, sources: Sources, rows: pd.DataFrame) -> str:
    """A column describes the cases if no case has two values, and the participants if no person has."""
    for role, key in sources.joined.items():
        if key.table is field.table:
            return f"{role}s"
    for table, keys in {"cases": ["case"], "participants": PERSON}.items():
        distinct = rows[keys].assign(value=values).dropna().drop_duplicates()
        shared = len(distinct) < values.count()  # one value from each of a few answers would fit any table
        if shared and not distinct.duplicated(keys).any():
            return table
    return "answers"


def _key(name: str) -> str:
    """Headers that the reader of tables takes to be the same."""
    return " ".join(name.casefold().replace("_", " ").split())
