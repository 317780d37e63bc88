"""The table of answers."""

from sqlalchemy import BigInteger, Column, Double, Integer, SmallInteger, Table, Text

from webapp.database.tables import metadata, participant_key

answers = Table(
    "answers",
    metadata,
    participant_key(),
    Column("position", Integer, primary_key=True),
    Column("stage", SmallInteger, primary_key=True),
    Column("case_id", Text, nullable=False),
    Column("is_catch", SmallInteger, nullable=False),
    Column("answer", SmallInteger, nullable=False),
    Column("probability", Double),
    Column("outcome", SmallInteger, nullable=False),
    Column("rt_ms", Integer),
    Column("hidden_ms", Integer),
    Column("answered_at", BigInteger, nullable=False),
    info={"responses": True},
    sqlite_with_rowid=False,
)
