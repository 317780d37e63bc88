"""`power`."""

from pathlib import Path
from typing import Any

import click

import laybench
from analysis.export.archive import export_folder
from webapp.commands.options import EXISTING_PATH, Decorator, out_option, seed_option
from webapp.commands.reporting import report_on_export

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
@click.argument("folder", metavar="DIR", type=EXISTING_PATH)
@_number_option(
    "--difference",
    -0.4,
    0.4,
    "3 points as 0.03",
    "The true difference in accuracy, as a fraction.  [default: 0.03, or 0 with a margin]",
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
@_sizes_option("--per-block", 500, "Valid participants per block in each condition.  [default: 5,10,20,30]")
@_number_option("--pay", 0.01, 10**6, "an amount such as 2.50", "Mean pay per finisher.  [default: the pilot's]")
@_number_option("--fee", 0, 1, "20% as 0.2", "The recruiter's fee, as a fraction of pay.  [default: 0]")
@click.option("--runs", type=click.IntRange(100, 100_000), help="Studies simulated per design.  [default: 10000]")
@out_option("results/STUDY-power")
@seed_option
def power_command(folder: Path, out: Path | None, **options: Any) -> None:
    """Tabulate and plot power and cost against blocks and participants per block.

    DIR is the export folder of a pilot or an imported study. With neither --difference nor --margin, the plan is for
    the study's own margin, if it has one.

    \b
    Examples:
      laybench power exports/pilot --difference 0.03
      laybench power exports/pilot --margin 0.05 --pay 2.50
    """
    with export_folder(folder) as export:
        report_on_export(laybench.power, export, source=folder, out=out, suffix="-power", **options)


commands: list[click.Command] = [power_command]
