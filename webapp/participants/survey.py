"""The survey that follows the trials."""

from collections.abc import Sequence

from sqlalchemy import Connection, insert
from werkzeug.datastructures import MultiDict

from webapp.database.tables import survey_answers
from webapp.participants.records import Participant, change
from webapp.studies.spec import Question


def read_survey(questions: Sequence[Question], form: MultiDict[str, str]) -> tuple[dict[str, str], set[str]]:
    """The answers given, and the names of the questions whose answers do not fit."""
    given = {question.name: form[question.name] for question in questions if form.get(question.name)}
    return given, {q.name for q in questions if q.name in given and given[q.name] not in q.options}


def store_survey(connection: Connection, participant: Participant, given: dict[str, str]) -> None:
    if given:
        rows = [{"participant_id": participant.id, "question": name, "value": value} for name, value in given.items()]
        connection.execute(insert(survey_answers), rows)
    change(connection, participant, step="debrief")
