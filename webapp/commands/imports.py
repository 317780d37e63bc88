"""Commands that turn other people's data into export folders."""

from pathlib import Path

import click

import laybench
from webapp.commands.import_table import import_table
from webapp.commands.options import EXISTING_PATH, encoding_option, out_option, quoted

DRESSEL_FARID_OUT = Path("exports/dressel-farid")


@click.group("import")
def import_group() -> None:
    """Turn other people's data into an export folder."""


@import_group.command("dressel-farid")
@click.argument("path", type=EXISTING_PATH)
@out_option(str(DRESSEL_FARID_OUT))
@encoding_option
def dressel_farid(path: Path, out: Path | None, encoding: str) -> None:
    """Import the data of Dressel and Farid (2018).

    PATH is the authors' release as published: the zip file, or its folder.

    Example: laybench import dressel-farid ~/Downloads/release.zip
    """
    from analysis.imports.dressel_farid import STUDY_FILE

    out = out or DRESSEL_FARID_OUT
    imported = laybench.import_dressel_farid(path, out=out, encoding=encoding).details
    for note in imported.notes:
        click.echo(f"Note: {note}")
    summary = "Imported {answers:,} answers from {participants:,} participants on {cases:,} defendants"
    click.echo(f"{summary.format_map(imported.counts)} into {out}.")
    click.echo(f"Next: laybench analyze {quoted(out)}")
    click.echo(f"To rerun the study on their defendants: laybench launch {quoted(out / STUDY_FILE)}")


import_group.add_command(import_table)
commands: list[click.Command] = [import_group]
