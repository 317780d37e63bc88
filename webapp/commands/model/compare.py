"""`model compare`."""

from dataclasses import replace
from pathlib import Path

import click

from analysis.models.columns import Columns
from analysis.output import results_folder
from webapp.commands.model.options import case_options, jobs_option
from webapp.commands.options import EXISTING_FILE, out_option, seed_option

OUT = Path("results/compare")


@click.command("compare")
@case_options()
@click.option("--join", "later", type=EXISTING_FILE, help="File of outcomes that arrived later, matched on --id.")
@click.option("--learners", metavar="NAMES", help="Some of: logistic, lda, knn, svm, forest, boosting, elastic-net.")
@click.option("--set", "named", metavar="NAME=COLS", multiple=True, help="A named feature set. Repeat for more.")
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
def command(
    table: Path,
    columns: Columns,
    encoding: str,
    later: Path | None,
    learners: str | None,
    named: tuple[str, ...],
    demographics: tuple[str, ...],
    select: bool,
    correlation: float,
    smote: bool,
    subsets: bool,
    splits: int | None,
    folds: int | None,
    repeats: int | None,
    full: bool,
    jobs: int | None,
    out: Path | None,
    seed: int,
) -> None:
    """Compare seven learners on held-out cases.

    \b
    Example:
      laybench model compare stimuli/defendants.csv --outcome rearrested --group race --baseline compas_decile
    """
    from analysis.progress import progress

    with results_folder(out := out or OUT, table, later) as folder:
        with progress("Reading"):
            from analysis.models.compare.features import load_sets
            from analysis.models.compare.report import build_report
            from analysis.models.compare.run import PAPER_LEARNERS, Protocol, compare
            from analysis.models.joining import join
            from analysis.models.subsets import check_size, search_subsets
            from analysis.models.training import Tuning
            from analysis.report import print_report
            from analysis.tables import read_table

            source, unmatched, notes = read_table(table, encoding=encoding), None, list[str]()
            if later:
                source, columns, unmatched, notes = join(source, read_table(later, encoding=encoding), columns)
            cases, sets = load_sets(source, columns, named=named, demographics=demographics, select=select or full)
            cases = replace(cases, notes=[*notes, *cases.notes])
        if subsets:
            check_size(list(cases.kinds))
        usual = Tuning(folds=10, repeats=5, most_rows=None) if full else Tuning()
        protocol = Protocol(
            learners=learners.split(",") if learners else PAPER_LEARNERS,
            splits=splits or (100 if full else Protocol.splits),
            tuning=replace(usual, folds=folds or usual.folds, repeats=repeats or usual.repeats, smote=smote),
            correlation=correlation,
            seed=seed,
        )
        comparison = compare(cases, sets, protocol, jobs=jobs)
        searched = search_subsets(cases.predictors, cases.outcome, comparison.tested, jobs=jobs) if subsets else None
        with progress("Writing the report"):
            report = build_report(comparison, searched)
            if unmatched is not None:
                report.data("unmatched", unmatched)
            report.write(folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")
