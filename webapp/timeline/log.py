"""The rows that one person's responses came to."""

from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import Table

Row = dict[str, Any]  # by column, without the participant


class Record(NamedTuple):
    table: Table
    row: Row


class Log:
    """Rows in memory. For a launched study, the engine uses a subclass that also reads what is stored."""

    def __init__(self) -> None:
        self.added: dict[Table, list[Row]] = defaultdict(list)
        self._by_position: dict[tuple[Table, int | None], list[Row]] = defaultdict(list)

    def add(self, record: Record) -> None:
        self.added[record.table].append(record.row)
        self._by_position[record.table, record.row.get("position")].append(record.row)

    def at(self, table: Table, position: int) -> list[Row]:
        """The rows of one trial, oldest first."""
        return self._by_position.get((table, position), [])

    def all(self, table: Table) -> list[Row]:
        """Every row, in order of position."""
        return self.added.get(table, [])
