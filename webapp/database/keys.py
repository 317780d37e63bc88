"""Random keys kept in the database, so that every server on it agrees and a backup holds them."""

import secrets

from sqlalchemy import Connection, bindparam, insert, select

from webapp.database.tables import keys

NAMES = ["workers"]
_KEY = select(keys.c.value).where(keys.c.name == bindparam("name"))


def create_missing_keys(connection: Connection) -> None:
    for name in set(NAMES) - set(connection.scalars(select(keys.c.name))):
        connection.execute(insert(keys).values(name=name, value=secrets.token_hex(32)))


def key(connection: Connection, name: str) -> bytes:
    return connection.execute(_KEY, {"name": name}).scalar_one().encode()
