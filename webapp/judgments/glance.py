"""A quick check for someone who is typing, in which Markdown is rendered for one case alone.

It finds no problem that a whole check would not, and its study must never be launched.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

glanced_at: ContextVar[int | None] = ContextVar("glanced_at", default=None)


@contextmanager
def glancing(place: int | None) -> Iterator[None]:
    """`place` is among the study's cases. With None, the check is whole."""
    token = glanced_at.set(place)
    try:
        yield
    finally:
        glanced_at.reset(token)


def stand_in(likeness: str) -> str:
    """The text of each other case. It differs wherever the real texts might, so that conditions do not seem alike."""
    return f"<p>This case is shown once the whole draft passes its check.</p><!-- {hash(likeness)} -->"
