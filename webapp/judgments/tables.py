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
    Column("answer", SmallInteger),  # 1 for yes; empty for a number, a choice, or a trial that ran out of time
    Column("probability", Double),
    Column("outcome", SmallInteger),
    Column("rt_ms", Integer),
    Column("hidden_ms", Integer),
    Column("answered_at", BigInteger, nullable=False),
    Column("phase", Text),  # empty in a study without phases
    Column("answer_number", Double),
    Column("outcome_number", Double),
    Column("answer_choice", Text),
    Column("outcome_choice", Text),
    Column("advice", Double),  # as shown, on the answer's scale
    Column("advice_choice", Text),
    Column("advice_use", Text),  # requested or delegated
    Column("timed_out", SmallInteger),
    Column("attributes", Text),  # JSON: the level of each attribute that was drawn
    Column("asks", Text),  # JSON: the reply to each further question
    info={"responses": True},
    sqlite_with_rowid=False,
)
