"""The options of every command that learns from a table of cases."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from analysis.models.columns import Columns
from webapp.commands.options import EXISTING_FILE, Decorator, encoding_option

LIST = "Separate names with commas; * matches any text."


def case_options(*, several_outcomes: bool = False, outcome_required: bool = True) -> Decorator:
    """TABLE and its options. The command gets `table` (a path), `encoding` and `columns` (a `Columns`), for:

    cases = load_cases(read_table(table, encoding=encoding), columns)
    """
    outcome = f"Columns to explain. {LIST}" if several_outcomes else "Column to predict: 1 or 0, yes or no."
    options = [
        click.argument("table", type=EXISTING_FILE),
        click.option("--outcome", "outcomes", metavar="COL", multiple=True, required=outcome_required, help=outcome),
        click.option("--predictors", metavar="COLS", multiple=True, help=f"Columns to predict from. {LIST}"),
        click.option("--exclude", metavar="COLS", multiple=True, help="Columns not to predict from."),
        click.option("--id", metavar="COL", help="Column that identifies a person, whose rows then stay together."),
        click.option("--group", metavar="COL", help="Column of groups, such as race, to report fairness by."),
        click.option("--baseline", metavar="COL", help="Column of an existing score, higher for more risk."),
        click.option("--time", metavar="COL", help="Column of time to the event, or else to the end of follow-up."),
        click.option(
            "--horizon",
            type=click.FloatRange(0, min_open=True),
            metavar="N",
            help="Count only events within this time, in the unit of --time.",
        ),
        encoding_option,
    ]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gather(**given: Any) -> Any:
            columns = Columns(**{field.name: given.pop(field.name) for field in fields(Columns)})
            if len(columns.outcomes) > 1 and not several_outcomes:
                raise click.UsageError("Give one --outcome.")
            return command(columns=columns, **given)

        decorated: Callable[..., Any] = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Cores to use. The results are the same.  [default: all, up to 8]"
)

date_order_option = click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
    help="How to read a date such as 01/02/2024, if no other date settles it.",
)
