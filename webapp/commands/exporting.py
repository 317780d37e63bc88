"""The command that takes data out of the database."""

from pathlib import Path

import click
from flask import current_app

from analysis.output import output_folder
from analysis.processes import yield_the_processor
from webapp.commands.options import out_option
from webapp.database import read, snapshot
from webapp.database.copies import readable_database
from webapp.export import export_study
from webapp.export.identified import write_identified_features
from webapp.export.people import write_identifiers
from webapp.hosting import is_dyno, vanishing_disk
from webapp.studies.store import choose_study


@click.command()
@click.argument("study", required=False)
@out_option("exports/STUDY")
@click.option("--identifiers", is_flag=True, help="Also write the link to worker ids, as a file beside the folder.")
def export(study: str | None, out: Path | None, identifiers: bool) -> None:
    """Write a study's data as a Psych-DS folder, also while it runs.

    Example: laybench export recidivism --out exports/pilot
    """
    if not current_app.testing:
        yield_the_processor()
    with readable_database(out.resolve().parent if out else None):
        _export(study, out, identifiers)


def _export(study: str | None, out: Path | None, identifiers: bool) -> None:
    from analysis.progress import progress

    with read() as connection:
        chosen = choose_study(connection, study)
    out = out or Path("exports") / chosen.name
    beside = out.resolve().with_name(f"{out.resolve().name}-identifiers.csv")
    for_joining = beside.with_stem(f"{beside.stem}-features")
    with output_folder(out) as folder, progress("Exporting"):
        counts = export_study(chosen.name, folder)
        if identifiers:
            with snapshot() as connection:
                write_identifiers(connection, chosen, beside)
                if "features" in counts:
                    write_identified_features(connection, chosen, folder, for_joining)
    click.echo(f"Wrote {describe(counts)} to {out}")
    if is_dyno():
        click.echo(vanishing_disk(f"export {chosen.name}"), err=True)
    if identifiers:
        click.echo(f"Wrote worker ids to {beside}. Do not share that file.")
        if "features" in counts:
            click.echo(f"Wrote features by study code to {for_joining}, for model compare --join. Keep it private too.")


def describe(counts: dict[str, int]) -> str:
    """Say how many rows each table has.

    >>> describe({"participants": 1, "answers": 1200})
    '1 participant, 1,200 answers'
    """
    parts = []
    for table, count in counts.items():
        noun = table.removesuffix("s") if count == 1 else table
        parts.append(f"{count:,} {noun}")
    return ", ".join(parts)


commands: list[click.Command] = [export]
