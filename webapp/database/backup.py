"""A backup is one SQLite file, whichever database it came from, and can be restored into either kind."""

import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, LargeBinary, delete, func, insert, select

from analysis.errors import InputError
from analysis.scratch import scratch_folder
from webapp.database import db, is_sqlite, read, snapshot, write
from webapp.database.copies import using_file
from webapp.database.tables import metadata, studies


def back_up(path: Path) -> None:
    """Write one moment of the database, whole or not at all, and hold up no writer."""
    if path.exists():
        raise InputError(f"{path} is there already, and was left alone. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent) as folder:
        draft = folder / "draft.sqlite"
        if is_sqlite(db.engine):
            with read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        else:
            with snapshot() as source, using_file(draft), write() as target:
                _copy(source, target)
        with closing(sqlite3.connect(draft)) as check:
            check.execute("PRAGMA journal_mode = DELETE")  # so that it stays one file
            _empty_transient_tables(check)
            if check.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise InputError("The copy is damaged, so it was not kept. Check the disk, and try again.")
        draft.chmod(0o600)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.rename(path)
    _sync_folder(path.parent)


def _empty_transient_tables(backup: sqlite3.Connection) -> None:
    deletions = [f"DELETE FROM {table.name};" for table in metadata.sorted_tables if table.info.get("transient")]
    backup.executescript(" ".join(["PRAGMA secure_delete = ON;", *deletions]))
    if backup.execute("PRAGMA freelist_count").fetchone()[0]:
        backup.execute("VACUUM")


def _sync_folder(folder: Path) -> None:
    """Without this, a power cut could lose a file's new name. Windows cannot open a folder to do it."""
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def restore(path: Path, then: Callable[[Connection], None]) -> None:
    """Fill a database that has no study, and do `then` in the same transaction. The backup stays as it is."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            backup.execute("SELECT version_num FROM alembic_version, launches").fetchone()
            with scratch_folder() as folder:
                copy = folder / "copy.sqlite"
                with closing(sqlite3.connect(copy)) as duplicate:
                    backup.backup(duplicate)
                with write() as target:
                    if _has_a_study(target):
                        raise InputError("This database has a study already. Point DATABASE_URL at an empty one.")
                    with using_file(copy), read() as source:
                        _copy(source, target)
                    then(target)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is not a whole Laybench backup: {error}. Nothing was restored.") from error


def _has_a_study(connection: Connection) -> bool:
    """Launched, or still a draft."""
    tables = (studies, metadata.tables["drafts"])
    return any(connection.scalar(select(func.count()).select_from(table)) for table in tables)


def _copy(source: Connection, target: Connection) -> None:
    for table in metadata.sorted_tables:
        target.execute(delete(table))  # a new database has keys of its own
        if table.info.get("transient"):
            continue
        has_large_rows = table.name == "launches" or any(isinstance(column.type, LargeBinary) for column in table.c)
        batch = 10 if has_large_rows else 5000
        for rows in source.execute(select(table), execution_options={"yield_per": batch}).mappings().partitions():
            target.execute(insert(table), list(map(dict, rows)))
        counter = table.autoincrement_column
        if counter is not None and not is_sqlite(target):
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
