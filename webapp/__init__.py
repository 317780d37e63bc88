"""The web application: studies, participants, recruiters, pay, export and the commands."""

from collections.abc import Mapping
from typing import Any

from flask import Flask


def create_app(config: Mapping[str, Any] | None = None) -> Flask:
    """Build the application. Nothing is read from or written to the database here."""
    from webapp import commands, dashboard, errors, headers, hosting, public_address
    from webapp.participants import entry_views, kiosk_views, step_views

    app = create_bare_app(config)
    for part in (hosting, headers, errors, dashboard, commands):
        part.register(app)
    for blueprint in (entry_views.bp, step_views.bp, kiosk_views.bp, public_address.bp):
        app.register_blueprint(blueprint)
    return app


def create_bare_app(config: Mapping[str, Any] | None = None) -> Flask:
    """The settings and the database alone. Pages and commands take far longer to load."""
    from webapp import clock, paths
    from webapp.database import engine

    app = Flask(
        __name__,
        template_folder=paths.TEMPLATES,
        static_folder=paths.STATIC,
    )
    app.config.update(MAX_CONTENT_LENGTH=256 * 1024, CLOCK=clock.system_ms, RANDOM=None)
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 600  # one sitting's pages share their files, and an upgrade soon shows
    app.config.update(config or {})
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    engine.register(app)
    return app
