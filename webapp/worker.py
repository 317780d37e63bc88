"""gunicorn's threaded worker, changed to wait for a client in that client's own thread."""

import select
import socket
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker

NEXT_REQUEST_MS = 50


class Worker(ThreadWorker):
    def handle(self, conn: Any) -> Any:
        stays_open = super().handle(conn)
        # A proxy, or a browser that loads a page, soon asks again. The main loop would cost three changes of thread.
        while stays_open is True and _asks_again(conn.sock):
            stays_open = super().handle(conn)
        if stays_open is True:
            conn.parser.mesg = None  # the finished request, which thousands of open connections would each keep
        elif not stays_open:
            _close(conn.sock)
        return stays_open


def _asks_again(client: socket.socket) -> bool:
    poller = select.poll()
    poller.register(client, select.POLLIN)
    return bool(poller.poll(NEXT_REQUEST_MS))


def _close(client: socket.socket) -> None:
    """gunicorn would wait two seconds for a client to close in the loop that serves all others, and has no setting."""
    with suppress(OSError):
        util.close_graceful(client.dup())
        client.shutdown(socket.SHUT_RD)
