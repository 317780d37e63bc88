"""Random keys kept in the database, so that every server on it agrees and a backup holds them."""

import hmac
import secrets

from flask import current_app
from sqlalchemy import Connection, insert, select

from webapp.database.tables import keys

NAMES = ["workers"]


def create_missing_keys(connection: Connection) -> None:
    for name in set(NAMES) - set(connection.scalars(select(keys.c.name))):
        connection.execute(insert(keys).values(name=name, value=secrets.token_hex(32)))


def keyed_hash(connection: Connection, text: str) -> bytes:
    """A hash that only this database can make. Its key never changes once used, so each process reads it once."""
    extensions = current_app.extensions
    if "key" not in extensions:
        extensions["key"] = connection.execute(select(keys.c.value).where(keys.c.name == "workers")).scalar_one()
    return hmac.digest(extensions["key"].encode(), text.encode(), "sha256")
