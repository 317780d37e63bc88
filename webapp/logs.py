"""Keep participants' tokens, ids and IP addresses out of the log. Flask and gunicorn both quote a failed request."""

import logging
import re

from flask import Flask

_PRIVATE = re.compile(r"(/p/(?=[\w-]{16})|/s/[^\s?]*\?|\bip=)[^\s'\"]+")


def register(app: Flask) -> None:
    for logger in (app.logger, logging.getLogger("gunicorn.error"), logging.getLogger("werkzeug")):
        logger.addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    text = logging.Formatter().format(record)  # with any traceback, whose messages may quote the address too
    record.msg, record.args = _PRIVATE.sub(r"\1[hidden]", text), ()
    record.exc_info = record.exc_text = record.stack_info = None
    return True
