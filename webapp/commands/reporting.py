"""The end of every command that writes a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from analysis.output import note_source, results_path
from webapp.commands.options import given


def write_report(function: Callable[..., Any], *arguments: Any, out: Path, **options: Any) -> None:
    """Call a function of `laybench` with the options that were given, write its folder, and print its short form."""
    from analysis.report import print_report

    result = function(*arguments, out=out, **given(options))
    print_report(result.report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")


def report_on_export(
    function: Callable[..., Any], export: Path, *, source: Path, out: Path | None, suffix: str = "", **options: Any
) -> None:
    """`write_report` for an export folder. `source` is where the user keeps that export, and names the results."""
    from analysis.export.reader import read_settings

    out = out or results_path(read_settings(export), suffix, source=source)
    write_report(function, export, out=out, **options)
    note_source(out, source)
