from flask import Flask


def create_app(config=None):
    from webapp import commands

    app = Flask(__name__)
    commands.register(app)
    return app
