"""Open an export that comes as a zip file, as the dashboard's download does."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE
from analysis.scratch import scratch_folder

MAX_ENTRIES = 100_000
MAX_UNPACKED_BYTES = 2_000_000_000
# RuntimeError is what zipfile raises for a password or an unknown compression.
ZIP_FAULTS = (BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, UnicodeError)


@contextmanager
def export_folder(path: Path) -> Iterator[Path]:
    """Yield `path` itself or, if it is a zip file, a temporary folder that holds the export inside it."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield path
        return
    with scratch_folder() as scratch:
        folder = _unpack(path, scratch)
        try:
            yield folder
        except InputError as error:
            raise InputError(str(error).replace(str(scratch), str(path))) from error


def _unpack(path: Path, scratch: Path) -> Path:
    try:
        with ZipFile(path) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path} holds over {MAX_ENTRIES:,} files or {MAX_UNPACKED_BYTES // 10**9} GB. "
                    "Unpack it, and give the folder."
                )
            archive.extractall(scratch)
    except ZIP_FAULTS as error:
        raise InputError(f"{path} could not be unpacked ({error}). Download it again, or give its folder.") from error
    found = [settings.parents[1] for settings in scratch.rglob(SETTINGS_FILE)]
    if not found:
        raise InputError(f"{path} is not an export: it has no {SETTINGS_FILE}. Give the dashboard's download.")
    outermost = min(found, key=lambda folder: len(folder.parts))  # an export holds those of its pilots
    if not all(folder.is_relative_to(outermost) for folder in found):
        raise InputError(f"{path} holds more than one export. Unpack it, and give the folder of one.")
    return outermost
