"""What may be uploaded, and the archive in which a draft is downloaded. No name here ever reaches the disk."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

from analysis.errors import InputError

UPLOAD_MB = 50  # in one request
FILE_MB = 25
DRAFT_MB = 100
MAX_FILES = 2000
MAX_NAME = 200
LIMITS = (
    f"Up to {UPLOAD_MB} MB at a time and {FILE_MB} MB a file. A study holds up to {MAX_FILES:,} files "
    f"and {DRAFT_MB} MB."
)


def unpacked(sent: Iterable[tuple[str, bytes]], folder: str = "") -> dict[str, bytes]:
    """The files by name, with each zip archive replaced by what is in it."""
    files: dict[str, bytes] = {}
    for name, content in sent:
        members = _members(name, content) if name.lower().endswith(".zip") else [(name, content)]
        files |= {_tidy(f"{folder}/{member}"): inner for member, inner in members}
        check_total({file: len(inner) for file, inner in files.items()})
    if not files:
        raise InputError("Choose a file to upload.")
    return files


def check_total(sizes: Mapping[str, int]) -> None:
    for name, size in sizes.items():
        if size > FILE_MB * 10**6:
            raise InputError(f"{name} is over the limit of {FILE_MB} MB for one file.")
    if len(sizes) > MAX_FILES:
        raise InputError(f"That makes {len(sizes):,} files, and a study can hold {MAX_FILES:,}.")
    if sum(sizes.values()) > DRAFT_MB * 10**6:
        raise InputError(f"That is over the limit of {DRAFT_MB} MB for all of a study's files.")


def split_study(files: Mapping[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """The text of the one study file among these, and the others by their paths from it."""
    found = [name for name in files if name.lower().endswith(".toml")]
    if len(found) != 1:
        raise InputError(f"Upload one study file, whose name ends in .toml, and not {len(found)}.")
    try:
        text = files[found[0]].decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{found[0]} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    folder = f"{PurePosixPath(found[0]).parent}/"
    return text, {name.removeprefix(folder): content for name, content in files.items() if name != found[0]}


def archive(name: str, text: str, files: Mapping[str, bytes]) -> bytes:
    """A folder in which `laybench check NAME.toml` works. Nothing is compressed, which keeps it quick."""
    packed = BytesIO()
    with ZipFile(packed, "w") as zipped:
        zipped.writestr(f"{name}/{name}.toml", text)
        for file, content in files.items():
            if file != f"{name}.toml":
                zipped.writestr(f"{name}/{file}", content)
    return packed.getvalue()


def _members(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """Sizes are checked first, and nothing is read past the size that the archive states."""
    try:
        with ZipFile(BytesIO(content)) as zipped:
            members = [member for member in zipped.infolist() if not (member.is_dir() or _is_litter(member.filename))]
            members = list({member.filename: member for member in members}.values())
            check_total({member.filename: member.file_size for member in members})
            for member in members:
                with zipped.open(member) as file:
                    yield member.filename, file.read(member.file_size)
    except InputError:
        raise
    except (BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise InputError(f"{name} is not a zip archive that can be opened. Make it again, with no password.") from error


def _is_litter(name: str) -> bool:
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name in (".DS_Store", "Thumbs.db")


def _tidy(name: str) -> str:
    """A name that stays inside its folder when the download is unpacked."""
    parts = [part for part in normalize("NFC", name).replace("\\", "/").split("/") if part not in ("", ".")]
    path = "/".join(parts)
    if not parts or ".." in parts or ":" in path or not path.isprintable() or len(path) > MAX_NAME:
        raise InputError(f"{path[:60]!r} cannot be a file's name. Use up to {MAX_NAME} characters, with no : or ..")
    return path
