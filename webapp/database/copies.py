"""Work on a SQLite file other than the application's own database."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flask import Flask, current_app
from sqlalchemy import URL

from analysis.errors import InputError
from analysis.scratch import scratch_folder
from webapp.database import UNAVAILABLE, db, engine, is_sqlite
from webapp.database.migrate import migrate, migrate_existing


@contextmanager
def using_file(path: Path) -> Iterator[None]:
    """Make a SQLite file the current database, up to date."""
    url = URL.create("sqlite", database=str(path)).render_as_string()
    app = Flask(__name__)
    app.config.update(
        current_app.config,
        SQLALCHEMY_DATABASE_URI=url,
        DURABLE=False,
    )
    engine.register(app)
    with app.app_context():
        try:
            migrate()
            yield
        finally:
            db.engine.dispose()


@contextmanager
def readable_database(room: Path | None = None) -> Iterator[None]:
    """Make sure that the database can be read, also from a full or read-only folder.

    SQLite makes files beside a database even to read it. Where it cannot, the block reads a private copy, which is
    kept in the folder `room`, or else in the system's temporary folder.
    """
    if _opens_in_place():
        yield
        return
    db.engine.dispose()
    database = Path(db.engine.url.database or "")
    with ExitStack() as stack:
        try:
            if room:
                room.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(scratch_folder(room))
            copy = _copy_at_rest(database, scratch)
        except OSError as error:
            raise InputError(
                f"{database} cannot be opened where it is, nor copied to {room or 'the temporary folder'}: "
                f"{error.strerror}. Check that you may read it, and give --out a place on another disk."
            ) from error
        with using_file(copy):
            yield


def _opens_in_place() -> bool:
    try:
        migrate_existing()
    except (*UNAVAILABLE, OSError):
        if not is_sqlite(db.engine):
            raise
        return False
    return True


def _copy_at_rest(database: Path, folder: Path) -> Path:
    """Copy the file with its log, which holds the latest commits. The copy is whole only if neither changed."""
    before = _versions(database)
    for file in before:
        shutil.copyfile(file, folder / file.name)
    if _versions(database) != before:
        raise InputError(f"{database} changed while it was being copied. Run the command again.")
    return folder / database.name


def _versions(database: Path) -> dict[Path, tuple[int, int]]:
    files = [database, Path(f"{database}-wal")]
    return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()}
