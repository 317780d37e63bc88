"""Every reply, stored as it arrives in a file of its own, so that nothing is asked twice."""

import sqlite3
from pathlib import Path
from threading import Lock

from analysis.errors import InputError, option
from webapp.asking.endpoint import Reply

APPLICATION_ID = 0x4C617952  # marks the file as ours, so that no other database is written to


class KeptReplies:
    """Replies by the digest of their request. Threads share one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            self._prepare()
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _prepare(self) -> None:
        execute = self._connection.execute
        is_empty = execute("PRAGMA page_count").fetchone() == (0,)
        if not is_empty and execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise sqlite3.DatabaseError("it is another database")
        execute(f"PRAGMA application_id = {APPLICATION_ID}")
        execute("PRAGMA journal_mode = WAL")
        execute("PRAGMA synchronous = NORMAL")
        execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL)")

    def get(self, request: str) -> Reply | None:
        with self._lock:
            row = self._connection.execute("SELECT reply FROM replies WHERE request = ?", [request]).fetchone()
        return Reply.model_validate_json(row[0]) if row else None

    def put(self, request: str, reply: Reply) -> None:
        row = [request, reply.model_dump_json(exclude_defaults=True)]
        try:
            with self._lock:
                self._connection.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", row)
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _unusable(self, error: sqlite3.Error) -> InputError:
        return InputError(f"Replies cannot be kept in {self._path}: {error}. Choose another {option('replies')}.")
