"""A process beside the web worker, in which tables are read and templates are filled in.

So the worker loads no pandas, and whatever a study does can be stopped. The process stays while someone is writing,
because starting one takes longer than a check.
"""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from flask import Flask

from analysis.errors import InputError
from webapp.jobs.running import is_in_process
from webapp.subprocesses import checker_command, child_environment

TIME_LIMIT_SECONDS = 20  # with the wait for a turn, inside Heroku's 30
WAIT_SECONDS = 5
MEMORY_LIMIT_MB = 1000
IDLE_SECONDS = 600
POLL_SECONDS = 0.2

Value = TypeVar("Value")


class Stopped(InputError):
    """The work took too much time or memory."""


class Busy(InputError):
    """Other work has the process."""


class Checker:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._used_at = 0.0

    def call(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Return what a module's function returns in the process, or raise its `InputError`."""
        if is_in_process():
            return function(*arguments)
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise Busy("Another study is being checked. Try again in a moment.")
        try:
            value, complaint = self._ask((function, arguments))
        finally:
            self._used_at = time.monotonic()
            self._turn.release()
        if complaint:
            raise InputError(complaint)
        return value

    def warm_up(self) -> None:
        """Start the process now, so that the first edit does not wait for it."""
        if not is_in_process() and self._turn.acquire(blocking=False):
            try:
                self._running()
            finally:
                self._turn.release()

    def stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process as process:  # which closes its pipes and waits
                process.kill()
            self._process = None

    def _ask(self, request: object) -> tuple[Any, str]:
        process = self._running()
        assert process.stdin and process.stdout
        answered = threading.Event()
        threading.Thread(target=_hold_to_limits, args=(process, answered), daemon=True).start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop()
            limits = f"{TIME_LIMIT_SECONDS} seconds and {MEMORY_LIMIT_MB:,} MB of memory"
            raise Stopped(f"This could not be checked within {limits}.") from error
        finally:
            answered.set()

    def _running(self) -> "subprocess.Popen[bytes]":
        self._used_at = time.monotonic()
        if self._process is None or self._process.poll() is not None:
            self.stop()
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(checker_command(), env=child_environment(), stdin=pipe, stdout=pipe)
            threading.Thread(target=self._stop_when_idle, args=(self._process,), daemon=True).start()
        return self._process

    def _stop_when_idle(self, process: "subprocess.Popen[bytes]") -> None:
        while self._process is process:
            time.sleep(IDLE_SECONDS / 10)
            with self._turn:
                if self._process is process and time.monotonic() - self._used_at > IDLE_SECONDS:
                    self.stop()


def checker_of(app: Flask) -> Checker:
    return app.extensions.setdefault("checker", Checker())


def answer_calls(app: Flask) -> None:
    """The process's own side. It ends when the worker closes the pipe."""
    replies = sys.stdout.buffer
    sys.stdout = sys.stderr  # so that nothing a library prints gets among the replies
    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        reply: tuple[object, str]
        try:
            with app.app_context():
                reply = (function(*arguments), "")
        except InputError as error:
            reply = (None, str(error))
        except Exception:
            app.logger.exception("%s failed.", function.__name__)
            reply = (None, "This could not be checked, because of a fault in Laybench. The server's log has more.")
        pickle.dump(reply, replies)
        replies.flush()


def _hold_to_limits(process: "subprocess.Popen[bytes]", answered: threading.Event) -> None:
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    with suppress(psutil.Error):
        while not answered.wait(POLL_SECONDS):
            if time.monotonic() > deadline or psutil.Process(process.pid).memory_info().rss > MEMORY_LIMIT_MB * 10**6:
                process.kill()
                return
