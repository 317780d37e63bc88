"""Choose the database, and set up connections to it."""

import os
import sqlite3
from pathlib import Path
from typing import Any

import click
from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import URL, Connection, Engine, event, make_url
from sqlalchemy.exc import ArgumentError

from analysis.errors import InputError
from webapp.database.location import find_database, is_foreign
from webapp.database.tables import metadata

db = SQLAlchemy(metadata=metadata)

# Two workers stay under the 20 connections of the smallest hosted plans.
POSTGRESQL = {"pool_size": 6, "max_overflow": 2, "pool_pre_ping": True, "connect_args": {"connect_timeout": 5}}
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
        if not given:
            event.listen(db.engine, "do_connect", _refuse_foreign)


def _configure_postgresql(connection: Any, _record: object) -> None:
    """A pooler such as PgBouncer moves between the server's processes, and loses prepared statements on the way."""
    (server_process,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    is_pooled = server_process != connection.info.backend_pid  # a pooler greets its clients with an id of its own
    if is_pooled:
        connection.prepare_threshold = None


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
