"""The routes that take a battery's trials and give its images."""

from flask import Blueprint, abort, jsonify
from flask.typing import ResponseReturnValue

from webapp.battery.recording import Submitted, open_sitting, record_trials
from webapp.database import read
from webapp.participants.bodies import json_body
from webapp.studies.images import image_reply

bp = Blueprint("battery", __name__, url_prefix="/p/<token>/battery")


@bp.post("/trials")
def record(token: str) -> ResponseReturnValue:
    reply, status = record_trials(token, json_body(Submitted))
    return jsonify(reply), status


@bp.get("/images/<alias>")
def image(token: str, alias: str) -> ResponseReturnValue:
    with read() as connection:
        sitting = open_sitting(connection, token)
        digest = next((digest for digest in sitting.study.images if sitting.alias(digest) == alias), None)
        return image_reply(connection, digest or abort(404))
