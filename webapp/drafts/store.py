"""Keep drafts in the database. A change to the text names the version that it rests on, so none is lost unseen."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import Connection, Row, delete, exc, func, insert, select, update

from analysis.errors import InputError
from webapp import clock
from webapp.database import read, write
from webapp.drafts.tables import draft_files, drafts
from webapp.drafts.uploads import check_total
from webapp.studyfile import toml
from webapp.studyfile.section import NAME_PATTERN


@dataclass(frozen=True)
class Draft:
    name: str
    title: str
    text: str
    version: str
    updated_at: int


class Overtaken(Exception):
    """The draft has changed since the version that an edit rests on."""


def find_draft(connection: Connection, name: str) -> Draft | None:
    if not re.fullmatch(NAME_PATTERN, name):
        return None
    row = connection.execute(select(drafts).where(drafts.c.name == name)).first()
    return Draft(**row._mapping) if row else None


def read_draft(name: str) -> Draft:
    with read() as connection:
        draft = find_draft(connection, name)
    if draft is None:
        raise InputError(f'The draft "{name}" has been deleted.')
    return draft


def list_drafts(connection: Connection) -> list[Row]:
    """The name, title and time of each, with the latest first."""
    query = select(drafts.c.name, drafts.c.title, drafts.c.updated_at).order_by(drafts.c.updated_at.desc())
    return list(connection.execute(query))


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError("Give a name of up to 64 letters, digits, - and _, with no spaces.")


def create_draft(name: str, text: str, files: Mapping[str, bytes]) -> None:
    check_name(name)
    check_total({file: len(content) for file, content in files.items()})
    row = {"name": name, "title": "", **_text_columns(text), **_new_version()}
    try:
        with write(may_erase=False) as connection:
            connection.execute(insert(drafts), row)
    except exc.IntegrityError as error:
        raise InputError(f'There is a study named "{name}" already. Choose another name.') from error
    add_files(name, files)


def save_text(name: str, text: str, *, based_on: str) -> str:
    """Return the new version. Sending the same text again changes nothing, whichever version it names."""
    columns = _text_columns(text) | _new_version()
    with write(may_erase=False) as connection:
        current = _lock(connection, name)
        if current.text == columns["text"]:
            return current.version
        if current.version != based_on:
            raise Overtaken
        connection.execute(update(drafts).where(drafts.c.name == name).values(columns))
    return str(columns["version"])


def delete_draft(name: str) -> None:
    with write() as connection:
        connection.execute(delete(drafts).where(drafts.c.name == name))


def discard_unwritten(name: str) -> bool:
    """Delete a draft that is only an uploaded table. Return whether the name is now free of drafts."""
    with write() as connection:
        connection.execute(delete(drafts).where(drafts.c.name == name, drafts.c.text == ""))
        return find_draft(connection, name) is None


def file_sizes(connection: Connection, name: str) -> dict[str, int]:
    query = select(draft_files.c.name, draft_files.c.size).where(draft_files.c.draft == name)
    return {row.name: row.size for row in connection.execute(query.order_by(draft_files.c.name))}


def file_contents(connection: Connection, name: str) -> dict[str, bytes]:
    query = select(draft_files.c.name, draft_files.c.content).where(draft_files.c.draft == name)
    return {row.name: row.content for row in connection.execute(query.order_by(draft_files.c.name))}


def file_by_digest(connection: Connection, name: str, digest: str) -> bytes | None:
    query = select(draft_files.c.content).where(draft_files.c.draft == name, draft_files.c.digest == digest)
    return connection.scalar(query.limit(1))


def add_files(name: str, files: Mapping[str, bytes]) -> None:
    """A file replaces one of its name. Each has its own transaction, so that no participant waits for them all."""
    with read() as connection:
        check_total(file_sizes(connection, name) | {file: len(content) for file, content in files.items()})
    for file, content in files.items():
        row = {"draft": name, "name": file, "digest": sha256(content).hexdigest(), "size": len(content)}
        with write() as connection:
            _drop_file(connection, name, file)
            connection.execute(insert(draft_files), {**row, "content": content})


def remove_file(name: str, file: str) -> None:
    with write() as connection:
        _drop_file(connection, name, file)


def _drop_file(connection: Connection, name: str, file: str) -> None:
    _lock(connection, name)
    this = (draft_files.c.draft == name, draft_files.c.name == file.replace("\0", ""))
    if connection.scalar(select(func.count()).where(*this)):  # a deletion makes SQLite clear its log
        connection.execute(delete(draft_files).where(*this))
    connection.execute(update(drafts).where(drafts.c.name == name).values(_new_version()))


def _lock(connection: Connection, name: str) -> Draft:
    row = connection.execute(select(drafts).where(drafts.c.name == name).with_for_update()).first()
    if row is None:
        raise InputError(f'The draft "{name}" has been deleted.')
    return Draft(**row._mapping)


def _new_version() -> dict[str, object]:
    return {"version": secrets.token_hex(8), "updated_at": clock.now()}


def _text_columns(text: str) -> dict[str, object]:
    """A text with problems is kept like any other. Its title is noted if it can be read."""
    text = text.replace("\r\n", "\n").replace("\0", "")
    if len(text.encode()) > toml.MAX_BYTES:
        raise toml.Unreadable(toml.TOO_LARGE)
    columns: dict[str, object] = {"text": text}
    with suppress(toml.Unreadable):
        title = toml.parse(text).get("title")
        if isinstance(title, str):
            columns["title"] = title[:200].replace("\0", "")
    return columns
