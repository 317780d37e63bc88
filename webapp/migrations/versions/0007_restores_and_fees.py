"""Remember restores, a recruiter's own fee, and a pause that it did not take."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("listings", sa.Column("fee_basis_points", sa.Integer()))
    op.add_column("listings", sa.Column("untold", sa.Text()))
    op.create_table(
        "restores",
        sa.Column("study_id", sa.Integer(), sa.ForeignKey("studies.id"), primary_key=True),
        sa.Column("restored_at", sa.BigInteger(), nullable=False),
        sa.Column("may_have_lost_sheets", sa.Boolean(), nullable=False),
    )
    op.execute(
        "INSERT INTO restores (study_id, restored_at, may_have_lost_sheets)"
        " SELECT participants.study_id, max(payments.created_at), true"
        " FROM payments JOIN participants ON participants.id = payments.participant_id"
        " WHERE payments.state = 'restored' GROUP BY participants.study_id"
    )
