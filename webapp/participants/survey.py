"""The survey that follows the trials."""

from collections.abc import Sequence

from sqlalchemy import Connection, insert
from werkzeug.datastructures import MultiDict

from webapp.database.tables import survey_answers
from webapp.participants.records import Participant, change
from webapp.studyfile.questions import Question


def read_survey(questions: Sequence[Question], form: MultiDict[str, str]) -> tuple[dict[str, str], set[str]]:
    """The answers given, and the names of the questions whose answers do not fit."""
    sent = {question.name: [value for value in form.getlist(question.name) if value.strip()] for question in questions}
    read = {question.name: question.read(sent[question.name]) for question in questions if sent[question.name]}
    return {name: text for name, text in read.items() if text}, {name for name, text in read.items() if text is None}


def store_survey(connection: Connection, participant: Participant, given: dict[str, str]) -> None:
    if given:
        rows = [{"participant_id": participant.id, "question": name, "value": value} for name, value in given.items()]
        connection.execute(insert(survey_answers), rows)
    change(connection, participant, step="debrief")
