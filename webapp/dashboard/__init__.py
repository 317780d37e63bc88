"""Watch and steer running studies, from behind a login."""

import os

from flask import Flask

from webapp.dashboard import access, job_views, login, views


def register(app: Flask) -> None:
    app.config.setdefault(access.SECRET, os.environ.get(access.SECRET, ""))
    for module in (login, views, job_views):
        app.register_blueprint(module.bp)
