"""A participant's own address, which always shows the step that is due. A repeated POST changes nothing."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from webapp.database import read, write
from webapp.database.batches import write_with_others
from webapp.participants import records
from webapp.participants.comprehension import take_check
from webapp.participants.entry import way_out_for
from webapp.participants.pages import page
from webapp.participants.survey import read_survey, store_survey
from webapp.participants.withdrawal import withdraw
from webapp.studies.store import frozen_study
from webapp.studyfile.frozen import FrozenStudy

bp = Blueprint("steps", __name__, url_prefix="/p/<token>")


@bp.get("")
def due(token: str) -> ResponseReturnValue:
    with read() as connection:
        participant = records.by_token(connection, token)
        frozen = frozen_study(connection, participant.launch_id)
        if participant.step == "debrief":
            return page("debrief.html", frozen, participant, way_out=way_out_for(connection, participant))
        if participant.step == "left":
            way_out = way_out_for(connection, participant)
            return page("notice.html", frozen, participant, topic=participant.status, way_out=way_out)
    if participant.step == "trials":
        return frozen.trials_page(participant)
    return page(f"{participant.step}.html", frozen, participant)


@bp.post("/start")
def start(token: str) -> ResponseReturnValue:
    form = request.form  # read before the transaction, so that a slow upload holds up nobody

    def begin(connection: Connection) -> tuple[records.Participant, FrozenStudy, set[str]]:
        participant = records.by_token(connection, token, lock=True)
        frozen = frozen_study(connection, participant.launch_id)
        return participant, frozen, take_check(connection, participant, frozen.spec.checks(participant.condition), form)

    participant, frozen, unfit = write_with_others(begin)
    return (page("instructions.html", frozen, participant, unfit=unfit), 400) if unfit else onward(token)


@bp.post("/survey")
def survey(token: str) -> ResponseReturnValue:
    form = request.form
    with write() as connection:
        participant = records.by_token(connection, token, lock=True)
        if participant.step == "survey":
            frozen = frozen_study(connection, participant.launch_id)
            given, unfit = read_survey(frozen.spec.survey, form)
            if unfit:
                return page("survey.html", frozen, participant, unfit=unfit), 400
            store_survey(connection, participant, given)
    return onward(token)


@bp.get("/withdraw")
def ask_withdraw(token: str) -> ResponseReturnValue:
    with read() as connection:
        participant = records.by_token(connection, token)
        frozen = frozen_study(connection, participant.launch_id)
    return onward(token) if participant.status == "withdrawn" else page("withdraw.html", frozen, participant)


@bp.post("/withdraw")
def confirm_withdraw(token: str) -> ResponseReturnValue:
    with write() as connection:
        withdraw(connection, records.by_token(connection, token, lock=True))
    return onward(token)


@bp.get("/start")
@bp.get("/survey")
def revisited(token: str) -> ResponseReturnValue:
    """A form's address stays in the history, and a phone may open it again when it restores the tab."""
    with read() as connection:
        return onward(records.by_token(connection, token).token)


def onward(token: str) -> ResponseReturnValue:
    return redirect(url_for("steps.due", token=token), 303)
