"""The export's table of answers."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, select

from analysis.export.format import ANSWER_COLUMNS, DESIGN_COLUMNS, as_text
from analysis.export.writer import DataTable
from webapp import clock
from webapp.database import stream
from webapp.database.tables import participants
from webapp.export.design import DesignColumns, named_columns
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.part import Part
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.participants.records import code, real_participants

COLUMNS = {
    **ANSWER_COLUMNS,
    "hidden_ms": "Milliseconds that the page spent in the background since the answer before.",
    "answered_at": "When the server stored the answer.",
}


class TrialColumns:
    """The columns on advice, time limits and further questions, where the study has any."""

    def __init__(self, study: JudgmentStudy) -> None:
        self._parts = {name: study.part(*name) for name, rules in study.spec.parts().items() if not rules.is_watched}
        self._trials = {case.id: Drawn(place) for place, case in enumerate(study.cases)}
        self._trials |= {catch_id(place): Drawn(place, is_catch=True) for place in range(len(study.catch))}
        advised = [part for part in self._parts.values() if part.rules.advice != "none"]
        every = [part.rules for part in self._parts.values()]
        used = {
            "advice": bool(advised),
            "advice_answer": any(part.content.advice_out_of for part in advised),
            "requested": any(rules.advice == "on_request" for rules in every),
            "delegated": any(rules.advice == "delegate" for rules in every),
            "timed_out": any(rules.time_limit for rules in every),
        }
        self._names = [name for name, is_used in used.items() if is_used]
        self._asks = list(dict.fromkeys(ask.name for rules in every for ask in rules.ask))
        self.meanings = {name: DESIGN_COLUMNS[name] for name in self._names} | named_columns("ask_", self._asks)
        self.are_needed = bool(self.meanings) or not all(rules.is_yes_or_no for rules in every)

    def cells(self, condition: str, row: Row[Any]) -> list[object]:
        """The people of a pilot may have been in a condition that is gone."""
        part = self._parts.get(PartName(condition, row.phase or ""))
        values = self._advice(part, row) if part else {}
        values["timed_out"] = row.timed_out or 0
        replies = json.loads(row.asks) if row.asks else {}
        return [values.get(name) for name in self._names] + [as_text(replies.get(name, "")) for name in self._asks]

    def _advice(self, part: Part, row: Row[Any]) -> dict[str, object]:
        rules = part.rules
        values = {"advice": _cell(None, row.advice, row.advice_choice)}
        if rules.advice == "on_request":
            values["requested"] = int(row.advice_use == "requested")
        if rules.advice == "delegate":
            values["delegated"] = int(row.advice_use == "delegated")
        was_shown = rules.advice in ("before", "after") and row.stage == rules.stages
        if not rules.is_yes_or_no or row.case_id not in self._trials or (row.advice is None and not was_shown):
            return values
        advice = part.advised(self._trials[row.case_id])
        if row.advice is None:  # stored by a release that kept the advice in the launch alone
            values["advice"] = _cell(None, advice.probability, None)
        if part.content.advice_out_of:
            values["advice_answer"] = int(advice.answer)
        return values


def answers_table(study: JudgmentStudy, connection: Connection, study_id: int) -> DataTable:
    design = DesignColumns(study.spec)
    trial = TrialColumns(study)
    rows = _answer_rows(connection, study_id, design, trial)
    return DataTable("answers", COLUMNS | design.meanings | trial.meanings, rows, guarded=True)


def _answer_rows(
    connection: Connection, study_id: int, design: DesignColumns, trial: TrialColumns
) -> Iterator[tuple[object, ...]]:
    p = participants.c
    a = answers.c
    query = (
        select(a.participant_id, a.position, a.stage, a.case_id, a.is_catch, a.answer, a.probability, a.outcome)
        .add_columns(a.rt_ms, a.hidden_ms, a.answered_at, a.phase, a.attributes)
        .join_from(participants, answers)
        .where(real_participants(study_id))
        .order_by(p.id, a.position, a.stage)
    )
    usual = len(query.selected_columns)
    if trial.are_needed:
        query = query.add_columns(a.answer_number, a.outcome_number, a.answer_choice, a.outcome_choice)
        query = query.add_columns(a.advice, a.advice_choice, a.advice_use, a.timed_out, a.asks)
    people = stream(connection, select(p.id, p.condition, p.block).where(real_participants(study_id)).order_by(p.id))
    current = None
    text = cache(as_text)
    for row in stream(connection, query):
        who, position, stage, case, is_catch, answer, chance, outcome, rt, hidden, at, phase, attributes = row[:usual]
        while who != current:  # fetching each person's columns once, and not with every answer, is faster
            current, condition, block = next(people)
            name = code(current)
            block = as_text(block)
        is_graded = True
        further = []
        if trial.are_needed:
            answer = _cell(answer, row.answer_number, row.answer_choice)
            outcome = _cell(outcome, row.outcome_number, row.outcome_choice)
            is_graded = row.outcome_number is None
            further = trial.cells(condition, row)
        correct = int(answer == outcome) if is_graded and answer is not None and outcome is not None else None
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
            *further,
        )


def _cell(yes_or_no: int | None, number: float | None, option: str | None) -> object:
    """Whichever of the three a row has."""
    if option is not None:
        return as_text(option)
    return yes_or_no if number is None else f"{number:.15g}"
