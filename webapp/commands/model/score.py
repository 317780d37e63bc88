"""`model score`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import case_options, higher_means_option, jobs_option
from webapp.commands.options import EXISTING_FILE, given, out_option, seed_option

OUT = Path("results/score")
APPLIED = Path("results/applied")


@click.command("score")
@case_options(outcome_required=False)
@higher_means_option
@click.option("--model", type=EXISTING_FILE, help="A saved model's JSON file, to apply instead of learning.")
@click.option(
    "--learner", metavar="NAME", help="logistic (the default), lda, knn, svm, forest, boosting, elastic-net or network."
)
@click.option("--folds", type=click.IntRange(2, 100), default=10, show_default=True, help="Folds to predict out of.")
@click.option("--column", default="risk", show_default=True, help="Name of the new column.")
@click.option("--contributions", is_flag=True, help="Also write what each predictor adds to a linear model's score.")
@jobs_option
@out_option(f"{OUT}, or {APPLIED} with --model")
@seed_option
def command(table: Path, out: Path | None, **options: Any) -> None:
    """Add a column of probabilities to a table.

    With --outcome, each row is scored by a model that never saw that person. With --model, a saved model scores them.

    \b
    Examples:
      laybench model score stimuli/defendants.csv --outcome rearrested --predictors age,priors
      laybench model score new.csv --model results/score/model.json
    """
    from analysis.report import print_report

    out = out or (APPLIED if options["model"] else OUT)
    result = laybench.model_score(table, out=out, **given(options))
    print_report(result.report)
    others = "model.json and report.html" if (out / "model.json").exists() else "report.html"
    click.echo(f"Wrote {out / 'scored.csv'}, with {others} beside it.")
