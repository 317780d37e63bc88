"""Run migrations on the caller's connection, which holds the lock, or else on the application's database."""

from contextlib import nullcontext

from alembic import context

from webapp.database import db

given = context.config.attributes.get("connection")
with nullcontext(given) if given else db.engine.begin() as connection:
    context.configure(connection=connection, target_metadata=db.metadata, render_as_batch=True)
    context.run_migrations()
