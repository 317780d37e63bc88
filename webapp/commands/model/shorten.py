"""`model shorten`."""

import math
from pathlib import Path
from typing import Any

import click

from analysis.errors import InputError
from analysis.models.columns import Columns
from analysis.output import results_folder
from webapp.commands.model.options import case_options, jobs_option
from webapp.commands.options import out_option, seed_option

OUT = Path("results/shorten")
OPEN: dict[str, Any] = {"min_open": True, "max_open": True}


@click.command("shorten", context_settings={"show_default": True})
@case_options()
@click.option("--items", type=click.IntRange(1), metavar="N", help="Items to keep, in place of cross-validation.")
@click.option("--one-se", "one_error", is_flag=True, help="Keep fewer items: one standard error from the best penalty.")
@click.option("--margin", type=click.FloatRange(0, 0.5, **OPEN), help='Largest loss of AUC that counts as "as good".')
@click.option(
    "--sheet",
    type=click.Choice(["lasso", "elastic-net", "stepwise"], case_sensitive=False),
    default="lasso",
    help="The model that becomes the scoring sheet.",
)
@click.option("--cutoff", type=click.FloatRange(0, 1, **OPEN), default=0.5, help='Say "yes" above this probability.')
@click.option("--test-share", type=click.FloatRange(0.1, 0.9), default=0.5, help="Share of the people to hold out.")
@click.option("--folds", type=click.IntRange(3, 20), default=10, help="Folds for choosing the penalty.")
@click.option("--resamples", type=click.IntRange(10, 2000), default=100, help="Bootstrap samples for stability.")
@jobs_option
@out_option(str(OUT))
@seed_option
def command(table: Path, columns: Columns, encoding: str, jobs: int | None, out: Path | None, **settings: Any) -> None:
    """Make a brief instrument, and test it against the full one.

    \b
    Example:
      laybench model shorten stimuli/defendants.csv --outcome rearrested --group race --baseline compas_decile --items 2
    """
    from analysis.progress import progress

    for name in ("margin", "cutoff", "test_share"):
        if math.isnan(settings[name] or 0):
            raise InputError(f"--{name.replace('_', '-')} is not a number. Give a fraction, such as 0.1.")
    if settings["items"] and settings["one_error"]:
        raise InputError("--items and --one-se both set the penalty. Give one of them.")
    with results_folder(out := out or OUT, table) as folder:
        with progress("Reading"):
            from analysis.models.cases import load_cases
            from analysis.models.shorten.report import write_results
            from analysis.models.shorten.run import Protocol, shorten
            from analysis.report import print_report
            from analysis.tables import read_table

            cases = load_cases(read_table(table, encoding=encoding), columns)
        found = shorten(cases, Protocol(**settings), jobs=jobs)
        with progress("Writing the report"):
            report = write_results(found, folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with {'sheet.html and ' if found.sheet else ''}the models beside it.")
