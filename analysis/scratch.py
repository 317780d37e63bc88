"""Private folders for work in progress. One that a kill leaves behind is removed by the next run."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import portalocker

PREFIX = ".laybench-partial-"
_AT_ONCE = portalocker.LOCK_EX | portalocker.LOCK_NB


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that only this user can reach, inside `parent` or the system's temporary folder."""
    parent = parent or Path(tempfile.gettempdir())
    remove_abandoned(parent)
    private = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    try:
        # The system releases this lock however the process ends, which tells others that the folder is abandoned.
        with (private / "lock").open("wb") as lock:
            with suppress(portalocker.LockException):  # a network disk may have no locks, and then nothing is swept
                portalocker.lock(lock, _AT_ONCE)
            (private / "work").mkdir()
            yield private / "work"
    finally:
        _remove(private)


def remove_abandoned(parent: Path) -> None:
    """Remove the scratch folders in `parent` whose processes have ended."""
    for private in parent.glob(f"{PREFIX}*"):
        if _is_abandoned(private):
            _remove(private)


def _is_abandoned(private: Path) -> bool:
    try:
        if private.is_symlink() or not (private / "work").is_dir():  # its maker may not have taken the lock yet
            return False
        with (private / "lock").open("rb") as lock:
            portalocker.lock(lock, _AT_ONCE)
    except (OSError, portalocker.LockException):
        return False
    return True


def _remove(private: Path) -> None:
    """The lock goes last, so that a removal that is itself cut short can be finished."""
    shutil.rmtree(private / "work", ignore_errors=True)
    if not (private / "work").exists():
        shutil.rmtree(private, ignore_errors=True)
