"""What a browser gets when a request cannot be served."""

from flask import Flask, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from webapp import logs
from webapp.participants.pages import Refusal, notice


def register(app: Flask) -> None:
    logs.register(app)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _failed)


def _refused(refusal: Refusal) -> ResponseReturnValue:
    return notice(refusal.topic, refusal.study, refusal.way_out), refusal.status


def _failed(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if request.is_json:
        return jsonify(error=error.description), status, headers
    topic = "not_found" if status == 404 else "unavailable" if status >= 500 else "bad_request"
    return notice(topic), status, headers
