"""Open the port, and hand the process over to the web server."""

import logging
import os
import socket
import sys

from flask import current_app

from analysis.errors import InputError
from webapp.database.servers import note_server
from webapp.subprocesses import PYTHON, child_environment


def listen(host: str, port: int) -> socket.socket:
    """Open the port here, so that a busy one gets a plain message and a printed link works at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error


def local_url(listener: socket.socket) -> str:
    """The address at which this machine reaches an open port."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    if ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def run_server(listener: socket.socket, workers: int) -> None:
    """Serve until stopped."""
    note_server(local_url(listener))
    sys.stdout.flush()
    if sys.platform == "win32":
        _run_waitress(listener)
    else:
        _become_gunicorn(listener, workers)


def _become_gunicorn(listener: socket.socket, workers: int) -> None:
    """Replace this process, so that the workers carry nothing that launching a study had to import."""
    listener.set_inheritable(True)
    environment = child_environment()
    environment.setdefault("MALLOC_ARENA_MAX", "2")  # threads take turns anyway, and each arena keeps its memory
    command = [*PYTHON, "-m", "webapp.gunicorn_server", str(listener.fileno()), str(workers)]
    os.execve(sys.executable, command, environment)


def _run_waitress(listener: socket.socket) -> None:
    """gunicorn does not run on Windows. Waitress serves from the threads of this one process."""
    import waitress

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # or it warns whenever a request waits for a thread
    waitress.serve(
        current_app._get_current_object(),  # type: ignore[attr-defined]
        sockets=[listener],
        threads=32,
        connection_limit=500,  # Python on Windows can watch 512 sockets
        channel_timeout=30,
        cleanup_interval=5,
        clear_untrusted_proxy_headers=False,  # the application reads them, as it does behind gunicorn
    )
