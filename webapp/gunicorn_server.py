"""gunicorn, on a port that `serve` has opened: python -m webapp.gunicorn_server DESCRIPTOR WORKERS

It is set up here, and not by gunicorn's own command, which would import from the current folder and would let
Heroku turn on an access log. Addresses hold participants' tokens.
"""

import gc
import os
import resource
import socket
import struct
import sys

from flask import Flask
from gunicorn.app.base import BaseApplication

from webapp import create_app

PATIENCE_SECONDS = 30
CONNECTIONS = 4000


class Server(BaseApplication):
    def __init__(self, descriptor: int, workers: int) -> None:
        self.descriptor = descriptor
        self.workers = workers
        super().__init__()

    def load_config(self) -> None:
        connections = min(CONNECTIONS, _raise_file_limit() // 2)
        settings = {
            "bind": f"fd://{self.descriptor}",
            "workers": self.workers,
            "worker_class": "webapp.worker.Worker",
            "worker_connections": connections,
            "threads": connections // 4,  # started only as needed; a silent client holds one for a while
            "keepalive": 95,  # longer than Heroku's router keeps a connection, so it never reuses one that we close
            "graceful_timeout": 20,
            "preload_app": True,
            "control_socket_disable": True,
            "loglevel": "warning",
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        app = create_app()
        gc.freeze()  # a full collection would pause every request, to scan modules that never go away
        return app


def _raise_file_limit() -> int:
    """Allow as many open files as the connections need, if the system lets us, and return the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * CONNECTIONS
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted


def _limit_silence(descriptor: int) -> None:
    """Drop a client that goes silent in mid-request. Connections inherit these options from the listening socket."""
    patience = struct.pack("ll", PATIENCE_SECONDS, 0)
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, patience)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)


def main() -> None:
    descriptor, workers = map(int, sys.argv[1:])
    _limit_silence(descriptor)
    Server(descriptor, workers).run()


if __name__ == "__main__":
    main()
