"""`replicate`."""

from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.model.options import jobs_option
from webapp.commands.options import EXISTING_PATH, encoding_option, out_option, seed_option
from webapp.commands.reporting import write_report

OUT = Path("results/replication")


@click.command("replicate")
@click.argument("path", type=EXISTING_PATH)
@click.option("--splits", type=click.IntRange(1, 5000), default=1000, show_default=True, help="Random 80/20 splits.")
@out_option(str(OUT))
@seed_option
@jobs_option
@encoding_option
def replicate_command(path: Path, out: Path | None, **options: Any) -> None:
    """Redo Dressel and Farid (2018), beside the published values.

    PATH is the authors' release as published: the zip file, or its folder.

    \b
    Example:
      laybench replicate ~/Downloads/release.zip --splits 100
    """
    write_report(laybench.replicate, path, out=out or OUT, **options)


commands: list[click.Command] = [replicate_command]
