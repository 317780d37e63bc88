"""The dashboard's own tables. Logins live here so that every server agrees, and no row says who or where anyone is."""

from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, Table, Text

from webapp.database.tables import metadata

# One-time links and sessions, each under a keyed hash of its token, so that a backup lets nobody in.
passes = Table(
    "dashboard_passes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("expires_at", BigInteger, nullable=False),
    info={"transient": True},  # restoring would revive a link that has since been spent, or a session that has ended
)

failed_logins = Table(
    "failed_logins",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("failed_at", BigInteger, nullable=False),
)

# Zipped exports, such as a language model's, that a study's report sets beside its own.
added_exports = Table(
    "added_exports",
    metadata,
    Column("study_id", ForeignKey("studies.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    Column("added_at", BigInteger, nullable=False),
)
