"""Start Laybench in another process: the same code on the same database, whatever is in the current folder."""

import os
import sys

from webapp.database import db
from webapp.paths import CHECKOUT

PYTHON = [sys.executable, "-P"]  # without -P, a user's analysis.py would be imported in place of our package


def laybench_command(*arguments: str) -> list[str]:
    """The command line of a Laybench command that ends when this process does."""
    program = [
        "from analysis.processes import end_with_parent",
        "from webapp.__main__ import main",
        f"end_with_parent({os.getpid()})",
        "main()",
    ]
    return [*PYTHON, "-c", "; ".join(program), *arguments]


def child_environment() -> dict[str, str]:
    environment = dict(os.environ)
    environment["DATABASE_URL"] = db.engine.url.render_as_string(hide_password=False)
    if CHECKOUT:
        folders = [str(CHECKOUT), os.environ.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(folder for folder in folders if folder)
    return environment
