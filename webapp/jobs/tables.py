"""Jobs and the files that they made. Both can be made again, so a backup holds neither."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, Table, Text

from webapp.database.tables import metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),  # the function, as module:name
    Column("study", Text),  # a study's name, or NULL for work on the whole database
    Column("title", Text, nullable=False),
    Column("back", Text, nullable=False),  # the address of the page that it belongs to
    Column("claim", Text, unique=True),  # while it is set, the same work cannot be started again
    Column("is_heavy", Boolean, nullable=False),
    Column("holds_answers", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("report", Text, nullable=False),  # JSON: a `Report`
    Column("started_at", BigInteger, nullable=False),
    Column("seen_at", BigInteger, nullable=False),
    info={"transient": True},
)

# A file is stored in parts, so that no participant waits behind one long write.
job_files = Table(
    "job_files",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    info={"transient": True},
)
