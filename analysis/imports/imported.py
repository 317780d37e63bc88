"""An import that is ready to be written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.export.format import Settings
from analysis.export.writer import write_export
from analysis.imports.cells import data_table


@dataclass(frozen=True)
class Sheet:
    """One table of the export: what each of its columns means, and a frame that has at least the filled ones."""

    columns: Mapping[str, str]
    frame: pd.DataFrame

    def tidy(self) -> pd.DataFrame:
        """Just the export's columns, in its order."""
        frame = self.frame.reindex(columns=list(self.columns)).reset_index(drop=True)
        return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))


@dataclass(frozen=True, kw_only=True)
class Imported:
    """The export's tables, how the columns were read, and all that was set aside or was odd."""

    settings: Settings
    origin: str
    sheets: Mapping[str, Sheet]
    readings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    more_files: Callable[[Path], None] | None = None

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(sheet.frame) for name, sheet in self.sheets.items()}

    @property
    def size(self) -> str:
        return f"{self._counted('answers')} from {self._counted('participants')} on {self._counted('cases')}"

    def _counted(self, table: str) -> str:
        count = self.counts[table]
        return f"1 {table.removesuffix('s')}" if count == 1 else f"{count:,} {table}"

    def fill(self, folder: Path) -> None:
        tables = [data_table(name, sheet.columns, sheet.frame) for name, sheet in self.sheets.items()]
        description = " ".join([self.origin, *self.readings, *self.notes])
        write_export(folder, settings=self.settings, description=description, tables=tables)
        if self.more_files:
            self.more_files(folder)
