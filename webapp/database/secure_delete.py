"""Clear SQLite's write-ahead log of what was erased. `PRAGMA secure_delete` misses the old pages kept there."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Delete, Engine, Update

from webapp.database.tables import workers


def marker(engine: Engine) -> Path:
    """A file that exists while the log may hold erased data, so that any process can finish the job."""
    return _marker_of(engine.url.database)


@lru_cache(maxsize=8)
def _marker_of(database: str | None) -> Path:
    """Every commit looks for the marker, and making its path takes longer than looking."""
    return Path(f"{database}.erased")


def note_erasure(connection: Connection, statement: Any, *_: object) -> None:
    """Hears every statement before it runs."""
    if not isinstance(statement, Delete | Update):
        return
    table: Any = statement.table
    if table is workers or (statement.is_delete and table.info.get("responses")):
        marker(connection.engine).touch()


def clear(engine: Engine) -> None:
    """The caller is first in the writers' queue. This waits for no reader, since all writers would wait with it."""
    with engine.connect() as connection:
        patience = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            is_in_use = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {patience}")
    if not is_in_use:
        marker(engine).unlink(missing_ok=True)
