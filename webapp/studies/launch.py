"""Put a frozen study in the database."""

import secrets

from sqlalchemy import Connection, delete, exists, insert, select

from analysis.errors import InputError
from webapp import clock
from webapp.database import write
from webapp.database.tables import cells, keys, launches, studies
from webapp.participants.records import real_participants
from webapp.studies.frozen import FrozenStudy
from webapp.studies.store import Study, choose_study, lock_study


def launch(frozen: FrozenStudy) -> Study:
    name = frozen.spec.name
    with write() as connection:
        connection.execute(select(keys.c.name).with_for_update())  # a new study has no row of its own to lock
        study = lock_study(connection, name)
        if study and study.frozen.model_dump() == frozen.model_dump():
            return study
        if study and _has_participants(connection, study.id):
            raise InputError(f'People have taken part in "{name}", so it cannot change. Give the new study a new name.')
        study_id = study.id if study else _create(connection, name)
        connection.execute(
            insert(launches).values(
                study_id=study_id, kind=frozen.spec.kind, document=frozen.model_dump_json(), launched_at=clock.now()
            )
        )
        connection.execute(delete(cells).where(cells.c.study_id == study_id))
        connection.execute(insert(cells), [{"study_id": study_id, "valid": 0, **c._asdict()} for c in frozen.cells()])
        return choose_study(connection, name)


def _has_participants(connection: Connection, study_id: int) -> bool:
    return bool(connection.scalar(select(exists().where(real_participants(study_id)))))


def _create(connection: Connection, name: str) -> int:
    row = {"link_key": secrets.token_urlsafe(16), "completion_code": "C" + secrets.token_hex(4).upper()}
    statement = insert(studies).values(name=name, state="open", created_at=clock.now(), **row)
    return connection.execute(statement.returning(studies.c.id)).scalar_one()
