"""`model periods`."""

import shlex
from pathlib import Path

import click

from analysis.output import results_folder
from webapp.commands.model.options import date_order_option
from webapp.commands.options import EXISTING_FILE, Decorator, encoding_option, out_option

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
@encoding_option
@out_option(str(OUT))
def command(
    events: Path,
    people: Path | None,
    women: str | None,
    convictions: int,
    convictions_women: int,
    segregations: int,
    assaults: int,
    months: int,
    until: str | None,
    date_order: str | None,
    encoding: str,
    out: Path | None,
    **named: str | None,
) -> None:
    """Turn dated misconduct events into six-month outcomes and history.

    EVENTS has a row for each discipline conviction. Without --people, each row also has the admission, release and
    gender, and someone without misconduct has a row with no date.

    \b
    Example:
      laybench model periods events.csv --people people.csv
      laybench model validate results/periods/periods.csv --outcome sfm --id id --by gender,period
    """
    from analysis.progress import progress

    if not (convictions or convictions_women or segregations or assaults):
        raise click.UsageError("Every threshold is 0, so no period could have the outcome. Leave at least one on.")
    with results_folder(out := out or OUT, events, people) as folder, progress("Counting events"):
        from analysis.models.dates import read_date
        from analysis.models.periods.counts import build_periods
        from analysis.models.periods.records import Rules, read_records
        from analysis.models.periods.report import build_report
        from analysis.report import print_report
        from analysis.tables import read_table

        rules = Rules(
            convictions=convictions,
            convictions_women=convictions_women,
            segregations=segregations,
            assaults=assaults,
            months=months,
        )
        last_day = read_date(until, "--until", order=date_order) if until else None
        stays = read_table(people, encoding=encoding) if people else None
        source = read_table(events, encoding=encoding)
        records = read_records(source, stays, rules, named=named, women=women, order=date_order)
        report = build_report(periods := build_periods(records, rules, until=last_day))
        report.write(folder)
    print_report(report)
    table, by = out / "periods.csv", "gender,period" if "gender" in periods.cases else "period"
    click.echo(f"Wrote {table}. To build and test a model for each period:")
    click.echo(f"  laybench model validate {shlex.quote(str(table))} --outcome sfm --id id --by {by}")
