"""`analyze`."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click
from flask.cli import with_appcontext

from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE
from analysis.output import output_folder
from webapp.commands.options import out_option, seed_option

if TYPE_CHECKING:
    from analysis.export.reader import Export


@click.command("analyze")
@click.argument("source", metavar="[STUDY_OR_DIR]", required=False)
@out_option("results/STUDY")
@seed_option
@with_appcontext
def analyze_command(source: str | None, out: Path | None, seed: int) -> None:
    """Compare the crowds with the risk score, and write a report.

    Give an export folder, or the name of a study in the database. With one study, no argument is needed.

    \b
    Example:
      flask analyze recidivism --out results/pilot
    """
    from analysis.progress import progress

    with progress("Analysing", total=3) as advance:
        from analysis.crowds import analyze
        from analysis.crowds.report import build_report
        from analysis.report import print_report

        export = _read(source)
        out = out or Path("results", re.sub(r"[^\w-]+", "-", export.settings.study).strip("-") or "study")
        if out.is_dir() and any(out.rglob(SETTINGS_FILE)):
            raise InputError(f"{out} holds an export, which the results would replace. Choose another --out.")
        with output_folder(out) as folder:
            advance()
            results = analyze(export, seed=seed)
            advance()
            report = build_report(results)
            report.write(folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")


def _read(source: str | None) -> "Export":
    from analysis.export.reader import read_export

    if source and (Path(source).is_dir() or Path(source).is_file() or Path(source).name != source):
        return read_export(Path(source))

    from webapp.export import export_study

    with TemporaryDirectory() as folder:
        export_study(source, Path(folder))
        return read_export(Path(folder))


commands: list[click.Command] = [analyze_command]
