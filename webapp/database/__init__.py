"""The database: choosing it, and the three ways to use it (`read`, `snapshot` and `write`)."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import Connection, Engine, Executable, event, inspect

from webapp.database.tables import metadata

db = SQLAlchemy(metadata=metadata)


def register(app: Flask) -> None:
    default = f"sqlite:///{Path(app.instance_path) / 'laybench.sqlite'}"
    app.config.setdefault("SQLALCHEMY_DATABASE_URI", os.environ.get("DATABASE_URL") or default)
    app.config.setdefault("SQLALCHEMY_ENGINE_OPTIONS", {"hide_parameters": True})
    db.init_app(app)
    synchronous = "FULL" if app.config.get("DURABLE", True) else "OFF"

    def configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(
            f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = {synchronous}"
        )

    with app.app_context():
        if is_sqlite(db.engine):
            event.listen(db.engine, "connect", configure_sqlite)


def is_sqlite(database: Engine | Connection) -> bool:
    return database.dialect.name == "sqlite"


def exists() -> bool:
    """Whether there is a database with Laybench's tables. Asking creates nothing."""
    if is_sqlite(db.engine) and not Path(db.engine.url.database or "").is_file():
        return False
    return inspect(db.engine).has_table("launches")


def read() -> Connection:
    """A connection on which each statement sees the latest commit."""
    return db.engine.connect()


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection on which every statement sees the same moment. It holds up no writer."""
    with read() as connection:
        if is_sqlite(connection):
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
        yield connection


def stream(connection: Connection, query: Executable) -> Iterator[Any]:
    """The rows of a query, fetched a few thousand at a time."""
    return chain.from_iterable(connection.execute(query, execution_options={"yield_per": 5000}).partitions())


@contextmanager
def write() -> Iterator[Connection]:
    """A transaction that is on disk when the block ends.

    SQLite has one writer at a time. On PostgreSQL, lock the rows that a decision rests on with `with_for_update`.
    """
    engine = db.engine
    if is_sqlite(engine):
        with writers_queue(engine), engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
    else:
        with engine.begin() as connection:
            yield connection


@contextmanager
def writers_queue(engine: Engine) -> Iterator[None]:
    """Queue SQLite's writers on a file lock. Its own busy handler sleeps and retries, which starves some of them."""
    descriptor = os.open(f"{engine.url.database}.lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
