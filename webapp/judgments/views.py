"""The route that takes answers."""

from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from webapp.judgments.answering import Submitted, record_answer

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
