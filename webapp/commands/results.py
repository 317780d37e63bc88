"""`analyze`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click
from flask.cli import with_appcontext

from analysis.errors import InputError, suggest
from analysis.export.format import SETTINGS_FILE
from analysis.output import results_folder, results_path
from webapp.commands.options import out_option, seed_option

if TYPE_CHECKING:
    from analysis.report import Report


def _judgments(folder: Path, **options: Any) -> "Report":
    from analysis.progress import progress

    with progress("Reading the answers"):
        from analysis.crowds import analyze
        from analysis.crowds.report import build_report
        from analysis.export.reader import read_export

        export = read_export(folder)
    return build_report(analyze(export, **options))


def _battery(folder: Path, **options: Any) -> "Report":
    from analysis.battery import report_for

    if options["margin"] is not None:
        raise InputError("--margin compares a crowd with a score, and a battery has no crowd. Leave it out.")
    return report_for(folder)


REPORTS: dict[str, Callable[..., "Report"]] = {"judgments": _judgments, "battery": _battery}


@click.command("analyze")
@click.argument("source", metavar="[STUDY_OR_DIR]", required=False)
@click.option(
    "--margin",
    type=float,
    help="The difference in accuracy that would not matter, for the tests of equivalence: 0.05 is 5 points.  "
    "[default: the study's, if it has one]",
)
@click.option(
    "--resamples", type=click.IntRange(100, 100_000), default=2000, show_default=True, help="Resamples per interval."
)
@out_option("results/STUDY, or results/STUDY-simulated")
@seed_option
@with_appcontext
def analyze_command(source: str | None, out: Path | None, **options: Any) -> None:
    """Compare the crowds with the risk score, and write a report.

    Give an export folder, or the name of a study in the database. With one study, no argument is needed.

    \b
    Example:
      laybench analyze recidivism --margin 0.05 --out results/pilot
    """
    from analysis.export.reader import read_settings
    from analysis.report import print_report

    with _export(source) as export:
        settings = read_settings(export)
        if settings.kind not in REPORTS:
            remedy = suggest(settings.kind, REPORTS)
            raise InputError(f'{export / SETTINGS_FILE}: "{settings.kind}" is not a kind of study. {remedy}')
        with results_folder(out := out or results_path(settings)) as folder:
            report = REPORTS[settings.kind](export, **options)
            report.write(folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")


@contextmanager
def _export(source: str | None) -> Iterator[Path]:
    """The folder that was given, or a temporary export of a study in the database."""
    if source and (Path(source).is_dir() or Path(source).is_file() or Path(source).name != source):
        yield Path(source)
        return

    from analysis.progress import progress
    from webapp.export import export_study

    with TemporaryDirectory() as folder:
        with progress("Exporting the study"):
            export_study(source, Path(folder))
        yield Path(folder)


commands: list[click.Command] = [analyze_command]
