"""`model`: build and judge risk tools."""

from importlib import import_module

import click

# Modules of this package, each with a click command named `command`.
MEMBERS: list[str] = [
    "compare",
    "score",
    "shorten",
    "validate",
    "periods",
    # one to a line
]


@click.group("model")
def model_group() -> None:
    """Build, validate, shorten and apply risk models."""


for member in MEMBERS:
    model_group.add_command(import_module(f"{__name__}.{member}").command)

commands: list[click.Command] = [model_group]
