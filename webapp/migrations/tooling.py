"""The application with Flask-Migrate's commands, for whoever changes the schema.

flask --app webapp.migrations.tooling db upgrade
flask --app webapp.migrations.tooling db migrate --rev-id 0002 -m "what changes"
"""

from flask_migrate import Migrate

from webapp import create_app
from webapp.database import db
from webapp.database.migrate import MIGRATIONS

app = create_app()
Migrate(app, db, directory=str(MIGRATIONS))
