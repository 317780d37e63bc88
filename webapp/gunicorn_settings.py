"""gunicorn's settings. There is no access log, because addresses hold participants' tokens."""

import os

worker_class = "webapp.worker.Worker"
# The web worker is light, but SQLite has one writer and small PostgreSQL plans have few connections.
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
threads = 256  # started only as needed; a half-sent request holds one
worker_connections = 4000
keepalive = 95  # longer than Heroku's router keeps a connection, so that it never reuses one that we are closing
graceful_timeout = 20
preload_app = True
control_socket_disable = True
loglevel = "warning"
