"""The routes that take answers and give images."""

from flask import Blueprint, abort, jsonify
from flask.typing import ResponseReturnValue

from webapp.database import read
from webapp.judgments.answering import Submitted, record_answer, sitting_of
from webapp.participants.bodies import json_body
from webapp.studies.images import image_reply

bp = Blueprint("judgments", __name__, url_prefix="/p/<token>")


@bp.post("/answers")
def answer(token: str) -> ResponseReturnValue:
    reply, status = record_answer(token, json_body(Submitted))
    return jsonify(reply), status


@bp.get("/image/<int:position>")
def image(token: str, position: int) -> ResponseReturnValue:
    with read() as connection:
        return image_reply(connection, sitting_of(connection, token).image(position) or abort(404))
