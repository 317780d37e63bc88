"""Keep participants' tokens, ids and IP addresses out of the log. Flask and gunicorn both quote a failed request."""

import logging
import re

from flask import Flask

_PRIVATE = re.compile(r"(/p/(?=[\w-]{16})|/s/[^\s?]*\?|\bip=)[^\s'\"]+")


def register(app: Flask) -> None:
    app.logger.addFilter(_redact)
    for server in ("gunicorn.error", "waitress", "werkzeug"):
        logging.getLogger(server).addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    text = logging.Formatter().format(record)  # with any traceback, whose messages may quote the address too
    record.msg = _PRIVATE.sub(r"\1[hidden]", text)
    record.args = ()
    record.exc_info = None
    record.exc_text = None
    record.stack_info = None
    return True
