"""The export as a zip file. It is complete before its first byte is sent, so its length can be promised."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import current_app

from webapp.database import db

TIME_LIMIT_MINUTES = 15
# A process of its own, which yields the processor to participants and takes its libraries with it when it ends.
LAYBENCH = [sys.executable, "-c", "from webapp.commands import main; main()"]

_one_at_a_time = threading.Lock()  # a worker's other threads stay free for participants


class Busy(Exception):
    """This worker is already making a download."""


class ExportFailed(Exception):
    """The cause is in the server's log."""


def zipped_export(name: str) -> BinaryIO:
    """An open file that has no name on disk, and so is gone once it is closed."""
    if not _one_at_a_time.acquire(blocking=False):
        raise Busy
    try:
        with TemporaryDirectory(prefix="laybench-download-") as scratch:
            folder, archive = Path(scratch) / name, Path(scratch) / f"{name}.zip"
            _export(name, folder)
            with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
                for path in sorted(folder.rglob("*")):
                    zipped.write(path, path.relative_to(scratch))
            return archive.open("rb")
    except (OSError, subprocess.SubprocessError) as error:
        current_app.logger.error("The export of %s failed: %s", name, getattr(error, "stderr", None) or error)
        raise ExportFailed from error
    finally:
        _one_at_a_time.release()


def _export(name: str, folder: Path) -> None:
    subprocess.run(
        [*LAYBENCH, "export", name, "--out", str(folder)],
        env={**os.environ, "DATABASE_URL": db.engine.url.render_as_string(hide_password=False)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=TIME_LIMIT_MINUTES * 60,
        check=True,
    )
