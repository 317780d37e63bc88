"""The commands. Each is `flask COMMAND` in a checkout and `laybench COMMAND` anywhere."""

from functools import wraps
from importlib import import_module
from typing import Any

import click
from flask import Flask
from flask.cli import FlaskGroup

from analysis.errors import InputError

# Modules of this package, each with a list named `commands`.
MODULES = ["results", "imports"]


def register(app: Flask) -> None:
    for name in MODULES:
        for command in import_module(f"{__name__}.{name}").commands:
            app.cli.add_command(_without_traceback(command))


def _without_traceback(command: click.Command) -> click.Command:
    if not hasattr(command.invoke, "__wrapped__"):
        invoke = command.invoke

        @wraps(invoke)
        def guarded(context: click.Context) -> Any:
            try:
                return invoke(context)
            except InputError as error:
                raise click.ClickException(str(error)) from error

        command.invoke = guarded  # type: ignore[method-assign]
    return command


def main() -> None:
    from webapp import create_app

    about = "Test whether a risk score predicts any better, or more fairly, than ordinary people."
    FlaskGroup(create_app=create_app, add_default_commands=False, add_version_option=False, help=about).main()
