"""The `laybench` command."""

import os

from flask.cli import FlaskGroup

from webapp import create_app
from webapp.commands import write_utf8

ABOUT = "Test whether a risk score predicts any better, or more fairly, than ordinary people."


def main() -> None:
    os.environ["PYTHONSAFEPATH"] = "1"  # so that no child process imports a user's script in place of a library
    write_utf8()
    group = FlaskGroup(create_app=create_app, add_default_commands=False, add_version_option=False, help=ABOUT)
    group.main(windows_expand_args=False)  # or a pattern of columns, such as "r*", would become names of files


if __name__ == "__main__":
    main()
