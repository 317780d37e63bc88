"""Find the tables of a published release, in a folder or a zip file."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from analysis.errors import InputError
from analysis.tables import Table, read_table_bytes
from analysis.tables.reading import file_bytes

MAX_ENTRIES = 20_000
MAX_ARCHIVE_BYTES = 200_000_000
MAX_MEMBER_BYTES = 50_000_000
# RuntimeError is what zipfile raises for a password or an unknown compression.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, UnicodeError)


def read_release(path: Path, names: Sequence[str], *, encoding: str = "utf-8") -> dict[str, Table]:
    files = release_files(path, names)
    return {name: read_table_bytes(data, place, encoding=encoding) for name, (data, place) in files.items()}


def release_files(path: Path, names: Sequence[str], optional: Sequence[str] = ()) -> dict[str, tuple[bytes, str]]:
    """The content and place of the named files, which may be further down. No other file is opened or unpacked."""
    if path.is_dir():
        found = _choose(path, list(islice(_walk(path), MAX_ENTRIES + 1)), names, optional)
        return {name: (file_bytes(path / entry), str(path / entry)) for name, entry in found.items()}
    try:
        if path.stat().st_size > MAX_ARCHIVE_BYTES:
            raise InputError(f"{path} is over {MAX_ARCHIVE_BYTES // 10**6} MB. Unpack it, and give the folder.")
        with zipfile.ZipFile(path) as archive:
            found = _choose(path, archive.namelist(), names, optional)
            return {name: (_unpack(path, archive, entry), f"{path}/{entry}") for name, entry in found.items()}
    except ZIP_FAULTS as error:
        raise InputError(
            f"{path} could not be read as a zip file ({error}). Give the release's whole zip file, or its folder."
        ) from error


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from ((Path(parent).relative_to(folder) / name).as_posix() for name in files + folders)


def _choose(path: Path, entries: Sequence[str], names: Sequence[str], optional: Sequence[str]) -> dict[str, str]:
    """Match names to entries, in any letter case. All must be in one folder, so that two releases never mix."""
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{path} holds over {MAX_ENTRIES:,} files. Give the release's own folder.")
    wanted = {name.casefold(): name for name in (*names, *optional)}
    folders: dict[PurePosixPath, dict[str, str]] = {}
    for entry in entries:
        file = PurePosixPath(entry.replace("\\", "/"))
        name = wanted.get(file.name.casefold())
        if name and "__MACOSX" not in file.parts:
            if name in folders.setdefault(file.parent, {}):
                raise InputError(f"{path} holds {entry} twice. Remove the copy that is not wanted.")
            folders[file.parent][name] = entry
    whole = sorted(folder for folder, found in folders.items() if found.keys() >= set(names))
    if PurePosixPath() in whole:
        return folders[PurePosixPath()]
    if len(whole) > 1:
        raise InputError(f"{path} holds the release twice, in {whole[0]} and {whole[1]}. Give one of those folders.")
    if not whole:
        fullest = max(folders.values(), key=len, default={})
        lacking = ", ".join(name for name in names if name not in fullest)
        raise InputError(f"{path} lacks {lacking}. Give the release's zip file or its folder, as published.")
    return folders[whole[0]]


def _unpack(path: Path, archive: zipfile.ZipFile, entry: str) -> bytes:
    size = archive.getinfo(entry).file_size
    if size > MAX_MEMBER_BYTES:
        raise InputError(f"{path}/{entry} is over {MAX_MEMBER_BYTES // 10**6} MB. Unpack the zip, and give the folder.")
    with archive.open(entry) as member:
        return member.read(size)
