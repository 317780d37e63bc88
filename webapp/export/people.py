"""The export's table of participants, and the separate file that links it to worker ids."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from sqlalchemy import Connection, select

from analysis.errors import InputError
from analysis.export.format import PARTICIPANT_COLUMNS
from analysis.export.writer import DataTable, write_csv
from analysis.scratch import scratch_folder
from webapp import clock
from webapp.database import stream
from webapp.database.tables import participants, survey_answers, workers
from webapp.export.design import arm_cells, arm_meanings
from webapp.participants.excluding import recorded_reasons
from webapp.participants.flags import MEANINGS
from webapp.participants.pilot import reason_left_out
from webapp.participants.records import SELECT_PARTICIPANTS, Participant, code, real_participants
from webapp.studies.store import Study

COLUMNS = {
    **PARTICIPANT_COLUMNS,
    "answered": "How many trials the participant answered, catch trials included.",
    "flags": f"Flags for review, with spaces between. {'; '.join(f'{k}: {v.lower()}' for k, v in MEANINGS.items())}.",
    "failed_checks": "How many tries at the comprehension check failed.",
    "recruiter": "The kind of link that the participant came by.",
    "started_at": "When the participant consented.",
    "finished_at": "When the participant finished the last trial.",
    "base_cents": "Base pay earned, in cents of the study's currency. Volunteers earn 0.",
    "bonus_cents": "Bonus earned, in cents of the study's currency.",
}
IDENTIFIERS = ("participant", "recruiter", "worker_id", "submission_id")


def participants_table(
    connection: Connection, study: Study, *, pilot: Mapping[int, str | None] | None = None
) -> DataTable:
    """Everyone, or else only the people of one `pilot`, with the exclusions that it gives them."""
    spec = study.frozen.spec
    replies = {f"survey_{name}": meaning for name, meaning in spec.reply_meanings().items()}
    columns = COLUMNS | replies | arm_meanings(spec)
    reasons = recorded_reasons(connection, study.id)
    if reasons:
        columns["exclusion_reason"] = "The reason that the researcher recorded on excluding this participant."
    return DataTable("participants", columns, _rows(connection, study, pilot, reasons))


def _rows(
    connection: Connection, study: Study, pilot: Mapping[int, str | None] | None, reasons: Mapping[int, str]
) -> Iterator[tuple[object, ...]]:
    spec = study.frozen.spec
    replies = list(spec.reply_meanings())
    query = (
        SELECT_PARTICIPANTS.add_columns(survey_answers.c.question, survey_answers.c.value)
        .outerjoin(survey_answers)
        .where(real_participants(study.id))
        .order_by(participants.c.id)
    )
    for fields, rows in groupby(stream(connection, query), key=lambda row: row[:-2]):
        person = Participant._make(fields)
        if pilot is not None and person.id not in pilot:
            continue
        exclusion = reason_left_out(person)
        if pilot is not None:
            exclusion = "withdrawn" if person.status == "withdrawn" else pilot[person.id]
        survey = {row.question: row.value for row in rows}
        reason = [reasons.get(person.id)] if reasons else []
        yield (
            code(person.id),
            person.condition,
            person.block,
            person.status,
            exclusion,
            person.correct / person.scored if person.scored else None,
            person.answered,
            person.flags,
            person.failed_checks,
            person.recruiter,
            clock.iso(person.started_at),
            clock.iso(person.finished_at),
            person.base_cents,
            person.bonus_cents,
            *map(survey.get, replies),
            *arm_cells(spec, person),
            *reason,
        )


def write_identifiers(connection: Connection, study: Study, path: Path) -> None:
    query = (
        select(participants.c.id, participants.c.recruiter, workers.c.worker_id, workers.c.submission_id)
        .join(workers)
        .where(real_participants(study.id), workers.c.worker_id.is_not(None))
        .order_by(participants.c.id)
    )
    rows = ((code(row[0]), *row[1:]) for row in stream(connection, query))
    write_privately(path, DataTable("identifiers", dict.fromkeys(IDENTIFIERS, ""), rows))


def write_privately(path: Path, table: DataTable) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    if path.exists() and not (
        path.is_file() and path.read_bytes().startswith(",".join(table.columns).encode() + b"\r\n")
    ):
        raise InputError(f"{path} was not written by Laybench, so it was left alone. Move it, or choose another --out.")
    with scratch_folder(path.parent) as scratch:
        draft = scratch / path.name
        draft.touch(mode=0o600)
        write_csv(draft, table)
        draft.replace(path)
