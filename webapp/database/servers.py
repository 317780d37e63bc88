"""Where this database is being served, so that commands can print links that work."""

import socket
from urllib.parse import urlsplit

from sqlalchemy import delete, select
from sqlalchemy.dialects import postgresql, sqlite

from webapp.database import exists, is_sqlite, read, write
from webapp.database.tables import keys

_PREFIX = "server "  # of a row in the keys table, whose value is the address


def note_server(url: str) -> None:
    """Record a server that has opened its port, and forget those that have stopped."""
    stopped = [known for known in _noted() if known != url and not _is_listening(known)]
    with write() as connection:
        connection.execute(delete(keys).where(keys.c.name.in_([_PREFIX + known for known in stopped])))
        dialect = sqlite if is_sqlite(connection) else postgresql
        connection.execute(dialect.insert(keys).values(name=_PREFIX + url, value=url).on_conflict_do_nothing())


def running_server() -> str | None:
    """The address of a server on this database that this machine can reach."""
    if not exists():
        return None
    return next((url for url in _noted() if _is_listening(url)), None)


def _noted() -> list[str]:
    with read() as connection:
        query = select(keys.c.value).where(keys.c.name.startswith(_PREFIX)).order_by(keys.c.name)
        return list(connection.scalars(query))


def _is_listening(url: str) -> bool:
    address = urlsplit(url)
    try:
        socket.create_connection((address.hostname, address.port or 80), timeout=0.5).close()
    except OSError:
        return False
    return True
