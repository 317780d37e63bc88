"""The command that takes data out of the database."""

import os
from pathlib import Path

import click
from flask import current_app

from analysis.output import output_folder
from webapp.commands.options import out_option
from webapp.database import read
from webapp.database.migrate import migrate_existing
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
    from analysis.progress import progress
    from webapp.battery.identified import write_identified_features
    from webapp.export import export_study
    from webapp.export.people import write_identifiers

    if not current_app.testing:
        os.nice(15)  # participants on this machine come first
    migrate_existing()
    with read() as connection:
        chosen = choose_study(connection, study)
    out = out or Path("exports") / chosen.name
    beside = out.resolve().with_name(f"{out.resolve().name}-identifiers.csv")
    for_joining = beside.with_stem(f"{beside.stem}-features")
    with output_folder(out) as folder, progress("Exporting"):
        counts = export_study(chosen.name, folder)
        if identifiers:
            with read() as connection:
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
    return ", ".join(f"{count:,} {name.removesuffix('s') if count == 1 else name}" for name, count in counts.items())


commands: list[click.Command] = [export]
