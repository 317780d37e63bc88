"""Count entries by study and by network."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("studies", sa.Column("entries", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("participants", sa.Column("network", sa.Integer()))
    tagged = sa.text("network IS NOT NULL")
    op.create_index(
        "ix_participants_network",
        "participants",
        ["study_id", "network", "started_at"],
        sqlite_where=tagged,
        postgresql_where=tagged,
    )
