"""What a browser gets when a request cannot be served."""

import re
from contextlib import suppress

from flask import Flask, current_app, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadHost, BadRequest, HTTPException, NotFound, SecurityError, ServiceUnavailable

from webapp import logs
from webapp.database import UNAVAILABLE, read
from webapp.participants import records
from webapp.participants.pages import Refusal, notice, page
from webapp.studies.store import find_study, frozen_study
from webapp.studyfile.frozen import FrozenStudy

_ADDRESS = re.compile(r"/p/(?P<token>[^/]+)|/s/(?P<name>[\w-]+)/", re.ASCII)


def register(app: Flask) -> None:
    logs.register(app)
    app.before_request(_refuse_unreadable)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _failed)
    for kind in (*UNAVAILABLE, OSError):
        app.register_error_handler(kind, _unavailable)


def _refuse_unreadable() -> None:
    try:
        request.query_string.decode()
    except UnicodeDecodeError as error:
        request.query_string = b""  # or whatever draws the refusal would stumble over it again
        raise BadRequest("The address is not UTF-8 text.") from error
    if "HTTP_TRANSFER_ENCODING" in request.environ:  # or a body would be cut at the limit, and taken for whole
        request.get_data()
        request.stream.read(1)  # which is a 413 if the limit was reached


def _refused(refusal: Refusal) -> ResponseReturnValue:
    return notice(refusal.topic, refusal.study, refusal.way_out), refusal.status


def _unavailable(error: Exception) -> ResponseReturnValue:
    current_app.logger.error("A request could not be served: %s", getattr(error, "orig", error))
    return _failed(ServiceUnavailable("The database cannot be used just now. Try again.", retry_after=2))


def _failed(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, BadHost | SecurityError):  # a page's links cannot be built without a host
        return error
    status = error.code or 500
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if request.is_json:
        return jsonify(error=error.description), status, headers
    if status >= 500:  # a participant's request is safe to repeat
        return page("unavailable.html", None, repeats=request.path.startswith(("/s/", "/p/"))), status, headers
    topic = "not_found" if status == 404 else "bad_request"
    return page("notice.html", _study_of_address(), topic=topic), status, headers


def _study_of_address() -> FrozenStudy | None:
    """The study whose words the visitor reads, if the address leads to one."""
    found = _ADDRESS.match(request.path)
    if found is None:
        return None
    with suppress(NotFound, OSError, *UNAVAILABLE), read() as connection:
        if found["token"]:
            return frozen_study(connection, records.by_token(connection, found["token"]).launch_id)
        study = find_study(connection, found["name"])
        return study.frozen if study else None
    return None
