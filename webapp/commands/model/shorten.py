"""`model shorten`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import case_options, higher_means_option, jobs_option
from webapp.commands.options import out_option, seed_option
from webapp.commands.reporting import write_report

OUT = Path("results/shorten")
OPEN: dict[str, Any] = {"min_open": True, "max_open": True}


@click.command("shorten", context_settings={"show_default": True})
@case_options()
@higher_means_option
@click.option("--items", type=click.IntRange(1), metavar="N", help="Items to keep, in place of cross-validation.")
@click.option("--one-se", is_flag=True, help="Keep fewer items: one standard error from the best penalty.")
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
def command(table: Path, out: Path | None, **options: Any) -> None:
    """Make a brief instrument, and test it against the full one.

    \b
    Example:
      laybench model shorten stimuli/defendants.csv --outcome rearrested --group race --baseline compas_decile --items 2
    """
    write_report(laybench.model_shorten, table, out=out or OUT, **options)
