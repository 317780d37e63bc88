"""Random keys kept in the database, so that every server on it agrees and a backup holds them."""

import secrets

from flask import current_app
from sqlalchemy import Connection, insert, select

from webapp.database.tables import keys

NAMES = ["workers"]


def create_missing_keys(connection: Connection) -> None:
    for name in set(NAMES) - set(connection.scalars(select(keys.c.name))):
        connection.execute(insert(keys).values(name=name, value=secrets.token_hex(32)))


def key(connection: Connection, name: str) -> bytes:
    """A key never changes once a study has used it, so each process reads it once."""
    known: dict[str, bytes] = current_app.extensions.setdefault("keys", {})
    if name not in known:
        known[name] = connection.execute(select(keys.c.value).where(keys.c.name == name)).scalar_one().encode()
    return known[name]
