"""The features under each person's study code, to which outcomes that arrive later can be joined."""

import csv
from pathlib import Path

from sqlalchemy import Connection, select

from analysis.export.format import table_file
from analysis.export.writer import DataTable
from webapp.database.tables import workers
from webapp.export.people import write_privately
from webapp.participants.records import code
from webapp.studies.store import Study


def write_identified_features(connection: Connection, study: Study, export: Path, path: Path) -> None:
    """Outside a kiosk, the study code is the worker id. A volunteer has neither, and is left out."""
    known = select(workers.c.participant_id, workers.c.worker_id).where(workers.c.study_id == study.id)
    codes = {code(participant): worker for participant, worker in connection.execute(known) if worker}
    with (export / table_file("features")).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    identified = ([codes[who], *(float(cell) if cell else None for cell in row)] for who, *row in rows if who in codes)
    write_privately(path, DataTable("features", dict.fromkeys(["study_code", *header[1:]], ""), identified))
