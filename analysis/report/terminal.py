"""The short form of a report, for the terminal."""

import re
import sys

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from analysis.report.document import Report
from analysis.report.parts import Answer, Finding, Note, Table

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
UNLIMITED = 10_000


def print_report(report: Report) -> None:
    """Print the title, the answer, the headline tables and findings, and the notes."""
    console = _console()
    console.print(_text(report.title, "bold"), soft_wrap=True)
    if report.warning:
        console.print(_text(report.warning, "bold yellow"), soft_wrap=True)
    for part in report.parts:
        if isinstance(part, Answer):
            console.print(*map(_text, part.sentences), sep="\n")
        elif isinstance(part, Table) and part.headline:
            print_table(part)
    for part in report.parts:
        if isinstance(part, Finding) and part.headline:
            console.print(_text(part.topic, "bold"), *map(_text, part.sentences), sep="\n")
        elif isinstance(part, Note):
            console.print(_text(f"Note: {part.text}"), soft_wrap=True)


def print_table(table: Table) -> None:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, column in enumerate(table.columns):
        shown.add_column(_text(column), justify="left" if index < table.labels else "right", overflow="fold")
    for row in table.rows:
        numbers = (cell.partition("\n")[0] for cell in row[table.labels :])
        shown.add_row(*map(_text, [*row[: table.labels], *numbers]))
    console = _console()
    console.line()
    console.print(_text(table.title, "bold"), soft_wrap=True)
    console.print(shown)


def _console() -> Console:
    console = Console()
    if not console.is_terminal:
        console.width = UNLIMITED
    return console


def _text(text: str, style: str = "") -> Text:
    """Users' text is neither markup nor an escape sequence, and an old code page must not stop the command."""
    encoding = sys.stdout.encoding or "utf-8"
    return Text(CONTROL_CHARACTERS.sub(" ", text).encode(encoding, "replace").decode(encoding), style=style)
