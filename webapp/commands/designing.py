"""Commands for designing a study."""

from pathlib import Path

import click

from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE
from analysis.output import output_folder
from webapp.commands.exporting import describe
from webapp.commands.options import out_option, seed_option
from webapp.database import exists, read
from webapp.studies.store import find_study
from webapp.studyfile.frozen import FrozenStudy


@click.command()
@click.argument("study", default="recidivism")
@click.option("--participants", type=click.IntRange(1, 100_000), help="How many.  [default: until the study is full]")
@out_option("exports/STUDY-simulated")
@seed_option
def simulate(study: str, participants: int | None, out: Path | None, seed: int) -> None:
    """Send bots through a study, on a temporary database, and export their answers.

    STUDY is a study file, or the name of a launched or bundled study.

    Example: laybench simulate recidivism --participants 200
    """
    from analysis.progress import progress
    from webapp.simulation.run import simulate as run

    frozen = _launched(study) or _from_file(study)
    out = out or Path("exports") / f"{frozen.spec.name}-simulated"
    if (out / SETTINGS_FILE).is_file() and b'"simulated": true' not in (out / SETTINGS_FILE).read_bytes():
        raise InputError(f"{out} holds real people's answers, which bots must not replace. Choose another --out.")
    with output_folder(out) as folder, progress("Simulated participants", total=participants) as advance:
        counts = run(frozen, folder, participants=participants, seed=seed, on_arrival=advance)
    click.echo(f"Wrote a simulated export to {out}: {describe(counts)}")
    if participants and counts["participants"] < participants:
        click.echo(f"The study was full before all {participants:,} had taken part. Raise its target for more.")


def _launched(name: str) -> FrozenStudy | None:
    """Look without creating or migrating anything."""
    if Path(name).is_file() or not exists():
        return None
    with read() as connection:
        study = find_study(connection, name)
    return study.frozen if study else None


def _from_file(name: str) -> FrozenStudy:
    from webapp.studies.file import find_study_file, freeze_file

    return freeze_file(find_study_file(name))


commands: list[click.Command] = [simulate]
