"""Watch and steer running studies, from behind a login."""

import os

from flask import Flask


def register(app: Flask) -> None:
    from webapp.dashboard import access, login, views

    app.config.setdefault(access.SECRET, os.environ.get(access.SECRET, ""))
    app.register_blueprint(login.bp)
    app.register_blueprint(views.bp)
