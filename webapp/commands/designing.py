"""Commands for designing a study."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.exporting import describe
from webapp.commands.options import out_option, seed_option


@click.command()
@click.argument("study", default="recidivism")
@click.option("--participants", type=click.IntRange(1, 100_000), help="How many.  [default: until the study is full]")
@click.option("--hypothesis", metavar="NAME", help="The hypothesis to plant an effect for.  [default: the only one]")
@click.option("--difference", type=float, help="The true difference to plant, in the unit of its measure.")
@out_option("exports/STUDY-simulated")
@seed_option
def simulate(study: str, participants: int | None, out: Path | None, **options: Any) -> None:
    """Send bots through a study, on a temporary database, and export their answers.

    STUDY is a study file, or the name of a launched or bundled study.

    Example: laybench simulate recidivism --participants 200
    """
    from webapp.api import launched_or_in_file

    frozen = launched_or_in_file(study)
    out = out or Path("exports") / f"{frozen.spec.name}-simulated"
    result = laybench.simulate(frozen, participants=participants, out=out, **options)
    counts = result.details
    for sentence in result.summary[1:]:
        click.echo(sentence)
    click.echo(f"Wrote a simulated export to {out}: {describe(counts)}")
    if participants and counts["participants"] < participants:
        click.echo(f"The study was full before all {participants:,} had taken part. Raise its target for more.")


@click.command()
@click.argument("study")
@out_option("results/STUDY-protocol")
def protocol(study: str, out: Path | None) -> None:
    """Write one printable document for an ethics board and a preregistration.

    It has the design, hypotheses, sample size, pay and exclusions, what is stored and how it is erased, every screen
    of every condition, and the study's hash. STUDY is a study file, or the name of a launched or bundled study.

    Example: laybench protocol pilot.toml
    """
    from webapp.api import launched_or_in_file

    frozen = launched_or_in_file(study)
    out = out or Path("results") / f"{frozen.spec.name}-protocol"
    result = laybench.protocol(frozen, out=out)
    click.echo("\n".join(result.summary))
    click.echo(f"Wrote {out / 'protocol.html'}. Print it from a browser for a PDF.")


commands: list[click.Command] = [simulate, protocol]
