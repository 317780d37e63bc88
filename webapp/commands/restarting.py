"""Commands that put a study's pilot, or its old links, behind it."""

import click

from webapp.commands.asking import agreed
from webapp.database import read
from webapp.database.migrate import migrate_existing
from webapp.participants.old_links import old_links, retire_links
from webapp.participants.pilot import count_pilot, end_pilot
from webapp.studies.store import choose_study

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command("end-pilot")
@click.argument("study")
@yes_option
def end_pilot_command(study: str, yes: bool) -> None:
    """Set aside everyone so far as a pilot, so that the cells are empty and the texts may change.

    They are still paid, cannot take part again, and are exported with the exclusion "pilot".

    Example: laybench end-pilot recidivism
    """
    migrate_existing()
    with read() as connection:
        chosen = choose_study(connection, study)
        people = count_pilot(connection, chosen)
    if not people:
        click.echo(f"{study} has nobody to set aside. Its cells are empty, and its texts may change.")
        return
    click.echo(f"People so far in {study}: {people:,}. They stay paid, and their answers get an export of their own.")
    if not agreed("End the pilot? This cannot be undone.", yes):
        return
    click.echo(f"People set aside as a pilot: {end_pilot(chosen):,}. The cells are empty, and the texts may change.")
    if chosen.state == "open":
        click.echo(f"The next person to consent fixes the texts again. While you edit, run: laybench pause {study}")


@click.command("retire-links")
@click.argument("study")
@click.argument("recruiters", nargs=-1)
@yes_option
def retire_links_command(study: str, recruiters: tuple[str, ...], yes: bool) -> None:
    """Stop the links that release 0.1 printed for a study: all of them, or those of some recruiters.

    Example: laybench retire-links recidivism mturk link
    """
    migrate_existing()
    with read() as connection:
        chosen = choose_study(connection, study)
    names = recruiters or old_links(chosen)
    if not names:
        click.echo(f"{study} has no old links.")
    elif agreed(f"Stop the old links for {', '.join(names)}, wherever they are published?", yes):
        retire_links(chosen, names)
        click.echo(f"Stopped the old links for {', '.join(names)}. `laybench status {study}` lists the new ones.")


commands: list[click.Command] = [end_pilot_command, retire_links_command]
