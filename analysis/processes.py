"""A stopped command tidies up, and leaves no process behind."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil

# Windows has no SIGHUP, and the others have no SIGBREAK.
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def exit_when_stopped() -> Iterator[None]:
    """Let `kill` or a closed terminal unwind the block, as Ctrl+C does. A signal that `nohup` ignores stays ignored."""
    taken = []
    if threading.current_thread() is threading.main_thread():
        taken = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _exit)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _exit(number: int, _frame: object) -> NoReturn:
    sys.exit(128 + number)


def end_with_parent(parent_id: int) -> None:
    """Stop this process once the one that started it has gone, even if that was killed without warning."""
    threading.Thread(target=_watch, args=(parent_id,), daemon=True).start()


def _watch(parent_id: int) -> None:
    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.NoSuchProcess:
        pass
    psutil.Process().terminate()


def yield_the_processor() -> None:
    """Let participants on this machine come first."""
    with suppress(psutil.AccessDenied):  # the priority is lower already
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 15)
