"""Bring the database up to date, safely when several commands start at once."""

import os
import sys
from pathlib import Path

from flask import current_app
from sqlalchemy import Connection, func, inspect, select, text

from analysis.errors import InputError
from webapp.database import db, exists, is_sqlite, read, write
from webapp.database.keys import create_missing_keys
from webapp.database.locks import writers_queue
from webapp.paths import PACKAGE

MIGRATIONS = PACKAGE / "migrations"
MIGRATION_LOCK = 0x4C41_5942  # names PostgreSQL's advisory lock
NO_STUDY = "No study has been launched here. Launch one, or check the current folder and DATABASE_URL."


def migrate_existing() -> None:
    """For a command that starts nothing. Run in the wrong folder, it must not make a database and carry on in that."""
    if not exists():
        raise InputError(NO_STUDY)
    migrate()


def migrate() -> None:
    """Migrations are numbered by file name, so an up-to-date database is known without loading Alembic."""
    revisions = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    if is_sqlite(db.engine):
        _prepare_file()
    with read() as connection:
        current = _revision(connection)
    if current == revisions[-1]:
        return
    if current and current not in revisions:
        raise InputError(f"The database was written by a newer Laybench (revision {current}). Upgrade Laybench.")
    was_empty = _upgrade()
    if was_empty and _is_lasting():
        print(f"Created a new database: {_place()}", file=sys.stderr)


def _is_lasting() -> bool:
    """False for the throwaway database of a simulation or a copy."""
    return current_app.config.get("DURABLE", True)


def _place() -> str:
    url = db.engine.url
    if is_sqlite(db.engine):
        return str(url.database)
    return f"{url.database} in PostgreSQL at {url.host or 'this machine'}"


def _prepare_file() -> None:
    if "DYNO" in os.environ and _is_lasting():
        raise InputError(
            "Heroku wipes a dyno's disk at each restart, and SQLite with it. Add PostgreSQL, which sets "
            "DATABASE_URL: heroku addons:create heroku-postgresql"
        )
    file = Path(db.engine.url.database or "")
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)  # SQLite would let everyone read it, and gives its log the same mode
    with read() as connection:
        if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":  # a new file, or a backup
            with writers_queue(db.engine):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _upgrade() -> bool:
    """Run the migrations that are due, and return whether the database was empty."""
    from alembic import command
    from flask_migrate import Migrate

    config = Migrate(current_app, db, directory=str(MIGRATIONS)).get_config()
    with write() as connection:
        if not is_sqlite(connection):
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")  # another server's migration may be long
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        was_empty = _revision(connection) is None
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        create_missing_keys(connection)
    return was_empty
