"""`analyze`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import laybench
from analysis.export.archive import export_folder
from analysis.export.format import SETTINGS_FILE
from analysis.scratch import scratch_folder
from webapp.commands.options import EXISTING_FILE, out_option, seed_option
from webapp.commands.reporting import report_on_export
from webapp.database import exists, read
from webapp.database.copies import readable_database
from webapp.export import export_study
from webapp.studies.store import study_names


@click.command("analyze")
@click.argument("source", metavar="[STUDY_OR_DIR]", required=False)
@click.option(
    "--hypotheses",
    type=EXISTING_FILE,
    metavar="FILE",
    help="A TOML file of [hypotheses.NAME] tables, which are tested as exploratory.",
)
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
def analyze_command(source: str | None, out: Path | None, **options: Any) -> None:
    """Compare people with the risk score, test hypotheses, and write a report.

    Give an export folder, the dashboard's zip file, or the name of a study in the database.
    With one study, no argument is needed.

    \b
    Example:
      laybench analyze recidivism --margin 0.05 --out results/pilot
    """
    from analysis.export.reader import read_settings

    path = _given_path(source)
    with export_folder(path) if path else _exported(source) as export:
        kept_at = path or Path("exports", read_settings(export).study)  # a study shares results with its usual export
        report_on_export(laybench.analyze, export, source=kept_at, out=out, **options)


def _given_path(source: str | None) -> Path | None:
    """The path that the argument names, or None if it names a study. `new` makes a folder of a study's name."""
    if not source:
        return None
    path = Path(source)
    if path.name != source or path.suffix or (path / SETTINGS_FILE).is_file():
        return path
    if path.exists() and not _is_launched(source):
        return path
    return None


def _is_launched(name: str) -> bool:
    if not exists():
        return False
    with readable_database(), read() as connection:
        return name in study_names(connection)


@contextmanager
def _exported(study: str | None) -> Iterator[Path]:
    """A temporary export of a study in the database."""
    from analysis.progress import progress

    with scratch_folder() as folder:
        with readable_database(), progress("Exporting the study"):
            export_study(study, folder)
        yield folder


commands: list[click.Command] = [analyze_command]
