from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from webapp.database import db, read, write


def test_the_migrations_build_the_tables_that_the_code_describes(small):
    with small.app.app_context(), read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), db.metadata) == []


def test_a_database_from_a_newer_release_is_left_alone(small):
    with small.app.app_context(), write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "Upgrade Laybench" in small.run("export", ok=False)


def test_a_study_can_be_replaced_until_a_real_participant_consents(small):
    small.enter(small.prolific_link("preview", "preview"))
    small.launch(trial={"question": "Another question?"})
    assert small.enter().trial()["question"] in {"Another question?", "Is grass green?"}
    small.launch(trial={"question": "Another question?"})
    assert "taken part" in small.launch(trial={"question": "A third?"}, ok=False)
