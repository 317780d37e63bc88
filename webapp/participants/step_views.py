"""A participant's own address, which always shows the step that is due. A repeated POST changes nothing."""

from collections.abc import Collection, Sequence
from typing import get_args

from flask import Blueprint, abort, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp.battery.reports import Reports
from webapp.database import read, write
from webapp.judgments.answers.base import Answer
from webapp.participants import engine, records
from webapp.participants.bodies import json_body
from webapp.participants.entry import way_out_for
from webapp.participants.pages import page, step_page
from webapp.participants.sittings import respond, sitting_of
from webapp.participants.withdrawal import withdraw
from webapp.questions.instructions import Start
from webapp.questions.survey import Replies
from webapp.studies.images import image_reply
from webapp.studies.store import frozen_study
from webapp.studyfile.spec import Noticed
from webapp.timeline.responses import FormResponse, TrialResponse, Unfit

bp = Blueprint("steps", __name__, url_prefix="/p/<token>")


@bp.get("")
def due(token: str) -> ResponseReturnValue:
    return _due_page(token)


@bp.post("/start")
def start(token: str) -> ResponseReturnValue:
    return _take_form(token, Start)


@bp.post("/survey")
def survey(token: str) -> ResponseReturnValue:
    return _take_form(token, Replies)


@bp.post("/answers")
def answer(token: str) -> ResponseReturnValue:
    return _take_trials(token, [json_body(Answer)])


@bp.post("/battery/trials")
def report(token: str) -> ResponseReturnValue:
    return _take_trials(token, json_body(Reports).each())


@bp.get("/image/<name>")
def image(token: str, name: str) -> ResponseReturnValue:
    with read() as connection:
        sitting = sitting_of(connection, records.by_token(connection, token))
        return image_reply(connection, engine.image(sitting, name) or abort(404))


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


def _due_page(token: str, unfit: Collection[str] = ()) -> str:
    with read() as connection:
        participant = records.by_token(connection, token)
        sitting = sitting_of(connection, participant, _address(token))
        way_out = way_out_for(connection, participant) if sitting.is_over else None
        if sitting.has_left:
            return page("notice.html", sitting.study, participant, topic=participant.status, way_out=way_out)
        return step_page(sitting, participant, way_out=way_out, unfit=unfit)


def _take_form(token: str, response_type: type[FormResponse]) -> ResponseReturnValue:
    """The form is read before the transaction, so that a slow upload holds up nobody."""
    response = response_type(
        values=request.form.to_dict(flat=False),
        step_index=request.form.get("_step", type=int),
        noticed=[flag for flag in get_args(Noticed) if flag in request.form.getlist("_noticed")],
    )
    try:
        respond(token, [response])
    except Unfit as error:
        return _due_page(token, error.fields), 400
    return onward(token)


def _take_trials(token: str, responses: Sequence[TrialResponse]) -> ResponseReturnValue:
    try:
        reply = respond(token, responses, _address(token))
    except Unfit as error:
        return jsonify(error=str(error), unfit=sorted(error.fields)), 400
    except engine.NoSuchTrials:
        abort(404, "This study has no such trials.")
    following = reply.next.for_script() if reply.next else None
    if not reply.is_taken:
        return jsonify(error="That trial is not due.", next=following), 409
    return jsonify(feedback=reply.feedback, next=following)


def _address(token: str) -> str:
    return f"{request.script_root}/p/{token}"
