"""Several columns of one kind, such as one for each rater, read as a single column."""

from collections.abc import Sequence

import numpy as np

from analysis.errors import InputError
from analysis.tables.table import Column, Table


class Stacked(Table):
    """The `headers` of `table` end to end, as the column `name`. A fault names the cell's own line and column."""

    def __init__(self, table: Table, headers: Sequence[str], name: str) -> None:
        self._table = table
        self._sources = [table.find(header) for header in headers]
        cells = []
        labels: dict[str, str] = {}
        for header in self._sources:
            cells.append(table._present(header)[table._cells[header].places])
            labels |= table._cells[header].labels
        lines = np.tile(table.lines, len(headers))
        super().__init__(
            table.name, {name: Column(np.concatenate(cells), labels)}, lines, table._separator, table.codes
        )

    def fault(self, row: int, name: str, problem: str) -> InputError:
        source, own_row = divmod(row, len(self._table))
        return self._table.fault(own_row, self._sources[source], problem)
