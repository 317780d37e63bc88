"""The commands. Each is `flask COMMAND` in a checkout and `laybench COMMAND` anywhere."""

from functools import cache
from importlib import import_module
from typing import Any

import click
from flask import Flask
from flask.cli import FlaskGroup, with_appcontext
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError

from analysis.errors import InputError, options_spelt
from webapp.commands.options import as_flag
from webapp.database import UNAVAILABLE

# Modules of this package, each with a list named `commands`.
MODULES = [
    "drafting",
    "designing",
    "power",
    "running",
    "watching",
    "paying",
    "keeping",
    "exporting",
    "results",
    "imports",
    "replicate",
    "model",
    "effect",
]


def register(app: Flask) -> None:
    for command in _commands():
        app.cli.add_command(command)


@cache
def _commands() -> list[click.Command]:
    return [_prepare(command) for name in MODULES for command in import_module(f"{__name__}.{name}").commands]


def _prepare(command: click.Command) -> click.Command:
    """Give a command the application, and show an `InputError` without a traceback."""
    if isinstance(command, click.Group):
        for member in command.commands.values():
            _prepare(member)
    elif callback := command.callback:

        @with_appcontext
        def run(**options: Any) -> None:
            try:
                with options_spelt(as_flag):
                    callback(**options)
            except InputError as error:
                raise click.ClickException(str(error)) from error
            except (*UNAVAILABLE, DatabaseError) as error:
                if isinstance(error, IntegrityError | ProgrammingError):
                    raise
                cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
                remedy = "Check DATABASE_URL, the database server and the disk, then try again."
                raise click.ClickException(f"The database cannot be used: {cause}. {remedy}") from error
            except OSError as error:
                if not error.filename:
                    raise
                raise click.ClickException(f"{error.filename} cannot be used: {error.strerror}.") from error

        command.callback = run
    return command


def main() -> None:
    from webapp import create_app

    about = "Test whether a risk score predicts any better, or more fairly, than ordinary people."
    FlaskGroup(create_app=create_app, add_default_commands=False, add_version_option=False, help=about).main()
