"""The three ways to use the database: `read`, `snapshot` and `write`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from flask import g
from sqlalchemy import Connection, Executable, event, exc, inspect

from webapp.database import secure_delete
from webapp.database.engine import db, is_sqlite
from webapp.database.locks import DatabaseLocked, patience, writers_queue

# The database cannot do its work just now: it is down, locked or out of space.
UNAVAILABLE = (exc.OperationalError, exc.InternalError, exc.TimeoutError, sqlite3.OperationalError, DatabaseLocked)
# A writer gives up on a lock, and one that is suspended or vanishes gives up its own. A commit waits for the disk on
# any host. Each setting ends with its transaction, so a pooler may hand the connection on.
_BEGIN_WRITING = (
    "BEGIN; SET LOCAL lock_timeout = {wait_ms}; SET LOCAL idle_in_transaction_session_timeout = {idle_ms};"
    " SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)


def exists() -> bool:
    """Whether there is a database with Laybench's tables. Asking creates nothing."""
    if is_sqlite(db.engine) and not Path(db.engine.url.database or "").is_file():
        return False
    return inspect(db.engine).has_table("launches")


@contextmanager
def read() -> Iterator[Connection]:
    """A connection on which each statement sees the latest commit.

    A read inside a read shares its connection. Threads that each held one and waited for a second would drain the pool.
    """
    if "reading" in g:
        yield g.reading
        return
    with db.engine.connect() as connection:
        g.reading = connection
        try:
            yield connection
        finally:
            g.pop("reading")


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection on which every statement sees the same moment. It holds up no writer."""
    engine = db.engine
    with engine.connect() as connection:
        if is_sqlite(connection):
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
        yield connection
    # This reader may have kept the log from being cleared. If a writer is in the way, that one will clear it.
    if is_sqlite(engine) and secure_delete.marker(engine).exists():
        with suppress(*UNAVAILABLE, OSError), writers_queue(engine, seconds=1):
            secure_delete.clear(engine)


def stream(connection: Connection, query: Executable) -> Iterator[Any]:
    """The rows of a query on a `snapshot`, a batch at a time. Small batches are gone before a garbage collection."""
    options = {"yield_per": 200 if is_sqlite(connection) else 5000}
    return chain.from_iterable(connection.execute(query, execution_options=options).partitions())


@contextmanager
def write(*, may_erase: bool = True) -> Iterator[Connection]:
    """A transaction that is on disk when the block ends.

    SQLite has one writer at a time. On PostgreSQL, lock the rows that a decision rests on with `with_for_update`.
    Watching for erasures costs each statement a little, so work that never erases may opt out.
    """
    engine = db.engine
    if is_sqlite(engine):
        with writers_queue(engine):
            with engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                if may_erase:
                    event.listen(connection, "before_execute", secure_delete.note_erasure)
                yield connection
            if secure_delete.marker(engine).exists():
                with suppress(*UNAVAILABLE):  # the commit stands, and the next one tries again
                    secure_delete.clear(engine)
    else:
        with engine.begin() as connection:
            wait_ms = round(1000 * patience())
            idle_ms = wait_ms * 4 // 5  # shorter, so that those who wait for a stalled writer outlast it
            connection.exec_driver_sql(_BEGIN_WRITING.format(wait_ms=wait_ms, idle_ms=idle_ms))
            yield connection
