"""Start Laybench in another process: the same code on the same database, whatever is in the current folder."""

import os
import sys
from pathlib import Path

from webapp.database import db
from webapp.paths import CHECKOUT

PYTHON = [sys.executable, "-P"]  # without -P, a user's analysis.py would be imported in place of our package


def job_command(folder: Path) -> list[str]:
    """The command line that does the job in `folder`, and ends when this process does."""
    return [*PYTHON, "-c", "from webapp.__main__ import do_job; do_job()", str(os.getpid()), str(folder)]


def checker_command() -> list[str]:
    """The command line of the process that checks drafts for this one."""
    return [*PYTHON, "-c", "from webapp.__main__ import check_drafts; check_drafts()", str(os.getpid())]


def child_environment() -> dict[str, str]:
    environment = dict(os.environ)
    environment["DATABASE_URL"] = db.engine.url.render_as_string(hide_password=False)
    if CHECKOUT:
        folders = [str(CHECKOUT), os.environ.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(folder for folder in folders if folder)
    return environment
