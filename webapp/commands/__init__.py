"""The commands. Each is `flask COMMAND` in a checkout and `laybench COMMAND` anywhere."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import click
from flask import Flask
from flask.cli import FlaskGroup, ScriptInfo, with_appcontext
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError

from analysis.errors import InputError, is_full_disk, options_spelt
from analysis.processes import exit_when_stopped
from webapp import create_bare_app
from webapp.commands.options import as_flag
from webapp.database import UNAVAILABLE

# Modules of this package, each with a list named `commands`, under their headings in `laybench --help`.
MODULES = {
    "Design a study": ["drafting", "designing", "power"],
    "Run it": ["running", "watching", "restarting", "language_model"],
    "Recruit and pay": ["paying"],
    "Get results": ["exporting", "imports", "results", "replicate"],
    "Build and test risk scores": ["model", "effect"],
    "Keep the data safe": ["backup"],
}
# The commands that neither serve a page nor print its address, by module. They start without loading the rest.
WITHOUT_PAGES = {
    "check": "drafting",
    "new": "drafting",
    "export": "exporting",
    "analyze": "results",
    "import": "imports",
    "replicate": "replicate",
    "model": "model",
    "effect": "effect",
}


class GroupedCommands(FlaskGroup):
    """Lists the commands by what the reader wants to do."""

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in WITHOUT_PAGES:
            return super().get_command(ctx, name)
        ctx.ensure_object(ScriptInfo).create_app = create_bare_app
        return next(command for command in _load(WITHOUT_PAGES[name]) if command.name == name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _commands().items():
            rows = [(f"{command.name:<12}", command.get_short_help_str(limit=200)) for command in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)


def register(app: Flask) -> None:
    for commands in _commands().values():
        for command in commands:
            app.cli.add_command(command)


def _commands() -> dict[str, list[click.Command]]:
    return {heading: [command for name in modules for command in _load(name)] for heading, modules in MODULES.items()}


@cache
def _load(module: str) -> list[click.Command]:
    return [_prepare(command) for command in import_module(f"{__name__}.{module}").commands]


def _prepare(command: click.Command) -> click.Command:
    """Give a command the application, plain errors, and a tidy end when it is stopped."""
    if isinstance(command, click.Group):
        for member in command.commands.values():
            _prepare(member)
    elif command.callback:
        callback = command.callback

        @with_appcontext
        def run(**options: Any) -> None:
            write_utf8()
            with exit_when_stopped(), _plain_errors(), options_spelt(as_flag):
                callback(**options)

        command.callback = run
    return command


def write_utf8() -> None:
    """On Windows, output to a file or a pipe would be in a code page that lacks many of the letters printed."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Show what the user can put right without a traceback."""
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from error
    except (IntegrityError, ProgrammingError):
        raise
    except (*UNAVAILABLE, DatabaseError) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        remedy = "Check DATABASE_URL, the database server and the disk, then try again."
        raise click.ClickException(f"The database cannot be used: {cause}. {remedy}") from error
    except MemoryError as error:
        remedy = "Close other programs, leave out rows or columns that are not used, or use a larger computer."
        raise click.ClickException(f"The computer ran out of memory. {remedy}") from error
    except OSError as error:
        if is_full_disk(error):
            raise click.ClickException("The disk is full. Free some space, then try again.") from error
        if not error.filename:
            raise
        raise click.ClickException(f"{error.filename} cannot be used: {error.strerror}.") from error
