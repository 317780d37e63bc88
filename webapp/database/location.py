"""Find the SQLite database when DATABASE_URL is not set."""

import os
import sys
from pathlib import Path

DEFAULT_FILE = Path("instance", "laybench.sqlite")


def find_database(start: Path) -> Path:
    """The nearest database of this user's in `start` or above it, or else the place for a new one in `start`."""
    if os.path.lexists(start / DEFAULT_FILE):
        return start / DEFAULT_FILE
    for folder in start.parents:
        if os.path.lexists(folder / DEFAULT_FILE) and not is_foreign(folder / DEFAULT_FILE):
            return folder / DEFAULT_FILE
    return start / DEFAULT_FILE


def is_foreign(file: Path) -> bool:
    """Whether another user owns a database, and so could have left it there to collect a study's data."""
    if not os.path.lexists(file):
        return False
    if sys.platform == "win32":  # Python gives no owner there, but anyone may make a folder at the top of a drive
        folder = file.parents[1]
        return folder == folder.parent and folder != Path.cwd()
    return file.lstat().st_uid != os.geteuid()
