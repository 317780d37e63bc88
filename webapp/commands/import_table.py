"""`import table`."""

import re
from pathlib import Path
from typing import Any

import click

import laybench
from analysis.export.format import table_file
from webapp.commands.options import EXISTING_FILE, as_flag, encoding_option, given, missing_option, out_option, quoted


@click.command("table")
@click.argument("file", type=EXISTING_FILE)
@click.option("--participant", metavar="COL", help="Who answered.")
@click.option("--case", metavar="COL", help="The id of the case.")
@click.option("--answer", metavar="COL", help="Yes or no, a probability, a rating or a number.")
@click.option("--outcome", metavar="COL", help="What happened.")
@click.option("--first-answer", metavar="COL", help="The answer before advice. --answer is then the final one.")
@click.option("--advice", metavar="COL", help="The advice that was shown.")
@click.option("--condition", metavar="COL", help="The participant's condition.")
@click.option("--phase", metavar="COL", help="The part of the study, where the same people go through several.")
@click.option("--block", metavar="COL", help="The block of cases.")
@click.option("--group", metavar="COL", help="The case's group, for comparisons of fairness.")
@click.option("--score", metavar="COL", multiple=True, help="A risk score. May be repeated.")
@click.option("--position", metavar="COL", help="The order of each person's trials.")
@click.option(
    "--wide",
    metavar="PATTERN",
    multiple=True,
    help='Columns of answers, such as "r*". With --case they are raters, and with --participant they are cases.',
)
@click.option("--cases", type=EXISTING_FILE, help="A table with a row for each case, such as of outcomes.")
@click.option("--people", type=EXISTING_FILE, help="A table with a row for each participant, such as of traits.")
@click.option("--keep", metavar="COL", multiple=True, help="Another column to carry into the export. May be repeated.")
@click.option("--scale", metavar="SCALE", help="The answers' scale: percent, probability, number, or LOW..HIGH.")
@click.option("--yes", metavar="[COL=]VALUE", multiple=True, help="An answer that means yes. May be repeated.")
@click.option("--no", metavar="[COL=]VALUE", multiple=True, help="One that means no, if not simply the others.")
@click.option(
    "--yes-from",
    metavar="[COL=]N",
    multiple=True,
    help="The value from which a score, or else the answer, means yes. May be repeated.",
)
@click.option("--higher-means", metavar="[COL=]yes|no", multiple=True, help="Which way a score or rating runs.")
@missing_option
@out_option("exports/FILE")
@click.option(
    "--sampled-on-outcome",
    is_flag=True,
    help="The study chose its cases by their outcome, so analyze gives no predictive values.",
)
@encoding_option
def import_table(file: Path, out: Path | None, **options: Any) -> None:
    """Import any study's answers from a table.

    Give only FILE to see its columns and a likely command. A person's first answer to a case stands, and every row
    that is set aside is reported.

    \b
    Examples:
      laybench import table answers.csv --participant worker --case defendant \\
        --answer percent --scale percent --outcome rearrested --score decile --yes-from 5
      laybench import table qualtrics.csv --participant ResponseId --wide "Q*" --yes Likely \\
        --cases cases.csv --outcome rearrested
    """
    from analysis.imports.guess import ColumnsNeededError
    from analysis.imports.table import SET_ASIDE

    out = out or Path("exports", re.sub(r"[^\w-]+", "-", file.stem).strip("-") or "table")
    try:
        imported = laybench.import_table(file, out=out, **given(options)).details
    except ColumnsNeededError as error:
        likely = error.likely | given(options)
        if likely["encoding"] == "utf-8":
            del likely["encoding"]
        likely = {name: value for name, value in likely.items() if value is not False}
        flags = [as_flag(name, list(value) if isinstance(value, tuple) else value) for name, value in likely.items()]
        command = " ".join(["laybench import table", quoted(file), *flags])
        raise click.ClickException(f"{error.shown}\nA likely command, to check and complete:\n  {command}") from error
    for reading in imported.readings:
        click.echo(reading)
    for note in imported.notes:
        click.echo(f"Note: {note}")
    click.echo(f"Imported {imported.size} into {out}.")
    if SET_ASIDE in imported.counts:
        click.echo(f"Every row that was set aside is listed in {out / table_file(SET_ASIDE)}.")
    else:
        click.echo("No row was set aside.")
    click.echo(f"Next: laybench analyze {quoted(out)}")
