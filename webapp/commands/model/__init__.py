"""`model`: build and judge risk tools."""

import click

from webapp.commands.model import compare, periods, score, shorten, validate


@click.group("model")
def model_group() -> None:
    """Build, validate, shorten and apply risk models."""


for member in (compare, score, shorten, validate, periods):
    model_group.add_command(member.command)

commands: list[click.Command] = [model_group]
