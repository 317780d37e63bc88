"""`model compare`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import case_options, higher_means_option, jobs_option
from webapp.commands.options import EXISTING_FILE, out_option, seed_option
from webapp.commands.reporting import write_report

OUT = Path("results/compare")


@click.command("compare")
@case_options()
@higher_means_option
@click.option("--join", type=EXISTING_FILE, help="File of outcomes that arrived later, matched on --id.")
@click.option("--learners", metavar="NAMES", help="Some of: logistic, lda, knn, svm, forest, boosting, elastic-net.")
@click.option("--set", metavar="NAME=COLS", multiple=True, help="A named feature set. Repeat for more.")
@click.option("--demographics", metavar="COLS", multiple=True, help="Try each feature set without and with these.")
@click.option("--select", is_flag=True, help="Also try each set after a correlation filter and feature elimination.")
@click.option(
    "--correlation",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.9,
    show_default=True,
    help="The filter's limit.",
)
@click.option("--smote", is_flag=True, help="Oversample the rarer outcome in the training rows.")
@click.option("--subsets", is_flag=True, help="Also search every subset of up to 12 predictors.")
@click.option("--splits", type=click.IntRange(1, 1000), help="Random 80/20 splits.  [default: 10]")
@click.option("--folds", type=click.IntRange(2, 20), help="Folds for tuning.  [default: 3]")
@click.option("--repeats", type=click.IntRange(1, 20), help="Repeats of those folds.  [default: 1]")
@click.option("--full", is_flag=True, help="The paper's protocol: 100 splits, 5 x 10-fold tuning, and --select.")
@jobs_option
@out_option(str(OUT))
@seed_option
def command(table: Path, out: Path | None, **options: Any) -> None:
    """Compare seven learners on held-out cases.

    \b
    Example:
      laybench model compare stimuli/defendants.csv --outcome rearrested --group race --baseline compas_decile
    """
    write_report(laybench.model_compare, table, out=out or OUT, **options)
