"""Write a launched study's export folder from one snapshot of the database."""

from dataclasses import replace
from pathlib import Path

from analysis.export.writer import write_export, write_json
from webapp.database import snapshot
from webapp.database.migrate import migrate_existing
from webapp.export.materials import shared_materials, write_images
from webapp.export.people import participants_table
from webapp.studies.store import choose_study


def export_study(name: str | None, folder: Path, *, simulated: bool = False) -> dict[str, int]:
    """Fill an empty folder, and return the number of rows in each table."""
    migrate_existing()
    with snapshot() as connection:
        study = choose_study(connection, name)
        parts = study.frozen.export(connection, study.id)
        counts = write_export(
            folder,
            settings=replace(parts.settings, simulated=simulated, currency=study.frozen.spec.pay.currency),
            description=f'Everyone who consented to the study "{study.name}", run with Laybench.',
            tables=[participants_table(connection, study), *parts.tables],
        )
        for file, content in {**shared_materials(connection, study), **parts.materials}.items():
            write_json(folder / "materials" / file, content)
        write_images(connection, study, folder / "materials" / "images")
    return counts
