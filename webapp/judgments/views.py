"""The routes that take answers and give images."""

from flask import Blueprint, abort, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from webapp.database import read
from webapp.judgments.answering import Submitted, record_answer, sitting_of
from webapp.studies.images import image_reply

bp = Blueprint("judgments", __name__, url_prefix="/p/<token>")


@bp.post("/answers")
def answer(token: str) -> ResponseReturnValue:
    try:
        submitted = Submitted.model_validate_json(request.get_data())
    except ValidationError as failure:
        error = failure.errors()[0]
        return jsonify(error=f"{'.'.join(map(str, error['loc'])) or 'The body'}: {error['msg']}."), 400
    reply, status = record_answer(token, submitted)
    return jsonify(reply), status


@bp.get("/image/<int:position>")
def image(token: str, position: int) -> ResponseReturnValue:
    with read() as connection:
        return image_reply(connection, sitting_of(connection, token).image(position) or abort(404))
