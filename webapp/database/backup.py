"""A backup is one SQLite file, whichever database it came from, and can be restored into either kind."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, func, insert, select

from analysis.errors import InputError
from webapp import create_app
from webapp.dashboard.tables import passes
from webapp.database import db, is_sqlite, read, snapshot, write
from webapp.database.migrate import migrate
from webapp.database.tables import metadata, studies


def back_up(path: Path) -> None:
    """Write one moment of the database, whole or not at all, and hold up no writer."""
    if path.exists():
        raise InputError(f"{path} is there already, and was left alone. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, "draft.sqlite")
        if is_sqlite(db.engine):
            with read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        else:
            with snapshot() as source, _opened(draft), write() as target:
                _copy(source, target)
        with closing(sqlite3.connect(draft)) as check:
            check.execute("PRAGMA journal_mode = DELETE")  # so that it stays one file
            # Restoring would revive a login link that has since been spent, or a session that has ended.
            check.executescript(f"PRAGMA secure_delete = ON; DELETE FROM {passes.name}")
            if check.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise InputError("The copy is damaged, so it was not kept. Check the disk, and try again.")
        draft.chmod(0o600)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(path)
    folder_descriptor = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder_descriptor)  # or a power cut could lose the new name
    finally:
        os.close(folder_descriptor)


def restore(path: Path, then: Callable[[Connection], None]) -> None:
    """Fill a database that has no study, and do `then` in the same transaction. The backup stays as it is."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            backup.execute("SELECT version_num FROM alembic_version, launches").fetchone()
            with TemporaryDirectory() as folder:
                copy = Path(folder, "copy.sqlite")
                with closing(sqlite3.connect(copy)) as duplicate:
                    backup.backup(duplicate)
                with write() as target:
                    if target.scalar(select(func.count()).select_from(studies)):
                        raise InputError("This database has a study already. Point DATABASE_URL at an empty one.")
                    with _opened(copy), read() as source:
                        _copy(source, target)
                    then(target)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is not a whole Laybench backup: {error}. Nothing was restored.") from error


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """Make a SQLite file the current database, up to date."""
    with create_app({"SQLALCHEMY_DATABASE_URI": f"sqlite:///{path}", "DURABLE": False}).app_context():
        try:
            migrate()
            yield
        finally:
            db.engine.dispose()


def _copy(source: Connection, target: Connection) -> None:
    for table in metadata.sorted_tables:
        target.execute(delete(table))  # a new database has keys of its own
        few = 10 if table.name in ("images", "launches") else 5000
        for rows in source.execute(select(table), execution_options={"yield_per": few}).mappings().partitions():
            target.execute(insert(table), list(map(dict, rows)))
        if not is_sqlite(target) and (counter := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
