"""Options that several commands share."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=2018, show_default=True, help="Seed of the random draws."
)


def out_option(default: str) -> Decorator:
    """`--out`, which arrives as None when it is not given. `default` describes what the command then does."""
    return click.option("--out", type=click.Path(path_type=Path), help=f"Folder to write.  [default: {default}]")


encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of a CSV or TSV file, such as cp1252 or utf-16."
)


def quoted(argument: object) -> str:
    """An argument as it is typed in this system's terminal. Windows' own takes no single quotes."""
    if sys.platform == "win32":
        return subprocess.list2cmdline([str(argument)])
    return shlex.quote(str(argument))


def as_flag(name: str, value: object) -> str:
    """Spell an option of `analysis.errors.option` for the command line."""
    flag = "--" + name.replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, Mapping):
        values = [f"{key}={each}" for key, each in value.items()]
    elif isinstance(value, list):
        values = [str(each) for each in value]
    else:
        values = [str(value)]
    return " ".join(f"{flag} {quoted(each)}" for each in values)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value. The rest are left to the defaults of the function behind the command."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


missing_option = click.option(
    "--missing",
    metavar="VALUE",
    multiple=True,
    help="A code for a missing value, such as -99, or COL=9 for one column. COL=none says that a column has no codes.",
)
