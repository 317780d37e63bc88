"""Study files on this machine: find one, and freeze it with the files beside it."""

from pathlib import Path
from typing import Any

from analysis.errors import InputError, suggest
from analysis.progress import progress
from webapp.paths import STIMULI
from webapp.studies.checking import check_study
from webapp.studyfile import toml
from webapp.studyfile.assets import Folder
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.problems import listed

DEFAULT_STUDY = "recidivism"


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STIMULI.glob("*.toml"))}


def find_study_file(name: str) -> Path:
    """A path, with or without its .toml, or the name of a bundled study."""
    for path in (Path(name), Path(f"{name}.toml")):
        if path.is_file():
            return path
    bundled = bundled_studies()
    if name not in bundled:
        raise InputError(f'"{name}" is neither a study file nor a bundled study. {suggest(name, bundled)}')
    return bundled[name]


def freeze_file(path: Path) -> FrozenStudy:
    """Check a study file and render everything in it, or list all of its problems."""
    content = _read(path)
    with progress("Rendering every trial"):
        study, problems = check_study(content, Folder(path.parent), name=path.stem)
    if study is None:
        raise listed(path, problems)
    return study


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > toml.MAX_BYTES:
            raise toml.Unreadable(toml.TOO_LARGE)
        content = toml.parse(path.read_text(encoding="utf-8-sig"))
        toml.check_limits(content)
        return content
    except toml.Unreadable as error:
        raise InputError(f"{path} {error.fault}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
