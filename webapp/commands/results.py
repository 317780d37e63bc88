"""`analyze`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

import laybench
from analysis.export.archive import export_folder
from analysis.export.format import SETTINGS_FILE
from analysis.output import note_source, results_path
from analysis.scratch import scratch_folder
from analysis.second_core import second_core
from webapp.commands.options import EXISTING_FILE, out_option, seed_option
from webapp.commands.reporting import report_on_export, write_report
from webapp.database import exists, read
from webapp.database.copies import readable_database


@click.command("analyze")
@click.argument("sources", metavar="[STUDY_OR_DIR]...", nargs=-1)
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
def analyze_command(sources: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Compare people with the risk score, test hypotheses, and write a report.

    Give an export folder, the dashboard's zip file, or the name of a study in the database.
    With one study, no argument is needed. Several exports of the same cases, such as a language model's, are set
    side by side.

    \b
    Example:
      laybench analyze recidivism --margin 0.05 --out results/pilot
    """
    with second_core("analysis.crowds", "matplotlib.backends.backend_pdf"), ExitStack() as stack:
        from analysis.export.reader import read_settings

        paths = [_given_path(source) for source in sources] or [None]
        exports = [path or stack.enter_context(_exported(name)) for path, name in zip_longest(paths, sources)]
        first = stack.enter_context(export_folder(exports[0]))
        settings = read_settings(first)
        kept_at = paths[0] or Path("exports", settings.study)  # a study shares results with its usual export
        if len(exports) == 1:
            report_on_export(laybench.analyze, first, source=kept_at, out=out, **options)
        else:
            out = out or results_path(settings, "-combined", source=kept_at)
            write_report(laybench.analyze, *exports, out=out, **options)
            note_source(out, kept_at)


def _given_path(source: str) -> Path | None:
    """The path that the argument names, or None if it names a study. `new` makes a folder of a study's name."""
    path = Path(source)
    if path.name != source or path.suffix or (path / SETTINGS_FILE).is_file():
        return path
    if path.exists() and not _is_launched(source):
        return path
    return None


def _is_launched(name: str) -> bool:
    from webapp.studies.store import study_names  # slow to load, and an export does not need it

    if not exists():
        return False
    with readable_database(), read() as connection:
        return name in study_names(connection)


@contextmanager
def _exported(study: str | None) -> Iterator[Path]:
    """A temporary export of a study in the database."""
    from analysis.progress import progress
    from webapp.export import export_study

    with scratch_folder() as scratch:
        folder = scratch / "database"  # what the report calls it, beside another export of the same study
        folder.mkdir()
        with readable_database(), progress("Exporting the study"):
            export_study(study, folder)
        yield folder


commands: list[click.Command] = [analyze_command]
