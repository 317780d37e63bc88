"""The end of every command that writes a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webapp.commands.options import given


def write_report(function: Callable[..., Any], *arguments: Any, out: Path, **options: Any) -> None:
    """Call a function of `laybench` with the options that were given, write its folder, and print its short form."""
    from analysis.report import print_report

    result = function(*arguments, out=out, **given(options))
    print_report(result.report)
    click.echo(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")
