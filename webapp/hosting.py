"""What a host and its proxy need: a health check, the address that the browser used, and settings that make sense."""

import os
import re

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from werkzeug.middleware.proxy_fix import ProxyFix

from analysis.errors import InputError
from webapp.database import write
from webapp.database.servers import running_server
from webapp.database.tables import studies

DEFAULT_PORT = 8000
_ORIGIN = re.compile(r"(https?://(?:[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?)/*")


def register(app: Flask) -> None:
    # A client that invents these headers misleads only itself: no reply that uses them is cached or stored.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1, x_host=1)  # type: ignore[method-assign]
    app.add_url_rule("/health", view_func=health)
    if is_dyno():
        app.before_request(_insist_on_https)


def health() -> Response:
    """Wait for the locks that a participant's request needs, and change nothing."""
    every_study = select(studies.c.id).order_by(studies.c.id).with_for_update(read=True)
    with write(may_erase=False) as connection:
        connection.execute(every_study).all()
    return Response("ok\n", content_type="text/plain")


def public_url(given: str | None = None) -> str | None:
    """Where people reach the server: `given` by --url, or else PUBLIC_URL. None if neither is set."""
    name = "--url" if given else "PUBLIC_URL"
    value = given or os.environ.get("PUBLIC_URL", "")
    if not value.strip():
        return None
    found = _ORIGIN.fullmatch(value.strip().lower())
    if not found or int(found[2] or 0) > 65535:
        raise InputError(
            f'{name} is "{value}". Give the scheme and the host alone, such as https://study.example.edu, '
            "since Laybench cannot be served under a path."
        )
    return found[1]


def base_url(port: int | None = None) -> str:
    """Where printed links start: PUBLIC_URL, or else the given port, the running server's, or the default one."""
    address = public_url()
    if address:
        return address
    if port:
        return f"http://127.0.0.1:{port}"
    return running_server() or f"http://127.0.0.1:{DEFAULT_PORT}"


def is_dyno() -> bool:
    return "DYNO" in os.environ


def vanishing_disk(command: str) -> str:
    """What to tell someone who writes files on a dyno."""
    return (
        "A dyno's files vanish when it stops. Run this on your own computer: "
        f"DATABASE_URL=$(heroku config:get DATABASE_URL) laybench {command}"
    )


def _insist_on_https() -> ResponseReturnValue | None:
    """Heroku's router passes plain HTTP on, and leaves the redirect to the application."""
    if request.headers.get("X-Forwarded-Proto") == "http":
        return redirect(request.url.replace("http:", "https:", 1), 308)
    return None
