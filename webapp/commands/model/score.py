"""`model score`."""

from pathlib import Path

import click

from analysis.errors import InputError
from analysis.models.columns import Columns
from analysis.output import results_folder
from webapp.commands.model.options import case_options, jobs_option
from webapp.commands.options import EXISTING_FILE, out_option, seed_option

OUT, APPLIED = Path("results/score"), Path("results/applied")


@click.command("score")
@case_options(outcome_required=False)
@click.option("--model", "saved", type=EXISTING_FILE, help="A saved model's JSON file, to apply instead of learning.")
@click.option(
    "--learner", metavar="NAME", help="logistic (the default), lda, knn, svm, forest, boosting, elastic-net or network."
)
@click.option("--folds", type=click.IntRange(2, 100), default=10, show_default=True, help="Folds to predict out of.")
@click.option("--column", default="risk", show_default=True, help="Name of the new column.")
@jobs_option
@out_option(f"{OUT}, or {APPLIED} with --model")
@seed_option
def command(
    table: Path,
    columns: Columns,
    encoding: str,
    saved: Path | None,
    learner: str | None,
    folds: int,
    column: str,
    jobs: int | None,
    out: Path | None,
    seed: int,
) -> None:
    """Add a column of probabilities to a table.

    With --outcome, each row is scored by a model that never saw that person. With --model, a saved model scores them.

    \b
    Examples:
      laybench model score stimuli/defendants.csv --outcome rearrested --predictors age,priors
      laybench model score new.csv --model results/score/model.json
    """
    from analysis.progress import progress

    if not columns.outcomes and not saved:
        raise InputError("Give --outcome to learn from this table, or --model to apply a saved model.")
    if saved and (learner or columns.predictors or columns.exclude):
        raise InputError("A saved model has its own learner and predictors. Leave those options out, or --model.")
    with results_folder(out := out or (APPLIED if saved else OUT), table, saved) as folder:
        with progress("Reading"):
            from analysis.models.score.run import apply_saved, learn_and_score
            from analysis.report import print_report
            from analysis.tables import read_table

            source = read_table(table, encoding=encoding)
        if not (column := column.strip()) or column in source:
            raise InputError(f'{table} cannot take a new column named "{column}". Give --column a name that is free.')
        if saved:
            report, model = apply_saved(source, saved, columns, column=column), None
        else:
            report, model = learn_and_score(
                source, columns, learner or "logistic", column=column, folds=folds, seed=seed, jobs=jobs
            )
        with progress("Writing the report"):
            report.write(folder)
            if model:
                model.write(folder / "model.json")
    print_report(report)
    click.echo(f"Wrote {out / 'scored.csv'}, with {'model.json and ' if model else ''}report.html beside it.")
