"""Commands for watching a study, and for stopping it."""

import json
from dataclasses import asdict

import click

from webapp.dashboard.login import one_time_link
from webapp.dashboard.overview import overview
from webapp.dashboard.terminal import as_text
from webapp.database import exists, read, snapshot
from webapp.database.migrate import NO_STUDY, migrate_existing
from webapp.hosting import base_url
from webapp.pay.steering import set_state
from webapp.studies.store import choose_study, study_names

NO_NEWCOMERS = "No newcomer gets in, and people in progress may finish."

port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="The server's port, for links when PUBLIC_URL is not set.  [default: the running server's, or 8000]",
)


@click.command()
@click.argument("study", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the same figures as JSON, for scripts.")
@port_option
def status(study: str | None, as_json: bool, port: int | None) -> None:
    """Show the cells, the funnel, time, money and links of one study, or of all.

    Example: laybench status recidivism --json
    """
    views = []
    if study or exists():
        migrate_existing()
        address = base_url(port)
        with snapshot() as connection:
            names = [study] if study else study_names(connection)
            views = [overview(connection, choose_study(connection, name), address) for name in names]
    if as_json:
        click.echo(json.dumps({"studies": [asdict(view) for view in views]}, indent=2))
    else:
        click.echo("\n\n\n".join(map(as_text, views)) or NO_STUDY)


@click.command()
@port_option
def login(port: int | None) -> None:
    """Print a link that signs one browser in to the dashboard."""
    migrate_existing()
    click.echo(one_time_link(base_url(port)))


@click.command()
@click.argument("study")
def pause(study: str) -> None:
    """Ask newcomers to come back later, and pause the study on Prolific."""
    _set(study, "paused", f"Paused {study}. {NO_NEWCOMERS} To go on: laybench resume {study}")


@click.command()
@click.argument("study")
def resume(study: str) -> None:
    """Open a paused or closed study again, here and on Prolific."""
    _set(study, "open", f"{study} is open.")


@click.command()
@click.argument("study")
def close(study: str) -> None:
    """Tell newcomers that a study is over, and pause it on Prolific. Its data and any money owed stay.

    Example: laybench close recidivism
    """
    _set(study, "closed", f"Closed {study}. {NO_NEWCOMERS}")
    click.echo("To end it for good at a recruiter, stop it on the recruiter's own pages.")


def _set(name: str, state: str, done: str) -> None:
    migrate_existing()
    with read() as connection:
        chosen = choose_study(connection, name)
    click.echo("\n".join([done, *set_state(chosen, state)]))


commands: list[click.Command] = [status, login, pause, resume, close]
