"""Write a launched study's export folder from one snapshot of the database."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from analysis.export.writer import DataTable, write_export, write_json
from webapp.database import snapshot
from webapp.database.migrate import migrate_existing
from webapp.export import battery, judgments
from webapp.export.materials import shared_materials, write_images
from webapp.export.parts import ExportParts
from webapp.export.people import participants_table
from webapp.participants.pilot import ended_pilots
from webapp.participants.records import code
from webapp.studies.store import Study, choose_study, frozen_study

PARTS_BY_KIND: dict[str, Callable[..., ExportParts]] = {
    "judgments": judgments.export_parts,
    "battery": battery.export_parts,
}


def export_study(name: str | None, folder: Path, *, simulated: bool = False) -> dict[str, int]:
    """Fill an empty folder, and return the number of rows in each table.

    A pilot may have had other cases and texts, so its answers are in an export of its own, inside this one.
    """
    migrate_existing()
    with snapshot() as connection:
        study = choose_study(connection, name)
        pilots = ended_pilots(connection, study.id)
        set_aside = {code(number) for people in pilots.values() for number in people}
        counts = _write(
            connection,
            study,
            folder,
            people=participants_table(connection, study),
            has_answers_here=(lambda person: person not in set_aside) if set_aside else None,
            description=f'Everyone who consented to the study "{study.name}", run with Laybench.',
            simulated=simulated,
        )
        for place, (launch_id, people) in enumerate(pilots.items(), 1):
            as_piloted = replace(study, launch_id=launch_id, frozen=frozen_study(connection, launch_id))
            _write_pilot(connection, as_piloted, people, folder / f"pilot-{place}")
    return counts


def _write_pilot(connection: Connection, study: Study, exclusions: dict[int, str | None], folder: Path) -> None:
    codes = {code(number) for number in exclusions}
    folder.mkdir()
    _write(
        connection,
        study,
        folder,
        people=participants_table(connection, study, pilot=exclusions),
        has_answers_here=lambda person: person in codes,
        description=f'Everyone who consented to a pilot of the study "{study.name}", run with Laybench.',
    )


def _write(
    connection: Connection,
    study: Study,
    folder: Path,
    *,
    people: DataTable,
    has_answers_here: Callable[[object], bool] | None,
    description: str,
    simulated: bool = False,
) -> dict[str, int]:
    parts = PARTS_BY_KIND[study.frozen.spec.kind](study.frozen, connection, study.id)
    tables = [_only(table, has_answers_here) for table in parts.tables] if has_answers_here else parts.tables
    spec = study.frozen.spec
    settings = replace(parts.settings, simulated=simulated, currency=spec.pay.currency, hypotheses=spec.declared())
    counts = write_export(folder, settings=settings, description=description, tables=[people, *tables])
    for file, content in {**shared_materials(connection, study), **parts.materials}.items():
        write_json(folder / "materials" / file, content)
    write_images(connection, study, folder / "materials" / "images")
    return counts


def _only(table: DataTable, is_kept: Callable[[object], bool]) -> DataTable:
    if "participant" not in table.columns:
        return table
    place = list(table.columns).index("participant")
    return replace(table, rows=(row for row in table.rows if is_kept(row[place])))
