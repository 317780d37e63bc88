"""Show lists, and ask before anything that cannot be undone."""

from collections.abc import Mapping, Sequence

import click


def agreed(question: str, yes: bool) -> bool:
    """With nobody there to answer, the command stops and fails, so that a script cannot take silence for success."""
    if yes or click.confirm(question):
        return True
    click.echo("Stopped.")
    return False


def show_lists(lists: Mapping[str, Sequence[str]]) -> None:
    for heading, lines in lists.items():
        if lines:
            click.echo("\n  ".join([f"{heading} ({len(lines):,}):", *lines]))
