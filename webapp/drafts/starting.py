"""The ways to start a draft."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from analysis.errors import InputError
from webapp.database import read
from webapp.drafts import editing, store
from webapp.drafts.forms import read_keys
from webapp.drafts.uploads import split_study
from webapp.studies.gallery import find_example

SHOWN_ROWS = 5


class Glimpse(NamedTuple):
    """The top of an uploaded table, and a guess at what its columns are."""

    file: str
    rows: int
    first_values: dict[str, list[str]]
    guesses: dict[str, str]

    @property
    def options(self) -> list[tuple[str, str]]:
        return [(column, column) for column in self.first_values]


def from_example(name: str, example_name: str) -> None:
    example = find_example(example_name)
    store.create_draft(name, _renamed(example.text(), name), example.files())


def from_copy(name: str, original: str) -> None:
    with read() as connection:
        files = store.file_contents(connection, original) if store.find_draft(connection, original) else {}
    store.create_draft(name, _renamed(store.read_draft(original).text, name), files)


def from_study_file(name: str, uploaded: Mapping[str, bytes]) -> None:
    text, files = split_study(uploaded)
    store.create_draft(name, _renamed(text, name), files)


def from_table(name: str, uploaded: Mapping[str, bytes]) -> None:
    """The draft has no text until `around_table` has written one."""
    if len(uploaded) != 1:
        raise InputError("Upload one table here. Images and other tables can be added afterwards.")
    store.discard_unwritten(name)
    store.create_draft(name, "", uploaded)


def glimpse(name: str, encoding: str) -> Glimpse:
    """This reads the table, so it is for the checker."""
    from analysis.tables import read_table
    from webapp.studies.starter import guess_columns

    file, content = _only_file(name)
    table = read_table(content, file, encoding=encoding)
    first_values = {column: [text[:60] for text in table.text(column).head(SHOWN_ROWS)] for column in table.columns}
    return Glimpse(file, len(table.text(table.columns[0])), first_values, guess_columns(table))


def around_table(name: str, encoding: str, missing: list[str], chosen: dict[str, str | None]) -> str:
    """The text of a study of the draft's table. This is for the checker too."""
    from analysis.tables import read_table
    from webapp.studies import starter

    file, content = _only_file(name)
    table = read_table(content, file, encoding=encoding, missing=missing)
    return starter.around_table(name, table, file, encoding=encoding, chosen=chosen, label=str.capitalize)


def _only_file(name: str) -> tuple[str, bytes]:
    with read() as connection:
        files = store.file_contents(connection, name)
    if not files:
        raise InputError("The table did not arrive. Start again.")
    return next(iter(files.items()))


def _renamed(text: str, name: str) -> str:
    """A text that cannot be read is taken as it is, and the editor shows why."""
    with suppress(InputError):
        if read_keys(text).get("name", name) != name:
            return editing.with_value(text.replace("\r\n", "\n"), ("name",), name)
    return text or "\n"
