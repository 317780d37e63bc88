"""The `laybench` command."""

import atexit
import gc
import importlib
import os
import sys
from pathlib import Path

from analysis.processes import end_with_parent, exit_when_stopped, yield_the_processor
from webapp import create_app

ABOUT = "Test whether a risk score predicts any better, or more fairly, than ordinary people."


def _prepare_process() -> None:
    """Call this before the large imports, which are what the garbage collector would scan again and again."""
    os.environ["PYTHONSAFEPATH"] = "1"  # so that no child process imports a user's script in place of a library
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # or Python would scan everything once more, just before the system takes it back


def main() -> None:
    _prepare_process()
    from webapp.commands import GroupedCommands, write_utf8

    write_utf8()
    group = GroupedCommands(create_app=create_app, add_default_commands=False, add_version_option=False, help=ABOUT)
    group.main(windows_expand_args=False)  # or a pattern of columns, such as "r*", would become names of files


def do_job() -> None:
    """The process of one of the dashboard's jobs. Its arguments are the server's process id and the job's folder."""
    _prepare_process()
    from webapp.jobs.work import Desk, perform

    parent_id, folder = sys.argv[1:]
    end_with_parent(int(parent_id))
    desk = Desk(Path(folder))
    app = create_app()
    if desk.read_request().is_heavy:
        yield_the_processor()
    with exit_when_stopped(), app.app_context():
        perform(desk)


def check_drafts() -> None:
    """The process in which a web worker has drafts checked. Its argument is the worker's process id."""
    _prepare_process()
    from webapp.drafts.checker import answer_calls

    end_with_parent(int(sys.argv[1]))
    importlib.import_module("webapp.judgments.freeze")  # now, while nobody is waiting
    app = create_app()
    yield_the_processor()
    with exit_when_stopped():
        answer_calls(app)


if __name__ == "__main__":
    main()
