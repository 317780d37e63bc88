"""Watch and steer running studies, from behind a login."""

import os

from flask import Flask

from webapp.dashboard import (
    access,
    editor,
    erase_views,
    job_views,
    launching,
    login,
    new_study,
    pay_views,
    people_views,
    preview_views,
    recruit_views,
    result_views,
    server_views,
    views,
)


def register(app: Flask) -> None:
    app.config.setdefault(access.SECRET, os.environ.get(access.SECRET, ""))
    for module in (
        login,
        views,
        job_views,
        new_study,
        editor,
        preview_views,
        launching,
        recruit_views,
        people_views,
        pay_views,
        erase_views,
        result_views,
        server_views,
    ):
        app.register_blueprint(module.bp)
