"""The tables that every kind of study shares. Times are milliseconds since 1970 in UTC, and money is cents."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def participant_key() -> Column[int]:
    """The leading key of a table whose rows belong to a participant.

    Give the table `info={"responses": True}` if withdrawal must delete them.
    """
    return Column("participant_id", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True)


# Random keys that all servers on this database share.
keys = Table(
    "keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False),
    Column("link_key", Text, nullable=False),  # makes return codes and the kiosk's signatures
    Column("completion_code", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("entries", BigInteger, nullable=False, server_default="0"),
    Column("link_secret", Text, nullable=False, server_default=""),  # makes each link's key, and is never shown
    Column("old_keys", Text, nullable=False, server_default="{}"),  # JSON: by recruiter, a key from release 0.1
)

# Each launch adds a frozen study, which never changes. The newest is the one that newcomers get.
launches = Table(
    "launches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", ForeignKey("studies.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("launched_at", BigInteger, nullable=False),
    Column("document", Text, nullable=False),
    sqlite_autoincrement=True,
)

cells = Table(
    "cells",
    metadata,
    Column("study_id", ForeignKey("studies.id"), primary_key=True),
    Column("condition", Text, primary_key=True),
    Column("block", Text, primary_key=True),
    Column("target", Integer, nullable=False),
    Column("valid", Integer, nullable=False),  # kept by `participants.records.store`
)

# For a draw of cases for each person: how many valid finishers have judged each case.
case_counts = Table(
    "case_counts",
    metadata,
    Column("study_id", ForeignKey("studies.id"), primary_key=True),
    Column("condition", Text, primary_key=True),
    Column("case_id", Text, primary_key=True),
    Column("valid", Integer, nullable=False),
)

participants = Table(
    "participants",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("study_id", ForeignKey("studies.id"), nullable=False),
    Column("launch_id", ForeignKey("launches.id"), nullable=False),
    Column("condition", Text, nullable=False),
    Column("block", Text, nullable=False),
    Column("recruiter", Text, nullable=False),
    Column("is_test", Boolean, nullable=False),
    Column("is_paid", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("exclusion", Text),
    Column("seated", Boolean, nullable=False),
    Column("timeline", Text, nullable=False),  # JSON: the steps that this person gets, in order
    Column("answered", Integer, nullable=False),
    Column("scored", Integer, nullable=False),
    Column("correct", Integer, nullable=False),
    Column("points", BigInteger, nullable=False),  # toward a bonus, in units of its rule's choosing
    Column("failed_checks", Integer, nullable=False),
    Column("flags", Text, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("last_seen_at", BigInteger, nullable=False),
    Column("finished_at", BigInteger),
    Column("base_cents", Integer),
    Column("bonus_cents", Integer),
    Column("network", Integer),  # see `participants.floods`
    Column("step_index", Integer, nullable=False, server_default="0"),  # of the step that is due
    Column("notes", Text),  # JSON: what a step must remember that is in no row of responses
    Index(None, "is_test", "study_id"),  # in this order, so that SQLite never prefers it to the small ones below
    Index(
        "ix_participants_network",
        "study_id",
        "network",
        "started_at",
        sqlite_where=text("network IS NOT NULL"),
        postgresql_where=text("network IS NOT NULL"),
    ),
    Index(
        "ix_participants_seated",
        "study_id",
        "condition",
        "block",
        sqlite_where=text("seated = 1"),
        postgresql_where=text("seated"),
    ),
    sqlite_autoincrement=True,
)

# Who a participant is. Nothing else in the database names a person.
workers = Table(
    "workers",
    metadata,
    participant_key(),
    Column("study_id", ForeignKey("studies.id"), nullable=False),
    Column("worker_key", Text, nullable=False),  # a keyed hash of the recruiter and the worker id
    Column("worker_id", Text),
    Column("submission_id", Text),
    Column("details", Text, nullable=False),  # JSON: what else the recruiter's link carried
    UniqueConstraint("worker_key", "study_id"),
)

# Those who have consented and wait for a seat, in order of arrival. See `participants.waiting`.
waiting = Table(
    "waiting",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", ForeignKey("studies.id"), nullable=False),
    Column("worker_key", Text, nullable=False),
    Column("network", Integer, nullable=False),
    Column("joined_at", BigInteger, nullable=False),
    Column("asked_at", BigInteger, nullable=False),
    UniqueConstraint("study_id", "worker_key"),
)

# The people of pilots that have ended, whose own `exclusion` is now "pilot".
pilots = Table(
    "pilots",
    metadata,
    participant_key(),
    Column("launch_id", ForeignKey("launches.id"), nullable=False),  # the newest that anyone in their pilot joined
    Column("exclusion", Text),  # why they were left out of the pilot's own analysis, when it ended
)

# Why the researcher excluded someone. The reason may quote their answers, so it goes when those do.
exclusions = Table(
    "exclusions",
    metadata,
    participant_key(),
    Column("reason", Text, nullable=False),
    Column("excluded_at", BigInteger, nullable=False),
    info={"responses": True},
)

survey_answers = Table(
    "survey_answers",
    metadata,
    participant_key(),
    Column("question", Text, primary_key=True),
    Column("value", Text, nullable=False),
    info={"responses": True},
)

# Images that a study shows, under the SHA-256 of their content.
images = Table(
    "images",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("media_type", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
