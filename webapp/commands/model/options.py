"""The options of every command that learns from a table of cases."""

from collections.abc import Callable
from typing import Any

import click

from webapp.commands.options import EXISTING_FILE, Decorator, encoding_option, missing_option

LIST = "Separate names with commas; * matches any text."


def case_options(*, several_outcomes: bool = False, outcome_required: bool = True) -> Decorator:
    """TABLE and the options that say how to read it, each under the name of its keyword in `laybench`."""
    outcome = f"Columns to explain. {LIST}" if several_outcomes else "Column to predict: 1 or 0, yes or no."
    options = [
        click.argument("table", type=EXISTING_FILE),
        click.option("--outcome", metavar="COL", multiple=True, required=outcome_required, help=outcome),
        click.option("--yes", metavar="VALUE", multiple=True, help="The outcome's value for yes, such as 1 beside 2."),
        click.option("--no", metavar="VALUE", multiple=True, help="With --yes, a value for no. Repeat for more."),
        click.option("--predictors", metavar="COLS", multiple=True, help=f"Columns to predict from. {LIST}"),
        click.option("--exclude", metavar="COLS", multiple=True, help="Columns not to predict from."),
        click.option("--id", metavar="COL", help="Column that identifies a person, whose rows then stay together."),
        click.option("--group", metavar="COL", help="Column of groups, such as race, to report fairness by."),
        click.option("--baseline", metavar="COL", help="Column of an existing score."),
        click.option("--time", metavar="COL", help="Column of time to the event, or else to the end of follow-up."),
        click.option(
            "--horizon",
            type=click.FloatRange(0, min_open=True),
            metavar="N",
            help="Count only events within this time, in the unit of --time.",
        ),
        click.option("--expect-near-perfect", is_flag=True, help="Accept predictors that all but settle the outcome."),
        missing_option,
        encoding_option,
    ]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


higher_means_option = click.option(
    "--higher-means",
    type=click.Choice(["yes", "no"], case_sensitive=False),
    help='The outcome that a higher --baseline points to: "no" if higher is safer.  [default: yes]',
)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Cores to use. The results are the same.  [default: all, up to 8]"
)

date_order_option = click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
    help="How to read a date such as 01/02/2024, if no other date settles it.",
)
