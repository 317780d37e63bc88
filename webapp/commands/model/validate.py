"""`model validate`."""

from pathlib import Path

import click

from analysis.models.columns import Columns
from analysis.output import results_folder
from webapp.commands.model.options import case_options, date_order_option
from webapp.commands.options import EXISTING_FILE, Decorator, out_option, seed_option

OUT = Path("results/validate")
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def _share_option(name: str, default: float, text: str) -> Decorator:
    return click.option(name, type=SHARE, default=default, metavar="SHARE", show_default=True, help=text)


@click.command("validate")
@case_options()
@click.option("--by", metavar="COLS", multiple=True, help="Fit a model for each combination, such as gender,period.")
@click.option("--test-share", type=SHARE, metavar="SHARE", help="Share of the people to test on.  [default: 0.3]")
@click.option("--later", metavar="COL", help="Test on the latest people by this column of dates or numbers.")
@click.option("--test-from", metavar="DATE", help="With --later, the first date or number to test on.")
@click.option("--test", "second", type=EXISTING_FILE, help="Test on this file, and train on TABLE.")
@date_order_option
@_share_option("--enter", 0.1, "A term enters below this p.")
@_share_option("--stay", 0.05, "It is significant in a bootstrap sample below this p.")
@_share_option("--keep", 0.7, "It is kept if significant in this share of samples.")
@click.option("--bootstraps", type=click.IntRange(10, 10**5), default=1000, show_default=True, help="Samples a round.")
@click.option("--folds", type=click.IntRange(2, 20), default=10, show_default=True, help="Folds for tuning the ridge.")
@_share_option("--top", 0.1, "Share of the cases that counts as high risk.")
@click.option(
    "--severity-ratio",
    type=click.FloatRange(1e-4, 1e4),
    help="For H, a false positive's likeliest cost over a false negative's.  [default: the odds of the outcome]",
)
@out_option(str(OUT))
@seed_option
def command(
    table: Path,
    columns: Columns,
    encoding: str,
    by: tuple[str, ...],
    test_share: float | None,
    later: str | None,
    test_from: str | None,
    second: Path | None,
    date_order: str | None,
    enter: float,
    stay: float,
    keep: float,
    bootstraps: int,
    folds: int,
    top: float,
    severity_ratio: float | None,
    out: Path | None,
    seed: int,
) -> None:
    """Select predictors by bootstrap, fit a ridge model and test it.

    \b
    Example:
      laybench model validate stimuli/defendants.csv --outcome rearrested --by sex --group race --baseline compas_decile
    """
    from analysis.progress import progress

    if test_from and not later:
        raise click.UsageError("--test-from needs --later, which names the column of dates.")
    if (second and later) or sum(map(bool, (second, test_from, test_share))) > 1:
        raise click.UsageError("Choose the test rows in one way: --test-share, --later with --test-from, or --test.")
    with results_folder(out := out or OUT, table, second) as folder:
        with progress("Reading"):
            from analysis.models.validate.fitting import Protocol
            from analysis.models.validate.report import build_report, save_models
            from analysis.models.validate.summary import result_tables, validate
            from analysis.models.validate.testing import Holdout, divide
            from analysis.report import print_report
            from analysis.tables import read_table

            holdout = Holdout(
                share=test_share or Holdout.share,
                later=later,
                start=test_from,
                date_order=date_order,
                second=read_table(second, encoding=encoding) if second else None,
                seed=seed,
            )
            division = divide(read_table(table, encoding=encoding), columns, holdout, by=by)
        protocol = Protocol(enter=enter, stay=stay, keep=keep, samples=bootstraps, folds=folds, seed=seed)
        validation = validate(division, protocol, severity=severity_ratio, top=top)
        estimates, tests = result_tables(validation)
        with progress("Writing the report"):
            report = build_report(validation, estimates, tests)
            report.write(folder)
            save_models(validation, folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables, figures and models beside it.")
