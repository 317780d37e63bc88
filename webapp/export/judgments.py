"""The answers, the cases and the trials as shown, for the export folder."""

from collections.abc import Iterator
from functools import cache

from sqlalchemy import Connection, select

from analysis.export.format import ANSWER_COLUMNS, CASE_COLUMNS, Condition, Score, Settings, as_text
from analysis.export.writer import DataTable
from webapp import clock
from webapp.database import stream
from webapp.database.tables import participants
from webapp.export.parts import ExportParts
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.participants.records import code, real_participants

COLUMNS = {
    **ANSWER_COLUMNS,
    "hidden_ms": "Milliseconds that the page spent in the background since the answer before.",
    "answered_at": "When the server stored the answer.",
}
MAX_UNLISTED_GROUPS = 10


def export_parts(study: JudgmentStudy, connection: Connection, study_id: int) -> ExportParts:
    spec = study.spec
    outcomes = _outcome_columns(study)
    groups = sorted({case.group for case in study.cases if case.group})
    conditions = {
        name: Condition(
            target=trial.target,
            outcome=outcomes[name],
            answer=trial.answer,
            feedback=trial.feedback,
            advice=trial.advice,
            advice_score=study.content[name].advice_score,
        )
        for name, trial in spec.conditions.items()
    }
    settings = Settings(
        study=spec.name,
        title=spec.title,
        conditions=conditions,
        scores={name: Score(column=_own_column(s.column), cutoff=s.cutoff) for name, s in spec.scores.items()},
        groups=spec.cases.groups or (groups if len(groups) <= MAX_UNLISTED_GROUPS else []),
        margin=spec.analysis.margin,
    )
    tables = [DataTable("answers", COLUMNS, _answer_rows(connection, study_id), guarded=True), _cases_table(study)]
    materials: dict[str, object] = {f"condition-{name}.json": _shown(study, name) for name in spec.conditions}
    materials["catch-trials.json"] = {catch_id(index): c.model_dump() for index, c in enumerate(study.catch)}
    return ExportParts(settings, tables, materials)


def _own_column(name: str) -> str:
    """A column of the user's table, renamed if the export has its own use for the name."""
    return f"case_{name}" if name.casefold() in CASE_COLUMNS else name


def _outcome_columns(study: JudgmentStudy) -> dict[str, str]:
    """The first condition's outcome is `outcome`, and any other is named after its column in the user's table."""
    main = next(iter(study.content.values())).outcomes
    return {
        name: "outcome" if study.content[name].outcomes == main else f"outcome_{trial.outcome.casefold()}"
        for name, trial in study.spec.conditions.items()
    }


def _answer_rows(connection: Connection, study_id: int) -> Iterator[tuple[object, ...]]:
    p, a = participants.c, answers.c
    query = (
        select(a.participant_id, a.position, a.stage, a.case_id, a.is_catch, a.answer, a.probability, a.outcome)
        .add_columns(a.rt_ms, a.hidden_ms, a.answered_at)
        .join_from(participants, answers)
        .where(real_participants(study_id))
        .order_by(p.id, a.position, a.stage)
    )
    people = stream(connection, select(p.id, p.condition, p.block).where(real_participants(study_id)).order_by(p.id))
    current = None
    text = cache(as_text)
    for who, position, stage, case, is_catch, answer, chance, outcome, rt, hidden, at in stream(connection, query):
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
        )


def _cases_table(study: JudgmentStudy) -> DataTable:
    cases = study.cases
    values: dict[str, list[object]] = {
        "case": [case.id for case in cases],
        "block": [case.block for case in cases],
        "group": [case.group for case in cases],
    }
    meanings = dict(CASE_COLUMNS)
    for condition, column in _outcome_columns(study).items():
        meanings.setdefault(column, "Another outcome, which some conditions predict: 1 for yes, 0 for no.")
        values[column] = list(map(int, study.content[condition].outcomes))
    for name, score in study.spec.scores.items():
        meanings[_own_column(score.column)] = f"The score {name}, which predicts yes from {score.cutoff:g} up."
        values[_own_column(score.column)] = [f"{case.scores[name]:.15g}" for case in cases]
    for name in cases[0].facts:
        if _own_column(name).casefold() not in map(str.casefold, values):
            meanings[_own_column(name)] = "A fact about the case that a vignette uses."
            values[_own_column(name)] = [case.facts[name] for case in cases]
    return DataTable("cases", meanings, zip(*values.values(), strict=True))


def _shown(study: JudgmentStudy, condition: str) -> dict[str, object]:
    trials = {}
    for index, case in enumerate(study.cases):
        shown = study.shown(condition, Drawn(index))._asdict()
        if study.spec.conditions[condition].advice != "none":
            shown["advice"] = study.advice_html(condition, Drawn(index))
        trials[case.id] = {key: text for key, text in shown.items() if text}
    return {"instructions": study.instructions_html(condition), "bonus": study.bonus_terms(condition), "trials": trials}
