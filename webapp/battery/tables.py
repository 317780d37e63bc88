"""The table of trials."""

from sqlalchemy import BigInteger, Column, Double, Integer, SmallInteger, Table, Text

from webapp.database.tables import metadata, participant_key

trials = Table(
    "battery_trials",
    metadata,
    participant_key(),
    Column("position", Integer, primary_key=True),
    Column("task", Text, nullable=False),
    Column("practice", SmallInteger, nullable=False),
    Column("trial", Integer, nullable=False),
    Column("scheduled", Integer, nullable=False),
    Column("result", Text, nullable=False),  # JSON: what the server made of the presses, in the task's own columns
    Column("rt_ms", Double),
    Column("duration_ms", Double),
    Column("input", Text),
    Column("hidden", SmallInteger, nullable=False),
    Column("resumed", SmallInteger, nullable=False),
    Column("answered_at", BigInteger, nullable=False),
    Column("attempt", SmallInteger, nullable=False, server_default="1"),  # above 1 if the trial was begun before
    Column("interrupted", SmallInteger, nullable=False, server_default="0"),
    info={"responses": True},
    sqlite_with_rowid=False,
)
