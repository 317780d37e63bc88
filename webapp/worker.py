"""gunicorn's threaded worker, changed so that silent clients hold up nobody."""

import gc
import resource
import socket
import struct
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.workers import gthread

PATIENCE_SECONDS = 30

# A new connection that has sent nothing, as browsers open them, waits in the poller and not in a thread.
gthread.DEFAULT_WORKER_DATA_TIMEOUT = 0.05


class Worker(gthread.ThreadWorker):
    worker_connections: int

    def run(self) -> None:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * self.worker_connections
        limit = max(soft, wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
        self.worker_connections = min(self.worker_connections, limit * 3 // 4)
        self.max_keepalived = self.worker_connections * 3 // 4
        for listener in self.sockets:  # accepted connections inherit these
            for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                listener.setsockopt(socket.SOL_SOCKET, direction, struct.pack("ll", PATIENCE_SECONDS, 0))
        gc.freeze()  # a full collection would pause every request, to scan modules that never go away
        super().run()

    def handle(self, conn: Any) -> Any:
        """Wait here for a client to close. gunicorn would wait in the loop that serves all the others."""
        stays_open = super().handle(conn)
        if stays_open is True:
            conn.parser.mesg = None  # the finished request, which thousands of open connections would each keep
        elif not stays_open:
            with suppress(OSError):
                util.close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return stays_open
