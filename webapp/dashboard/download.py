"""The export as a zip file. It is complete before its first byte is sent, so its length can be promised."""

import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import current_app

from analysis.scratch import scratch_folder
from webapp.subprocesses import child_environment, laybench_command

TIME_LIMIT_MINUTES = 15

_one_at_a_time = threading.Lock()  # a worker's other threads stay free for participants


class Busy(Exception):
    """This worker is already making a download."""


class ExportFailed(Exception):
    """The cause is in the server's log."""


def zipped_export(name: str) -> IO[bytes]:
    """An open file that has no name on disk, and so is gone once it is closed."""
    if not _one_at_a_time.acquire(blocking=False):
        raise Busy
    try:
        with scratch_folder() as scratch:
            _export(name, scratch / name)
            return _zip(scratch)
    except (OSError, subprocess.SubprocessError) as error:
        current_app.logger.error("The export of %s failed: %s", name, getattr(error, "stderr", None) or error)
        raise ExportFailed from error
    finally:
        _one_at_a_time.release()


def _zip(folder: Path) -> IO[bytes]:
    with ExitStack() as on_failure:
        archive = on_failure.enter_context(TemporaryFile())
        with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
            for path in sorted(folder.rglob("*")):
                zipped.write(path, path.relative_to(folder))
        archive.seek(0)
        on_failure.pop_all()
    return archive


def _export(name: str, folder: Path) -> None:
    """In a process of its own, which yields the processor to participants and takes its libraries with it."""
    subprocess.run(
        laybench_command("export", name, "--out", str(folder)),
        env=child_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=TIME_LIMIT_MINUTES * 60,
        check=True,
    )
