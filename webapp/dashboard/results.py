"""The jobs that make a study's results."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.output import output_folder
from webapp.jobs.work import Work


def make_export(work: Work, *, name: str) -> None:
    folder = _export(work, name)
    _zip(folder, work.folder / f"{name}.zip")


def _export(work: Work, name: str) -> Path:
    from webapp.export import export_study  # a web worker never loads it

    work.step("Exporting")
    out = work.folder / "export" / name
    with output_folder(out) as folder:
        export_study(name, folder)
    return out


def _zip(folder: Path, archive: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for path in sorted(folder.rglob("*")):
            zipped.write(path, path.relative_to(folder.parent))
