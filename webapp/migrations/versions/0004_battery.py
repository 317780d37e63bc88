"""Add the tables of the battery."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "battery_trials",
        sa.Column("participant_id", sa.Integer(), sa.ForeignKey("participants.id", ondelete="CASCADE"), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("practice", sa.SmallInteger(), nullable=False),
        sa.Column("trial", sa.Integer(), nullable=False),
        sa.Column("scheduled", sa.Integer(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("rt_ms", sa.Double()),
        sa.Column("duration_ms", sa.Double()),
        sa.Column("input", sa.Text()),
        sa.Column("hidden", sa.SmallInteger(), nullable=False),
        sa.Column("resumed", sa.SmallInteger(), nullable=False),
        sa.Column("answered_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("participant_id", "position"),
        sqlite_with_rowid=False,
    )
