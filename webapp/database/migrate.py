"""Bring the database up to date, safely when several commands start at once."""

import os
from pathlib import Path

from flask import current_app
from sqlalchemy import Connection, func, inspect, select, text

from analysis.errors import InputError
from webapp.database import db, exists, is_sqlite, read, write, writers_queue
from webapp.database.keys import create_missing_keys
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
        if "DYNO" in os.environ and current_app.config.get("DURABLE", True):
            raise InputError(
                "Heroku wipes a dyno's disk at each restart, and SQLite with it. Add PostgreSQL, which sets "
                "DATABASE_URL: heroku addons:create heroku-postgresql"
            )
        file = Path(db.engine.url.database or "")
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)  # SQLite would let everyone read it, and gives its log the same mode
        with writers_queue(db.engine), read() as connection:  # the mode is stored, but a backup comes without it
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with read() as connection:
        current = _revision(connection)
    if current == revisions[-1]:
        return
    if current and current not in revisions:
        raise InputError(f"The database was written by a newer Laybench (revision {current}). Upgrade Laybench.")
    _upgrade()


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _upgrade() -> None:
    from alembic import command
    from flask_migrate import Migrate

    config = Migrate(current_app, db, directory=str(MIGRATIONS)).get_config()
    with write() as connection:
        if not is_sqlite(connection):
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        create_missing_keys(connection)
