"""Logins live in the database, so that every server on it agrees. No row says who or where anyone is."""

from sqlalchemy import BigInteger, Column, Integer, Table, Text

from webapp.database.tables import metadata

# One-time links and sessions, each under a keyed hash of its token, so that a backup lets nobody in.
passes = Table(
    "dashboard_passes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("expires_at", BigInteger, nullable=False),
)

failed_logins = Table(
    "failed_logins",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("failed_at", BigInteger, nullable=False),
)
