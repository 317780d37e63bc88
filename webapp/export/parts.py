"""What a kind of study adds to the export."""

from dataclasses import dataclass

from analysis.export.format import Settings
from analysis.export.writer import DataTable


@dataclass(frozen=True)
class ExportParts:
    """`materials` maps a file's name to its JSON content."""

    settings: Settings
    tables: list[DataTable]
    materials: dict[str, object]
