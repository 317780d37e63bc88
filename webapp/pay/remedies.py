"""A remedy names a command in a terminal, and a button or a page on the dashboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from flask import has_request_context

_is_for_dashboard = ContextVar("is_for_dashboard", default=False)


@contextmanager
def for_dashboard() -> Iterator[None]:
    """For work that the dashboard has done outside a request."""
    token = _is_for_dashboard.set(True)
    try:
        yield
    finally:
        _is_for_dashboard.reset(token)


def remedy(*, command: str, page: str) -> str:
    return page if has_request_context() or _is_for_dashboard.get() else command


def again() -> str:
    return remedy(command="Run this again", page="Check again")


def resolving_as(study: str, target: str, outcome: str) -> str:
    return remedy(
        command=f"laybench pay {study} --resolve {target} --as {outcome}", page=f'resolve "{target}" as {outcome}'
    )


def pay_run(study: str) -> str:
    return remedy(command=f"`laybench pay {study}`", page="the Pay page")
