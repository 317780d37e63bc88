"""gunicorn's threaded worker, changed so that clients that are slow to close hold up nobody."""

import socket
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker


class Worker(ThreadWorker):
    def handle(self, conn: Any) -> Any:
        """Wait in this thread for a client to close.

        gunicorn would wait in the loop that serves all the others, for two seconds, and has no setting for that.
        """
        stays_open = super().handle(conn)
        if not stays_open:
            with suppress(OSError):
                util.close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return stays_open
