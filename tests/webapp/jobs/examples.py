"""Work for the tests of jobs, which another process can import."""

import os
from pathlib import Path

from analysis.errors import InputError
from analysis.progress import progress
from tests.support.waiting import wait_until


def write_text(work, *, name, text, times=1):
    (work.folder / name).write_text(text * times, encoding="utf-8")
    return {"process": os.getpid()}


def refuse(work):
    work.say("Approved 3.")
    raise InputError("The <b>account</b> is empty.")


def crash(work):
    work.say("Approved 3.")
    os._exit(9)


def count_until(work, *, signal):
    with progress("Counting sheep", total=7):
        wait_until(Path(signal).exists)
    (work.folder / "sheep.txt").write_text("seven", encoding="utf-8")
