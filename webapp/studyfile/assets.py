"""The files that a study file names: in a folder beside it, or uploaded with it."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from analysis.errors import InputError
from webapp.paths import STIMULI


class Assets(ABC):
    """Names are as the study file writes them, with either kind of slash."""

    @abstractmethod
    def describe(self, name: str) -> str:
        """What messages call the file."""

    @abstractmethod
    def size(self, name: str) -> int | None:
        """In bytes, or None if there is no such file."""

    @abstractmethod
    def read(self, name: str) -> bytes:
        """The file's content, or else an `InputError`. Check its size first."""

    @abstractmethod
    def bundled(self, folder: str) -> "Assets":
        """The files of one of Laybench's own folders of stimuli."""


class Folder(Assets):
    """Files on this machine. A name may lead out of the folder, so use this only for a user's own study."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def describe(self, name: str) -> str:
        return str(self._file(name))

    def size(self, name: str) -> int | None:
        try:
            return self._file(name).stat().st_size if self._file(name).is_file() else None
        except OSError as error:
            raise self._unreadable(name, error) from error

    def read(self, name: str) -> bytes:
        try:
            return self._file(name).read_bytes()
        except OSError as error:
            raise self._unreadable(name, error) from error

    def bundled(self, folder: str) -> Assets:
        return Folder(STIMULI / folder)

    def _file(self, name: str) -> Path:
        return self._path / name.replace("\\", "/")

    def _unreadable(self, name: str, error: OSError) -> InputError:
        return InputError(f"Could not read {self.describe(name)}: {error.strerror}. Check the file's name and place.")


class Uploads(Assets):
    """Files in memory, by name. No name reaches the disk."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = {self.describe(name): content for name, content in files.items()}

    def describe(self, name: str) -> str:
        return posixpath.normpath(name.replace("\\", "/"))

    def size(self, name: str) -> int | None:
        content = self._files.get(self.describe(name))
        return None if content is None else len(content)

    def read(self, name: str) -> bytes:
        if self.describe(name) not in self._files:
            raise InputError(f"Could not read {self.describe(name)}: no such file came with the study. Add it.")
        return self._files[self.describe(name)]

    def bundled(self, folder: str) -> Assets:
        return Uploads({file.name: file.read_bytes() for file in (STIMULI / folder).iterdir() if file.is_file()})
