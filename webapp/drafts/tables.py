"""Drafts and their uploads. What was worked out from them is transient, and so is in no backup."""

from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, Table, Text

from webapp.database.tables import metadata

drafts = Table(
    "drafts",
    metadata,
    Column("name", Text, primary_key=True),  # the study's
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),  # the study file; empty until an uploaded table's columns are chosen
    Column("version", Text, nullable=False),  # new with each change to the text or the files
    Column("updated_at", BigInteger, nullable=False),
)

draft_files = Table(
    "draft_files",
    metadata,
    Column("draft", ForeignKey("drafts.name", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

draft_checks = Table(
    "draft_checks",
    metadata,
    Column("draft", ForeignKey("drafts.name", ondelete="CASCADE"), primary_key=True),
    Column("verdict", Text, nullable=False),  # JSON: a `Verdict`
    # The last version that had no problems, frozen and compressed.
    Column("sound_version", Text),
    Column("kind", Text),
    Column("document", LargeBinary),
    info={"transient": True},
)

# What was answered in a preview, so that any server can show its next screen.
preview_responses = Table(
    "preview_responses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("draft", ForeignKey("drafts.name", ondelete="CASCADE"), nullable=False),
    Column("visit", Text, nullable=False),
    Column("route", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("sent_at", BigInteger, nullable=False),
    info={"transient": True},
)
