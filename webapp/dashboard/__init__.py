"""Watch and steer running studies, from behind a login."""

import os

from flask import Flask

from webapp.dashboard import access, login, views


def register(app: Flask) -> None:
    app.config.setdefault(access.SECRET, os.environ.get(access.SECRET, ""))
    app.register_blueprint(login.bp)
    app.register_blueprint(views.bp)
