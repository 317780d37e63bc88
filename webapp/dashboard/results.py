"""The jobs that make a study's results. They load their libraries themselves, so that no web worker does."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from shutil import copyfile
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import Connection, func, select

from analysis.output import output_folder
from webapp.dashboard import model_exports
from webapp.database import read
from webapp.database.backup import back_up
from webapp.database.tables import exclusions, participants
from webapp.jobs.work import Work
from webapp.participants.records import real_participants
from webapp.studies.store import Study, choose_study


def version_of(connection: Connection, study: Study) -> str:
    """This changes when the study's data does, so that a page can say that a result is out of date."""
    person = participants.c
    people = (
        select(func.count(), func.sum(person.answered), func.sum(person.step_index), func.max(exclusions.c.excluded_at))
        .add_columns(func.sum(person.id).filter(person.exclusion.is_not(None)))
        .outerjoin_from(participants, exclusions)
        .where(real_participants(study.id))
    )
    return " ".join(map(str, [study.launch_id, *connection.execute(people).one()]))


def report_version(connection: Connection, study: Study) -> str:
    """A report also rests on the exports that were added."""
    added = [str(export.added_at) for export in model_exports.listed(connection, study)]
    return " ".join([version_of(connection, study), *added])


def make_export(work: Work, *, name: str) -> dict[str, str]:
    with read() as connection:
        version = version_of(connection, choose_study(connection, name))
    _zip(_export(work, name), work.folder / f"{name}.zip")
    return {"version": version}


def make_report(work: Work, *, name: str) -> dict[str, object]:
    with read() as connection:
        study = choose_study(connection, name)
        version = report_version(connection, study)
        added = model_exports.write_all(connection, study, work.folder / "added")
    summary = write_report(work, [_export(work, name), *added], name)
    return {"version": version, "summary": summary}


def make_backup(work: Work) -> None:
    work.step("Backing up")
    back_up(work.folder / f"laybench-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.sqlite")


def write_report(work: Work, exports: Sequence[Path], name: str) -> list[str]:
    """Keep the report as a page, and as a zip file with its tables and figures. Return its main sentences."""
    from analysis.analyze import analyze

    work.step("Analysing")
    out = work.folder / "results" / f"{name}-report"
    result = analyze(*exports, out=out)
    copyfile(out / "report.html", work.folder / f"{name}-report.html")
    _zip(out, work.folder / f"{name}-report.zip")
    return result.summary


def _export(work: Work, name: str) -> Path:
    from webapp.export import export_study

    work.step("Exporting")
    out = work.folder / "export" / name
    with output_folder(out) as folder:
        export_study(name, folder)
    return out


def _zip(folder: Path, archive: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for path in sorted(folder.rglob("*")):
            zipped.write(path, path.relative_to(folder.parent))
