"""gunicorn's settings. There is no access log, because addresses hold participants' tokens."""

import os

worker_class = "gthread"
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
threads = 8
worker_connections = 2000
keepalive = 30
preload_app = True
control_socket_disable = True
loglevel = "warning"
