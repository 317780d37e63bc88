"""A second process, which loads its libraries while this one does, and then takes half of each list of tasks.

A pool that started when the tasks were ready would spend longer on its imports than on them.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from analysis.progress import track

Value = TypeVar("Value")

_helper: ContextVar[subprocess.Popen | None] = ContextVar("helper", default=None)


def has_second_core() -> bool:
    return (os.cpu_count() or 1) > 1


@contextmanager
def second_core(*modules: str) -> Iterator[None]:
    """While the block runs, `share` has a helper. It imports the `modules` at once."""
    if not has_second_core():
        yield
        return
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *modules],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    token = _helper.set(helper)
    try:
        yield
    finally:
        _helper.reset(token)
        helper.kill()
        helper.communicate()


def share(tasks: Mapping[str, Callable[[], Value]], description: str) -> dict[str, Value]:
    """Each task's value, showing progress. Tasks and values must pickle, and no task may depend on another.

    >>> share({"nothing": int, "empty": str}, "Making")
    {'nothing': 0, 'empty': ''}
    """
    helper = _helper.get()
    if helper is None or len(tasks) < 2:
        return {name: task() for name, task in track(tasks.items(), description)}
    theirs = {name: tasks[name] for name in list(tasks)[1::2]}
    ours = [name for name in tasks if name not in theirs]
    with ThreadPoolExecutor(1) as thread, threadpool_limits(1):
        reply = thread.submit(_ask, helper, pickle.dumps(theirs))
        try:
            values = {name: tasks[name]() for name in track(ours, description)}
            values |= reply.result()
        except BaseException:
            helper.kill()  # or leaving the block would wait for its reply
            raise
    return {name: values[name] if name in values else task() for name, task in tasks.items()}


def _ask(helper: Any, request: bytes) -> dict[str, Any]:
    """Nothing if the helper has ended, as it does on any error. Its tasks then run here, where the error shows."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        helper.stdin.write(request)
        helper.stdin.flush()
        return pickle.load(helper.stdout)
    return {}


def _serve(modules: Sequence[str]) -> None:
    """It ends with its input, so it does not outlive a parent that was killed."""
    gc.set_threshold(20_000)  # or the garbage collector would scan the large imports again and again
    for module in modules:
        import_module(module)
    with threadpool_limits(1):
        while True:
            tasks = pickle.load(sys.stdin.buffer)
            sys.stdout.buffer.write(pickle.dumps({name: task() for name, task in tasks.items()}))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(sys.argv[1:])
