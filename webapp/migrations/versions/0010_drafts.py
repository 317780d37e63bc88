"""Add drafts, their uploads, their checks and their previews."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "drafts",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "draft_files",
        sa.Column("draft", sa.Text(), sa.ForeignKey("drafts.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "draft_checks",
        sa.Column("draft", sa.Text(), sa.ForeignKey("drafts.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("sound_version", sa.Text()),
        sa.Column("kind", sa.Text()),
        sa.Column("document", sa.LargeBinary()),
    )
    op.create_table(
        "preview_responses",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("draft", sa.Text(), sa.ForeignKey("drafts.name", ondelete="CASCADE"), nullable=False),
        sa.Column("visit", sa.Text(), nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.BigInteger(), nullable=False),
    )
