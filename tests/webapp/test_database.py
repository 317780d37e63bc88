import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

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


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_entering_and_answering_read_no_finisher_of_the_study(small):
    sent = []
    with small.app.app_context():
        event.listen(db.engine, "before_cursor_execute", listener := lambda *call: sent.append(call[2:4]))
        for _ in range(8):
            small.enter().answer(1)
        assert small.consent().status_code == 202
        event.remove(db.engine, "before_cursor_execute", listener)
        with read() as connection:
            asked = [call for call in sent if call[0].startswith(("SELECT", "UPDATE"))]
            plans = {
                row[-1]
                for sql, values in asked
                for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)
            }
    assert any("ix_participants_seated" in plan for plan in plans)
    assert [plan for plan in plans if re.search(r"SCAN (participants|workers|answers)|is_test", plan)] == []
