"""People who were in the middle of a study when Laybench was upgraded go on as if it had not been."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from flask_migrate import Migrate
from sqlalchemy import MetaData, create_engine, insert, select

from tests.released.in_progress import carry_on
from webapp.database import db
from webapp.database.migrate import MIGRATIONS

FOLDERS = sorted(Path(__file__).parent.glob("in-progress-*"))


def install(site, script):
    """Put the old rows in the site's database, under the schema of their own release."""
    with closing(sqlite3.connect("old.sqlite")) as file:
        file.executescript(script)
        (revision,) = file.execute("SELECT version_num FROM alembic_version").fetchone()
    (site.folder / "instance").mkdir(exist_ok=True)
    old = create_engine("sqlite:///old.sqlite")
    with site.app.app_context(), db.engine.begin() as target, old.connect() as source:
        config = Migrate(site.app, db, directory=str(MIGRATIONS)).get_config()
        config.attributes["connection"] = target
        command.upgrade(config, revision)
        schema = MetaData()
        schema.reflect(target)
        for table in schema.sorted_tables:
            rows = source.execute(select(table)).mappings().all()
            if rows and table.name != "alembic_version":
                target.execute(insert(table), rows)
    old.dispose()


@pytest.mark.parametrize("stored", FOLDERS, ids=lambda folder: folder.name)
def test_everyone_is_shown_and_paid_what_the_old_release_would_have_given_them(stored, site):
    facts = json.loads((stored / "facts.json").read_text(encoding="utf-8"))
    install(site, (stored / "database.sql").read_text(encoding="utf-8"))
    site.run("status")  # any command migrates

    assert carry_on(site, facts["addresses"]) == facts["then"]
