"""`backup` and `restore`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from analysis.errors import InputError
from webapp.commands.options import EXISTING_FILE
from webapp.database import read
from webapp.database.backup import back_up, restore
from webapp.database.copies import readable_database
from webapp.database.migrate import migrate
from webapp.hosting import is_dyno, vanishing_disk
from webapp.pay.restoring import hold_after_restore
from webapp.studies.store import study_names


@click.command()
@click.option(
    "--out", type=click.Path(path_type=Path), help="A new file, or a folder to put one in.  [default: backups]"
)
def backup(out: Path | None) -> None:
    """Copy the whole database to one file, also while studies run.

    Example: laybench backup --out /mnt/safe
    """
    from analysis.progress import progress

    if is_dyno():
        raise InputError(vanishing_disk("backup"))
    out = out or Path("backups")
    if out.is_dir() or not out.suffix:
        out /= f"laybench-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.sqlite"
    with readable_database(out.parent), progress("Backing up"):
        back_up(out)
    click.echo(f"Wrote {out}. It holds worker ids and keys, so keep it private.")


@click.command("restore")
@click.argument("file", type=EXISTING_FILE)
@click.option("--nothing-lost", is_flag=True, help="Nothing has used the old database since the backup, as in a move.")
def restore_command(file: Path, nothing_lost: bool) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup.

    Example: DATABASE_URL=postgresql://localhost/laybench laybench restore backups/laybench.sqlite
    """
    from analysis.progress import progress

    migrate()
    with progress("Restoring"):
        restore(file, (lambda connection: None) if nothing_lost else hold_after_restore)
    with read() as connection:
        click.echo(f"Restored {', '.join(study_names(connection)) or 'a database with no study'}.")
    if not nothing_lost:
        click.echo("Repeat any erasure made since the backup. `laybench pay` holds whatever may have been paid since.")
        click.echo("Anyone who was unfinished may still finish and be paid, and is then excluded as replayed.")


commands: list[click.Command] = [backup, restore_command]
