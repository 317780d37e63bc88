"""Options that several commands share."""

from collections.abc import Callable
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
