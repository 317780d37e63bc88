"""Commands that start a study."""

import click

from webapp.dashboard.login import way_in
from webapp.database import read
from webapp.database.migrate import migrate
from webapp.hosting import DEFAULT_PORT, base_url, public_url
from webapp.participants.entry import entry_links
from webapp.participants.old_links import old_links
from webapp.recruiters import RECRUITERS
from webapp.server import listen, local_url, run_server
from webapp.studies.store import Study, choose_study, find_study, study_names


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option(
    "--workers", type=click.IntRange(1, 64), default=2, envvar="WEB_CONCURRENCY", show_default=True, show_envvar=True
)
def serve(port: int, host: str, workers: int) -> None:
    """Serve the launched studies. An empty database gets the bundled study, recidivism."""
    from webapp.launch import launch
    from webapp.studies.file import DEFAULT_STUDY, bundled_studies, freeze_file

    listener = listen(host, port)
    migrate()
    with read() as connection:
        studies = [choose_study(connection, name) for name in study_names(connection)]
    address = public_url() or local_url(listener)
    dashboard = way_in(address)
    for study in studies or [launch(freeze_file(bundled_studies()[DEFAULT_STUDY]))]:
        _show_links(study, address)
    click.echo(dashboard)
    click.echo("Press Ctrl+C to stop.")
    run_server(listener, workers)


@click.command("launch")
@click.argument("file")
def launch_command(file: str) -> None:
    """Check a study file, freeze it and open it to participants.

    On a study that people have joined, it can add conditions and raise targets, the budget or base pay.

    Example: laybench launch stimuli/recidivism.toml
    """
    from webapp.launch import check_earlier_studies, launch
    from webapp.studies.file import find_study_file, freeze_file

    address = base_url()
    frozen = freeze_file(find_study_file(file))
    migrate()
    with read() as connection:
        check_earlier_studies(connection, frozen)
        before = find_study(connection, frozen.spec.name)
    study = launch(frozen)
    done = "Nothing changed in" if before and before.launch_id == study.launch_id else "Launched"
    seats = sum(cell.target for cell in frozen.cells())
    click.echo(f"{done} {study.name}: {seats:,} seats in {_conditions(study, before or study)}.")
    _show_links(study, address)


def _conditions(study: Study, before: Study) -> str:
    known = {cell.condition for cell in before.frozen.cells()}
    names = dict.fromkeys(cell.condition for cell in study.frozen.cells())
    return ", ".join(name if name in known else f"{name} (new)" for name in names)


def _show_links(study: Study, address: str) -> None:
    links = entry_links(study, address)
    click.echo(f"Try {study.name} yourself, which counts for nothing: {links.pop('try')}")
    click.echo("Real links. Whoever consents by one takes a seat, and fixes the study's texts:")
    for name, link in links.items():
        click.echo(f"  {RECRUITERS[name].label(study)}: {link}")
    if old_links(study):
        click.echo(
            f"The links from release 0.1 also work for {', '.join(old_links(study))}, and are open to invented ids "
            f"or practice runs. Once they are no longer published, run: laybench retire-links {study.name}"
        )


commands: list[click.Command] = [serve, launch_command]
