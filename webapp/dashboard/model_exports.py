"""Language models' exports, which a study's report sets beside its own."""

import json
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy import Connection, Row, delete, insert, select
from werkzeug.utils import secure_filename

from analysis.errors import InputError
from analysis.export.archive import ZIP_FAULTS
from analysis.export.format import SETTINGS_FILE
from webapp import clock
from webapp.dashboard.tables import added_exports
from webapp.database import write
from webapp.studies.store import Study, lock_study

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 400
MAX_MODELS = 10
MAX_NAME = 200
MAX_SETTINGS_BYTES = 1_000_000


def add(study: Study, archive: bytes) -> None:
    """A second export of the same model replaces the first. Its tables are read only when a report is made."""
    name = _model_of(archive)
    with write(may_erase=False) as connection:
        lock_study(connection, study.name)
        connection.execute(
            delete(added_exports).where(added_exports.c.study_id == study.id, added_exports.c.name == name)
        )
        if len(listed(connection, study)) >= MAX_MODELS:
            raise InputError(f"A study can have {MAX_MODELS} models' exports. Remove one first.")
        connection.execute(
            insert(added_exports).values(study_id=study.id, name=name, content=archive, added_at=clock.now())
        )


def remove(study: Study, name: str) -> None:
    with write(may_erase=False) as connection:
        connection.execute(
            delete(added_exports).where(added_exports.c.study_id == study.id, added_exports.c.name == name)
        )


def listed(connection: Connection, study: Study) -> Sequence[Row]:
    query = select(added_exports.c.name, added_exports.c.added_at).where(added_exports.c.study_id == study.id)
    return connection.execute(query.order_by(added_exports.c.name)).all()


def write_all(connection: Connection, study: Study, folder: Path) -> list[Path]:
    """Each as a zip file that is named for its model, so that a message about it says which it is."""
    folder.mkdir()
    query = select(added_exports).where(added_exports.c.study_id == study.id).order_by(added_exports.c.name)
    paths = []
    for number, row in enumerate(connection.execute(query), 1):
        path = folder / f"{number}-{secure_filename(row.name)}.zip"
        path.write_bytes(row.content)
        paths.append(path)
    return paths


def _model_of(archive: bytes) -> str:
    try:
        with ZipFile(BytesIO(archive)) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > MAX_UNPACKED_MEGABYTES * 1_000_000:
                raise InputError(f"That file holds over {MAX_UNPACKED_MEGABYTES} MB. Analyse it with the command.")
            found = [name for name in zipped.namelist() if f"/{name}".endswith(f"/{SETTINGS_FILE}")]
            if len(found) != 1:
                raise InputError(f"That file is not one model's export, which has exactly one {SETTINGS_FILE}.")
            with zipped.open(found[0]) as file:
                settings = json.loads(file.read(MAX_SETTINGS_BYTES))
    except (*ZIP_FAULTS, json.JSONDecodeError) as error:
        raise InputError(f"That file cannot be read as an export ({error}). Zip the export's folder again.") from error
    name = settings.get("model") if isinstance(settings, dict) else None
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= MAX_NAME):
        raise InputError("That export names no language model. People's exports cannot be added here.")
    return name
