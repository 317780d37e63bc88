"""What a host and its proxy need: a health check, and the address that the browser used."""

from flask import Flask, Response
from sqlalchemy import select
from werkzeug.middleware.proxy_fix import ProxyFix

from webapp.database import read
from webapp.database.tables import keys


def register(app: Flask) -> None:
    # A client that invents these headers misleads only itself: no reply that uses them is cached or stored.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1, x_host=1)  # type: ignore[method-assign]
    app.add_url_rule("/health", view_func=health)


def health() -> Response:
    with read() as connection:
        connection.execute(select(keys.c.name).limit(1))
    return Response("ok\n", content_type="text/plain")
