"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

SECONDS_BETWEEN_LINES = 2.0

Item = TypeVar("Item")
Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """While the block runs, progress is not printed. `listener` gets the description, the steps done and the total."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress(description: str, *, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show progress while the block runs. Yields `advance(steps=1)`. Without a total, the bar only shows life."""
    listener = _listener.get()
    if listener:
        yield _advance_for(listener, description, total)
        return
    from rich.console import Console  # here, since most commands and the server never show progress
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(description, total=total)
        done = 0
        last_line = time.monotonic()

        def advance(steps: int = 1) -> None:
            nonlocal done, last_line
            done += steps
            bar.advance(task, steps)
            if bar.disable and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
                share = f"{done:,} of {total:,}" if total else f"{done:,}"
                console.out(f"{description}: {share}", highlight=False)
                last_line = time.monotonic()

        yield advance


def _advance_for(listener: Listener, description: str, total: int | None) -> Callable[..., None]:
    done = 0

    def advance(steps: int = 1) -> None:
        nonlocal done
        done += steps
        listener(description, done, total)

    advance(0)
    return advance


def track(items: Iterable[Item], description: str, *, total: int | None = None) -> Iterator[Item]:
    """Go through `items`, showing progress.

    >>> sum(track(range(4), "Adding"))
    6
    """
    with progress(description, total=len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance()
