"""`import table`."""

import math
import re
import shlex
from pathlib import Path
from typing import Any

import click

from analysis.export.format import table_file
from webapp.commands.options import EXISTING_FILE, encoding_option, out_option


def _cutoffs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str | None, float]:
    cutoffs: dict[str | None, float] = {}
    for text in given:
        column, _, number = text.rpartition("=")
        value = click.FLOAT(number, option, context)
        if not math.isfinite(value):
            raise click.BadParameter(f"{number} is not a number.")
        if cutoffs.setdefault(column or None, value) != value:
            raise click.BadParameter("give one value for each column, and name it, as in --yes-from decile=5.")
    return cutoffs


@click.command("table")
@click.argument("file", type=EXISTING_FILE)
@click.option("--participant", metavar="COL", required=True, help="Who answered.")
@click.option("--case", metavar="COL", required=True, help="The id of the case.")
@click.option("--answer", metavar="COL", required=True, help="Yes or no, a probability or a rating.")
@click.option("--outcome", metavar="COL", required=True, help="What happened: yes or no.")
@click.option("--condition", metavar="COL", help="The participant's condition.")
@click.option("--block", metavar="COL", help="The block of cases.")
@click.option("--group", metavar="COL", help="The case's group, for comparisons of fairness.")
@click.option("--score", "scores", metavar="COL", multiple=True, help="A risk score. May be repeated.")
@click.option("--position", metavar="COL", help="The order of each person's trials.")
@click.option(
    "--yes-from",
    metavar="[COL=]N",
    multiple=True,
    callback=_cutoffs,
    help="The lowest value that means yes: a score's cut-off, or else the answers'. May be repeated.",
)
@click.option("--scale", type=click.Choice(["percent", "probability"]), help="Answers run from 0 to 100, or 0 to 1.")
@out_option("exports/FILE")
@encoding_option
def import_table(
    file: Path, out: Path | None, scale: str | None, yes_from: dict[str | None, float], encoding: str, **columns: Any
) -> None:
    """Import any study's answers from a CSV, TSV or xlsx file with one row per answer.

    A person's first answer to a case stands. Every row that is set aside is reported.

    \b
    Example:
      laybench import table answers.csv --participant worker --case defendant \\
        --answer percent --scale percent --outcome rearrested --score decile --yes-from 5
    """
    from analysis.imports import table
    from analysis.imports.rows import Columns

    out = out or Path("exports", re.sub(r"[^\w-]+", "-", file.stem).strip("-") or "table")
    imported = table.import_table(file, out, Columns(**columns), scale=scale, yes_from=yes_from, encoding=encoding)
    for reading in imported.readings:
        click.echo(reading)
    for note in imported.notes:
        click.echo(f"Note: {note}")
    summary = "Imported {answers:,} answers from {participants:,} participants on {cases:,} cases"
    click.echo(f"{summary.format_map(imported.counts)} into {out}.")
    if table.SET_ASIDE in imported.counts:
        click.echo(f"Every row that was set aside is listed in {out / table_file(table.SET_ASIDE)}.")
    else:
        click.echo("No row was set aside.")
    click.echo(f"Next: laybench analyze {shlex.quote(str(out))}")
