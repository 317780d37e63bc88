"""`model validate`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import case_options, date_order_option, higher_means_option
from webapp.commands.options import EXISTING_FILE, Decorator, out_option, seed_option
from webapp.commands.reporting import write_report

OUT = Path("results/validate")
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def _share_option(name: str, default: float, text: str) -> Decorator:
    return click.option(name, type=SHARE, default=default, metavar="SHARE", show_default=True, help=text)


@click.command("validate")
@case_options()
@higher_means_option
@click.option("--by", metavar="COLS", multiple=True, help="Fit a model for each combination, such as gender,period.")
@click.option("--test-share", type=SHARE, metavar="SHARE", help="Share of the people to test on.  [default: 0.3]")
@click.option("--later", metavar="COL", help="Test on the latest people by this column of dates or numbers.")
@click.option("--test-from", metavar="DATE", help="With --later, the first date or number to test on.")
@click.option("--test", type=EXISTING_FILE, help="Test on this file, and train on TABLE.")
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
def command(table: Path, out: Path | None, **options: Any) -> None:
    """Select predictors by bootstrap, fit a ridge model and test it.

    \b
    Example:
      laybench model validate stimuli/defendants.csv --outcome rearrested --by sex --group race --baseline compas_decile
    """
    write_report(laybench.model_validate, table, out=out or OUT, **options)
