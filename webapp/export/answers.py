"""The export's table of answers."""

from collections.abc import Iterator
from functools import cache

from sqlalchemy import Connection, select

from analysis.export.format import ANSWER_COLUMNS, as_text
from analysis.export.writer import DataTable
from webapp import clock
from webapp.database import stream
from webapp.database.tables import participants
from webapp.export.design import DesignColumns
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.participants.records import code, real_participants

COLUMNS = {
    **ANSWER_COLUMNS,
    "hidden_ms": "Milliseconds that the page spent in the background since the answer before.",
    "answered_at": "When the server stored the answer.",
}


def answers_table(study: JudgmentStudy, connection: Connection, study_id: int) -> DataTable:
    design = DesignColumns(study.spec)
    return DataTable("answers", COLUMNS | design.meanings, _answer_rows(connection, study_id, design), guarded=True)


def _answer_rows(connection: Connection, study_id: int, design: DesignColumns) -> Iterator[tuple[object, ...]]:
    p, a = participants.c, answers.c
    query = (
        select(a.participant_id, a.position, a.stage, a.case_id, a.is_catch, a.answer, a.probability, a.outcome)
        .add_columns(a.rt_ms, a.hidden_ms, a.answered_at, a.phase, a.attributes)
        .join_from(participants, answers)
        .where(real_participants(study_id))
        .order_by(p.id, a.position, a.stage)
    )
    people = stream(connection, select(p.id, p.condition, p.block).where(real_participants(study_id)).order_by(p.id))
    current = None
    text = cache(as_text)
    for row in stream(connection, query):
        who, position, stage, case, is_catch, answer, chance, outcome, rt, hidden, at, phase, attributes = row
        while who != current:  # fetching each person's columns once, and not with every answer, is faster
            current, condition, block = next(people)
            name = code(current)
            block = as_text(block)
        correct = 1 if answer == outcome else 0
        yield (
            name,
            condition,
            block,
            position,
            stage,
            text(case),
            is_catch,
            answer,
            chance,
            outcome,
            correct,
            rt,
            hidden,
            clock.iso(at),
            *design.cells(condition, phase, attributes),
        )
