"""The answers, the cases and the trials as shown, for the export folder."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from analysis.export.format import ANSWER_COLUMNS, CASE_COLUMNS, Condition, Score, Settings, as_text
from analysis.export.writer import DataTable
from webapp import clock
from webapp.database import stream
from webapp.database.tables import participants
from webapp.judgments.tables import answers
from webapp.judgments.trials import catch_id
from webapp.participants.records import code, real_participants
from webapp.studies.frozen import ExportParts

if TYPE_CHECKING:
    from webapp.judgments.study import JudgmentStudy

COLUMNS = {**ANSWER_COLUMNS, "answered_at": "When the server stored the answer."}


def export_parts(study: "JudgmentStudy", connection: Connection, study_id: int) -> ExportParts:
    spec = study.spec
    settings = Settings(
        study=spec.name,
        title=spec.title,
        conditions={name: Condition(target=trial.target) for name, trial in spec.conditions.items()},
        scores={name: Score(column=_own_column(s.column), cutoff=s.cutoff) for name, s in spec.scores.items()},
        groups=spec.cases.groups,
    )
    tables = [DataTable("answers", COLUMNS, _answer_rows(connection, study_id), guarded=True), _cases_table(study)]
    materials: dict[str, object] = {f"condition-{name}.json": _shown(study, name) for name in spec.conditions}
    materials["catch-trials.json"] = {catch_id(index): c.model_dump() for index, c in enumerate(study.catch)}
    return ExportParts(settings, tables, materials)


def _own_column(name: str) -> str:
    """A column of the user's table, renamed if the export has its own use for the name."""
    return f"case_{name}" if name.casefold() in CASE_COLUMNS else name


def _answer_rows(connection: Connection, study_id: int) -> Iterator[tuple[object, ...]]:
    p, a = participants.c, answers.c
    query = (
        select(p.id, p.condition, p.block, a.position, a.stage, a.case_id, a.is_catch, a.answer, a.outcome)
        .add_columns(a.rt_ms, a.answered_at)
        .join_from(participants, answers)
        .where(real_participants(study_id))
        .order_by(p.id, a.position, a.stage)
    )
    for who, condition, block, position, stage, case, is_catch, answer, outcome, rt_ms, at in stream(connection, query):
        trial = (position, stage, as_text(case), is_catch, answer, None, outcome, int(answer == outcome), rt_ms)
        yield (code(who), condition, as_text(block), *trial, clock.iso(at))


def _cases_table(study: "JudgmentStudy") -> DataTable:
    cases = study.cases
    values: dict[str, list[object]] = {
        "case": [case.id for case in cases],
        "block": [case.block for case in cases],
        "group": [case.group for case in cases],
        "outcome": list(map(int, next(iter(study.content.values())).outcomes)),
    }
    meanings = dict(CASE_COLUMNS)
    for name, score in study.spec.scores.items():
        meanings[_own_column(score.column)] = f"The score {name}, which predicts yes from {score.cutoff:g} up."
        values[_own_column(score.column)] = [f"{case.scores[name]:.15g}" for case in cases]
    for name in cases[0].facts:
        if _own_column(name).casefold() not in map(str.casefold, values):
            meanings[_own_column(name)] = "A fact about the case that a vignette uses."
            values[_own_column(name)] = [case.facts[name] for case in cases]
    return DataTable("cases", meanings, zip(*values.values(), strict=True))


def _shown(study: "JudgmentStudy", condition: str) -> dict[str, object]:
    content = study.content[condition]
    return {
        "instructions": content.instructions_html,
        "bonus": study.bonus_terms(condition),
        "question": study.spec.conditions[condition].question,
        "vignettes": {case.id: html for case, html in zip(study.cases, content.vignettes, strict=True)},
    }
