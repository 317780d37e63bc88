"""Hand the process over to gunicorn."""

import os
import socket
import sys
from typing import NoReturn

from analysis.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Open the port here, so that a busy one gets a plain message and a printed link works at once."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error


def become_gunicorn(listener: socket.socket, workers: int) -> NoReturn:
    """Replace this process, so that the workers carry nothing that launching a study had to import."""
    listener.set_inheritable(True)
    sys.stdout.flush()
    os.environ["WEB_CONCURRENCY"] = str(workers)
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # threads take turns anyway, and each arena keeps its memory
    os.environ.pop("GUNICORN_CMD_ARGS", None)  # with which Heroku turns on an access log
    options = ["--config", "python:webapp.gunicorn_settings", "--bind", f"fd://{listener.fileno()}"]
    os.execv(sys.executable, [sys.executable, "-m", "gunicorn", *options, "webapp:create_app()"])
