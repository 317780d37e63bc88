"""The routes that take a battery's trials and give its images."""

from flask import Blueprint, abort, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from webapp.battery.recording import Submitted, open_sitting, record_trials
from webapp.database import read
from webapp.studies.images import image_reply

bp = Blueprint("battery", __name__, url_prefix="/p/<token>/battery")


@bp.post("/trials")
def record(token: str) -> ResponseReturnValue:
    try:
        submitted = Submitted.model_validate_json(request.get_data())
    except ValidationError as failure:
        error = failure.errors()[0]
        return jsonify(error=f"{'.'.join(map(str, error['loc'])) or 'The body'}: {error['msg']}."), 400
    reply, status = record_trials(token, submitted)
    return jsonify(reply), status


@bp.get("/images/<alias>")
def image(token: str, alias: str) -> ResponseReturnValue:
    with read() as connection:
        sitting = open_sitting(connection, token)
        digest = next((digest for digest in sitting.study.images if sitting.alias(digest) == alias), None)
        return image_reply(connection, digest or abort(404))
