"""Write an export folder as a Psych-DS data set, a few rows at a time."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from analysis.export.format import SETTINGS_FILE, Settings, as_text, table_file

ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class DataTable:
    """One CSV file: its name, what each column means, and rows in that order. None is an empty cell."""

    name: str
    columns: Mapping[str, str]
    rows: Iterable[Sequence[object]]
    guarded: bool = False  # set where the rows' text has already been through `as_text`


def write_export(folder: Path, *, settings: Settings, description: str, tables: Sequence[DataTable]) -> dict[str, int]:
    """Fill an empty folder, and return the number of rows in each table."""
    (folder / "data").mkdir()
    (folder / "materials").mkdir(exist_ok=True)
    counts = {table.name: write_csv(folder / table_file(table.name), table) for table in tables}
    name = f"{settings.title} (simulated)" if settings.simulated else settings.title
    if settings.simulated:
        description = f"SIMULATED: these answers come from bots, not people. {description}"
    meanings = {column: meaning for table in tables for column, meaning in table.columns.items()}
    dataset = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": name,
        "description": description,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": as_text(column), "description": meaning}
            for column, meaning in meanings.items()
        ],
    }
    write_json(folder / "dataset_description.json", dataset)
    write_json(folder / SETTINGS_FILE, {**asdict(settings), "rows": counts})
    (folder / "README.md").write_text(_codebook(name, description, tables, counts), encoding="utf-8")
    return counts


def write_csv(path: Path, table: DataTable) -> int:
    rows = iter(table.rows) if table.guarded else map(_guarded, table.rows)
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, table.columns))
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            writer.writerows(batch)
            count += len(batch)
    return count


def _guarded(row: Sequence[object]) -> Sequence[object]:
    return [as_text(cell) if isinstance(cell, str) else cell for cell in row]


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _codebook(name: str, description: str, tables: Sequence[DataTable], counts: Mapping[str, int]) -> str:
    lines = [
        f"# {name}",
        "",
        description,
        "",
        "The files are UTF-8 CSV. An empty cell is a missing value, and times are ISO 8601 in UTC. Text that a",
        "spreadsheet would run as a formula has an apostrophe in front. `materials/` holds the settings of the",
        "analysis, and what was shown.",
    ]
    for table in tables:
        lines += ["", f"## {table_file(table.name)}", "", f"{counts[table.name]:,} rows.", ""]
        lines += ["| Column | Meaning |", "|---|---|"]
        for column, meaning in table.columns.items():
            cells = (" ".join(text.split()).replace("|", "\\|") for text in (f"`{column}`", meaning))
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
