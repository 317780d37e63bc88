"""Choose the database, and set up connections to it."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

import click
from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import URL, Connection, Engine, event, make_url
from sqlalchemy.exc import ArgumentError, DisconnectionError
from sqlalchemy.pool import ConnectionPoolEntry

from analysis.errors import InputError
from webapp.database.location import find_database, is_foreign
from webapp.database.tables import metadata

db = SQLAlchemy(metadata=metadata)

# Two workers stay under the 20 connections of the smallest hosted plans.
POSTGRESQL = {
    "pool_size": 8,
    "max_overflow": 0,
    "connect_args": {"connect_timeout": 5},
    # `write` and `snapshot` begin transactions. One around a read would cost two more round trips, and its rollback
    # would make the driver forget its prepared statements.
    "isolation_level": "AUTOCOMMIT",
}
TRUSTED_SECONDS = 1  # for so long after its last use, a connection is taken to be alive
SQLITE = {"pool_size": 8, "max_overflow": 4}


def register(app: Flask) -> None:
    given = app.config.get("SQLALCHEMY_DATABASE_URI") or os.environ.get("DATABASE_URL")
    url = _read_url(given) if given else URL.create("sqlite", database=str(find_database(Path.cwd())))
    options: dict[str, Any] = dict(SQLITE if url.drivername == "sqlite" else POSTGRESQL)
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        "hide_parameters": True,
        "pool_timeout": 10,
        "pool_use_lifo": True,
        **options,
    }
    db.init_app(app)
    synchronous = "FULL" if app.config.get("DURABLE", True) else "OFF"

    def configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(
            f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = {synchronous};"
            "PRAGMA fullfsync = ON;"  # on macOS a plain fsync leaves the data in the drive's cache
            "PRAGMA cache_size = -500;"  # kB for each connection; the system caches the file once for all of them
            "PRAGMA journal_size_limit = 16000000"  # the log grows while an export reads, and should shrink again
        )

    with app.app_context():
        if is_sqlite(db.engine):
            event.listen(db.engine, "connect", configure_sqlite)
        else:
            event.listen(db.engine, "connect", _configure_postgresql)
            event.listen(db.engine, "checkin", _note_use)
            event.listen(db.engine, "checkout", _replace_if_dead)
        if not given:
            event.listen(db.engine, "do_connect", _refuse_foreign)


def _configure_postgresql(connection: Any, _record: object) -> None:
    """A pooler such as PgBouncer moves between the server's processes, and loses prepared statements on the way."""
    (server_process,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    is_pooled = server_process != connection.info.backend_pid  # a pooler greets its clients with an id of its own
    if is_pooled:
        connection.prepare_threshold = None


def _note_use(_connection: object, record: ConnectionPoolEntry) -> None:
    record.info["used at"] = time.monotonic()


def _replace_if_dead(connection: Any, record: ConnectionPoolEntry, _proxy: object) -> None:
    """SQLAlchemy's `pool_pre_ping` would ask before every use, which doubles a busy server's round trips."""
    now = time.monotonic()
    if now - record.info.get("used at", now) > TRUSTED_SECONDS:
        try:
            connection.execute("")
        except connection.Error as error:
            raise DisconnectionError from error


def _refuse_foreign(_dialect: object, _record: object, arguments: list[str], _options: object) -> None:
    file = Path(arguments[0])
    if is_foreign(file):
        raise InputError(
            f"{file} belongs to another user. Run the command as that user, or name it: DATABASE_URL=sqlite:///{file}"
        )


def is_sqlite(database: Engine | Connection) -> bool:
    return database.dialect.name == "sqlite"


def _read_url(text: str) -> URL:
    """Hosts spell PostgreSQL's scheme in several ways. A relative SQLite path starts at the current folder."""
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return url.set(drivername="sqlite", database=str(Path(url.database).resolve()))
    raise click.ClickException("DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH.")
