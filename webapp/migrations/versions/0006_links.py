"""Give each link a key of its own, keep the published links, fold the case of ids, and add waiting and pilots."""

import hmac
import json
import os
import secrets

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("studies", sa.Column("link_secret", sa.Text(), nullable=False, server_default=""))
    op.add_column("studies", sa.Column("old_keys", sa.Text(), nullable=False, server_default="{}"))
    op.create_table(
        "waiting",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("worker_key", sa.Text(), nullable=False),
        sa.Column("network", sa.Integer(), nullable=False),
        sa.Column("joined_at", sa.BigInteger(), nullable=False),
        sa.Column("asked_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name=op.f("fk_waiting_study_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_waiting")),
        sa.UniqueConstraint("study_id", "worker_key", name=op.f("uq_waiting_study_id_worker_key")),
    )
    op.create_table(
        "pilots",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("launch_id", sa.Integer(), nullable=False),
        sa.Column("exclusion", sa.Text()),
        sa.ForeignKeyConstraint(["launch_id"], ["launches.id"], name=op.f("fk_pilots_launch_id")),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name=op.f("fk_pilots_participant_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("participant_id", name=op.f("pk_pilots")),
    )
    connection = op.get_bind()
    _keep_published_links(connection)
    _fold_ids(connection)


def _keep_published_links(connection: sa.Connection) -> None:
    store = sa.text("UPDATE studies SET link_secret = :secret, old_keys = :keys WHERE id = :id")
    for study in connection.execute(sa.text("SELECT id, link_key FROM studies")).all():
        keys = {"link": study.link_key, "prolific": ""}
        if _mturk_was_open(connection, study.id):
            keys["mturk"] = ""
        connection.execute(store, {"id": study.id, "secret": secrets.token_hex(32), "keys": json.dumps(keys)})


def _mturk_was_open(connection: sa.Connection, study_id: int) -> bool:
    """Unless the study file said otherwise, that link was shut wherever Prolific's ids were checked."""
    newest = sa.text("SELECT document FROM launches WHERE study_id = :id ORDER BY id DESC LIMIT 1")
    document = json.loads(connection.execute(newest, {"id": study_id}).scalar_one())
    enabled = document["spec"]["recruiters"]["mturk"]["enabled"]
    if enabled is not None:
        return bool(enabled)
    listings = connection.scalar(sa.text("SELECT count(*) FROM listings WHERE study_id = :id"), {"id": study_id})
    return not listings and not os.environ.get("PROLIFIC_API_TOKEN", "").strip()


def _fold_ids(connection: sa.Connection) -> None:
    """Where two spellings of an id both took part in a study, the second keeps the hash that it has."""
    secret = connection.scalar(sa.text("SELECT value FROM keys WHERE name = 'workers'"))
    by_link = sa.text(
        "SELECT participant_id, workers.study_id, worker_id FROM workers JOIN participants ON id = participant_id "
        "WHERE recruiter = 'link' AND worker_id IS NOT NULL ORDER BY id"
    )
    rehash = sa.text(
        "UPDATE workers SET worker_key = :key WHERE participant_id = :id "
        "AND NOT EXISTS (SELECT 1 FROM workers AS other WHERE other.worker_key = :key AND other.study_id = :study)"
    )
    for worker in connection.execute(by_link).all():
        if worker.worker_id != worker.worker_id.lower():
            key = hmac.digest(secret.encode(), f"link:{worker.worker_id.lower()}".encode(), "sha256").hex()
            connection.execute(rehash, {"id": worker.participant_id, "study": worker.study_id, "key": key})
