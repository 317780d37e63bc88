"""`power`."""

from pathlib import Path
from typing import Any

import click

import laybench
from analysis.export.archive import export_folder
from webapp.commands.options import Decorator, out_option, seed_option
from webapp.commands.reporting import report_on_export, write_report

MAX_SIZES = 12


def _sizes_option(name: str, most: int, text: str) -> Decorator:
    def parse(context: click.Context, option: click.Parameter, given: str | None) -> list[int] | None:
        if given is None:
            return None
        sizes = [click.IntRange(1, most)(click.INT(size, option), option) for size in given.strip(", ").split(",")]
        if len(sizes) > MAX_SIZES:
            raise click.BadParameter(f"give up to {MAX_SIZES} numbers.")
        return sizes

    return click.option(name, metavar="N,N,...", callback=parse, help=text)


def _number_option(name: str, low: float, high: float, example: str, text: str) -> Decorator:
    def check(context: click.Context, option: click.Parameter, given: float | None) -> float | None:
        if given is not None and not low <= given <= high:
            raise click.BadParameter(f"{given:g} is not from {low:g} to {high:g}. Write {example}.")
        return given

    return click.option(name, type=float, callback=check, help=text)


@click.command("power")
@click.argument("source", metavar="DIR|STUDY", type=click.Path(path_type=Path))
@click.option("--hypothesis", metavar="NAME", help="The hypothesis to plan for.  [default: a study file's only one]")
@click.option(
    "--difference",
    type=float,
    help="The true difference, in the measure's unit.  [default: 0.03 in accuracy, or 0 with a margin]",
)
@_number_option("--margin", 0.001, 0.4, "5 points as 0.05", "Plan to show equivalence within this margin.")
@click.option(
    "--compare",
    nargs=2,
    multiple=True,
    metavar="CONDITION OTHER",
    help="A condition, and a score or another condition. May be repeated.  [default: the first of each]",
)
@_sizes_option("--blocks", 1000, "Numbers of blocks to try.  [default: 5,10,20,30,40,60]")
@_sizes_option("--per-block", 100_000, "Valid participants per block in each condition.  [default: 5,10,20,30]")
@_number_option("--pay", 0.01, 10**6, "an amount such as 2.50", "Mean pay per finisher.  [default: the pilot's]")
@_number_option("--fee", 0, 1, "20% as 0.2", "The recruiter's fee, as a fraction of pay.  [default: 0]")
@click.option("--runs", type=click.IntRange(100, 100_000), help="Studies simulated per design.  [default: 10000]")
@out_option("results/STUDY-power")
@seed_option
def power_command(source: Path, out: Path | None, **options: Any) -> None:
    """Tabulate and plot power and cost against the size of a study.

    DIR is the export folder of a pilot or an imported study. With no pilot, give STUDY, a study file or a study's
    name, and bots stand in for one. The plan is for a declared hypothesis, or else for accuracy. There, with neither
    --difference nor --margin, it is for the study's own margin, if it has one.

    \b
    Examples:
      laybench power pilot.toml --hypothesis race_gap --difference 0.05
      laybench power exports/pilot --difference 0.03
      laybench power exports/pilot --margin 0.05 --pay 2.50
    """
    from webapp.api import launched_or_in_file
    from webapp.power import names_a_study

    if names_a_study(source):
        study = launched_or_in_file(str(source))
        out = out or Path("results") / f"{study.spec.name}-simulated-power"
        write_report(laybench.power, study, out=out, **options)
        return
    with export_folder(source) as export:
        report_on_export(laybench.power, export, source=source, out=out, suffix="-power", **options)


commands: list[click.Command] = [power_command]
