"""`model periods`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import date_order_option
from webapp.commands.options import EXISTING_FILE, Decorator, encoding_option, given, missing_option, out_option, quoted

OUT = Path("results/periods")


def _column(name: str, text: str) -> Decorator:
    return click.option(f"--{name}", metavar="COL", help=f"Column of {text}.  [default: {name}]")


def _threshold(name: str, default: int, text: str) -> Decorator:
    return click.option(name, type=click.IntRange(0, 10**6), metavar="N", default=default, show_default=True, help=text)


@click.command("periods")
@click.argument("events", type=EXISTING_FILE)
@click.option("--people", type=EXISTING_FILE, help="Table with a row for each stay in prison, with or without events.")
@_column("id", "people's ids")
@_column("date", "each event's date")
@_column("segregation", "whether it led to segregation")
@_column("violent", "whether it was an assault")
@_column("admitted", "admission dates")
@_column("released", "release dates, empty for those still inside")
@_column("gender", "genders")
@click.option("--women", metavar="VALUE", help="The gender column's value for women, if not F, female or woman.")
@_threshold("--convictions", 5, "Convictions in a period that make its outcome yes. 0 turns any such rule off.")
@_threshold("--convictions-women", 10, "The same for women.")
@_threshold("--segregations", 3, "Convictions with segregation that do so.")
@_threshold("--assaults", 1, "Violent convictions that do so.")
@click.option("--months", type=click.IntRange(1, 120), default=6, show_default=True, help="Length of a period.")
@click.option("--until", metavar="DATE", help="Last day that the records cover.  [default: their last date]")
@date_order_option
@missing_option
@encoding_option
@out_option(str(OUT))
def command(events: Path, out: Path | None, **options: Any) -> None:
    """Turn dated misconduct events into six-month outcomes and history.

    EVENTS has a row for each discipline conviction. Without --people, each row also has the admission, release and
    gender, and someone without misconduct has a row with no date.

    \b
    Example:
      laybench model periods events.csv --people people.csv
      laybench model validate results/periods/periods.csv --outcome sfm --id id --by gender,period
    """
    from analysis.report import print_report

    out = out or OUT
    result = laybench.model_periods(events, out=out, **given(options))
    print_report(result.report)
    table = out / "periods.csv"
    by = "gender,period" if "gender" in result.periods else "period"
    click.echo(f"Wrote {table}. To build and test a model for each period:")
    click.echo(f"  laybench model validate {quoted(table)} --outcome sfm --id id --by {by}")
