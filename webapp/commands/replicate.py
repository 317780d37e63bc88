"""`replicate`."""

from pathlib import Path

import click

from analysis.output import results_folder
from webapp.commands.model.options import jobs_option
from webapp.commands.options import EXISTING_PATH, encoding_option, out_option, seed_option

OUT = Path("results/replication")


@click.command("replicate")
@click.argument("path", type=EXISTING_PATH)
@click.option("--splits", type=click.IntRange(1, 5000), default=1000, show_default=True, help="Random 80/20 splits.")
@out_option(str(OUT))
@seed_option
@jobs_option
@encoding_option
def replicate_command(path: Path, splits: int, out: Path | None, seed: int, jobs: int | None, encoding: str) -> None:
    """Redo Dressel and Farid (2018), beside the published values.

    PATH is the authors' release as published: the zip file, or its folder.

    \b
    Example:
      laybench replicate ~/Downloads/release.zip --splits 100
    """
    from analysis.progress import progress

    with results_folder(out := out or OUT, path) as folder:
        with progress("Starting"):
            from analysis.models.replicate.report import build_report
            from analysis.models.replicate.run import replicate
            from analysis.report import print_report

        replication = replicate(path, splits=splits, seed=seed, encoding=encoding, jobs=jobs)
        with progress("Writing the report"):
            report = build_report(replication)
            report.write(folder)
    print_report(report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")


commands: list[click.Command] = [replicate_command]
