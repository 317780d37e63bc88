"""Everything that one participant's page shows. Their token is never read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import abort
from sqlalchemy import Connection, Row, Table, select

from webapp.battery.tables import trials
from webapp.dashboard.people import details_of
from webapp.database.tables import exclusions, participants, survey_answers
from webapp.judgments.tables import answers
from webapp.participants.records import real_participants
from webapp.pay import ledger
from webapp.studies.store import Study


@dataclass(frozen=True)
class Person:
    row: Row[Any]
    recorded_exclusion: Row[Any] | None
    columns: list[str]  # those in which any of the responses has something
    responses: list[dict[str, str]]
    survey: list[Row[Any]]
    account: ledger.Account | None


def person_id(connection: Connection, study: Study, code: str) -> int:
    found = re.fullmatch(r"p([0-9]{1,9})", code)
    if not found:
        abort(404)
    number = connection.scalar(
        select(participants.c.id).where(real_participants(study.id), participants.c.id == int(found[1]))
    )
    if number is None:
        abort(404)
    return number


def find_person(connection: Connection, study: Study, code: str) -> Person:
    number = person_id(connection, study, code)

    def theirs(table: Table) -> list[Row[Any]]:
        return list(
            connection.execute(select(table).where(table.c.participant_id == number).order_by(*table.primary_key))
        )

    table, describe = _RESPONSES[study.frozen.spec.kind]
    responses = [describe(row) for row in theirs(table)]
    columns = dict.fromkeys(column for response in responses for column in response)
    return Person(
        row=details_of(connection, [number])[0],
        recorded_exclusion=next(iter(theirs(exclusions)), None),
        columns=[column for column in columns if any(response.get(column) for response in responses)],
        responses=responses,
        survey=theirs(survey_answers),
        account=next(iter(ledger.accounts(connection, study.id, [number])), None),
    )


def _answer(row: Row[Any]) -> dict[str, str]:
    given = _worded(row.answer, row.answer_number, row.answer_choice)
    outcome = _worded(row.outcome, row.outcome_number, row.outcome_choice)
    is_graded = bool(given and outcome) and row.outcome_number is None
    return {
        "Trial": str(row.position) if row.stage == 1 else f"{row.position}, revised",
        "Phase": row.phase or "",
        "Case": "Catch trial" if row.is_catch else row.case_id,
        **json.loads(row.attributes or "{}"),
        "Answer": "Timed out" if row.timed_out else given,
        "Probability": "" if row.probability is None else f"{row.probability:.0%}",
        "Advice": f"{_worded(None, row.advice, row.advice_choice)} {row.advice_use or ''}".strip(),
        "Outcome": outcome,
        "Result": _result(given == outcome) if is_graded else "",
        **{name: str(reply) for name, reply in json.loads(row.asks or "{}").items()},
        "Time": _seconds(row.rt_ms),
        "In another tab": _seconds(row.hidden_ms or None),
    }


def _task_trial(row: Row[Any]) -> dict[str, str]:
    result = json.loads(row.result)
    return {
        "Trial": str(row.position),
        "Task": f"{row.task}, practice" if row.practice else row.task,
        "Time": "" if row.rt_ms is None else f"{row.rt_ms:,.0f} ms",
        "Recorded": ", ".join(f"{name}: {value}" for name, value in result.items() if value is not None),
        "Interrupted": "Yes" if row.hidden or row.interrupted else "",
    }


def _worded(yes_or_no: int | None, number: float | None, option: str | None) -> str:
    if option is not None:
        return option
    if number is not None:
        return f"{number:,.15g}"
    return {1: "Yes", 0: "No", None: ""}[yes_or_no]


def _result(is_right: bool) -> str:
    return "Right" if is_right else "Wrong"


def _seconds(milliseconds: int | None) -> str:
    return "" if milliseconds is None else f"{milliseconds / 1000:,.1f} s"


_RESPONSES: dict[str, tuple[Table, Callable[[Row[Any]], dict[str, str]]]] = {
    "judgments": (answers, _answer),
    "battery": (trials, _task_trial),
}
