"""Output folders that appear whole or not at all."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from analysis.errors import InputError, is_full_disk, option
from analysis.export.format import SETTINGS_FILE, Settings
from analysis.scratch import scratch_folder

MANIFEST = ".laybench"
DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_SOURCE = "# source "  # starts a line of the manifest, which `sha256sum --check` passes over


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder to fill, which becomes `out` only if the block succeeds.

    An existing `out` is replaced only if every file in it is as Laybench wrote it.
    """
    out = out.resolve()
    try:
        _refuse_foreign(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(out.parent) as scratch:
            draft = scratch / "draft"
            draft.mkdir()
            yield draft
            _write_manifest(draft)
            _refuse_foreign(out)
            _replace(out, draft)
    except OSError as error:
        if is_full_disk(error):
            raise InputError(f"Could not write {out}, because the disk is full. Free some space.") from error
        remedy = f"Check the disk, close any of its files, or choose another {option('out')}."
        raise InputError(f"Could not write {out}: {error}. {remedy}") from error


@contextmanager
def export_destination(out: Path, *inputs: Path | None) -> Iterator[Path]:
    """An `output_folder` that does not replace the command's own inputs."""
    with output_folder(out) as folder:
        for path in inputs:
            if path and path.resolve().is_relative_to(out.resolve()):
                cause = f"{out} holds {path.name}, which the output would replace"
                raise InputError(f"{cause}. Choose another {option('out')}.")
        yield folder


@contextmanager
def results_folder(out: Path, *inputs: Path | None) -> Iterator[Path]:
    """An `output_folder` that replaces neither the command's own inputs nor an export."""
    if out.is_dir() and not Path.cwd().is_relative_to(out.resolve()) and any(out.rglob(SETTINGS_FILE)):
        raise InputError(f"{out} holds an export, which the results would replace. Choose another {option('out')}.")
    with export_destination(out, *inputs) as folder:
        yield folder


def results_path(settings: Settings, suffix: str = "", *, source: Path) -> Path:
    """Where the results of the export at `source` go by default. They never take the place of another export's.

    The folder is named for the study. If that is taken, the export's own name is added, and then a number.
    """
    study = _plain(settings.study) or "study"
    if settings.simulated:
        study += "-simulated"
    own = _source_line(source)
    names = _names(study, _plain(source.resolve().stem))
    candidates = (Path("results", name + suffix) for name in names)
    return next(path for path in candidates if _recorded_source(path) in (None, own))


def note_source(results: Path, source: Path) -> None:
    """Record which export a folder of results came from, for `results_path`."""
    with (results / MANIFEST).open("a", encoding="utf-8", newline="\n") as manifest:
        manifest.write(f"{_source_line(source)}\n")


def _names(study: str, export: str) -> Iterator[str]:
    yield study
    name = export if export.startswith(study) else f"{study}-{export}"
    yield name
    for number in count(2):
        yield f"{name}-{number}"


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")


def _source_line(source: Path) -> str:
    """The place is hashed, because results are shared and a path may name its owner."""
    place = source.resolve()
    if place.is_relative_to(Path.cwd()):  # so that a project can be moved
        place = place.relative_to(Path.cwd())
    return _SOURCE + hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:16]


def _recorded_source(folder: Path) -> str | None:
    return next((line for line in _read_manifest(folder) if line.startswith(_SOURCE)), None)


def _replace(out: Path, draft: Path) -> None:
    previous = draft.with_name("previous")
    try:
        if out.exists():
            out.rename(previous)
        draft.rename(out)
    finally:
        if previous.exists() and not out.exists():
            previous.rename(out)


def _files(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found if path.name not in {MANIFEST, *DESKTOP_LITTER})


def _entry(folder: Path, name: str) -> str:
    """A line of the manifest, as `sha256sum --check` reads it."""
    with (folder / name).open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}"


def _write_manifest(folder: Path) -> None:
    lines = [_entry(folder, name) for name in _files(folder)]
    (folder / MANIFEST).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def _read_manifest(folder: Path) -> list[str]:
    manifest = folder / MANIFEST
    return manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []


def _refuse_foreign(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"{out} is a file. Give {option('out')} a folder.")
    if Path.cwd().is_relative_to(out):
        raise InputError(
            f"{out} holds the current folder, so it cannot be replaced. Give {option('out')} a new folder."
        )
    if not (out / MANIFEST).exists() and any(path.name not in DESKTOP_LITTER for path in out.iterdir()):
        raise InputError(f"{out} was not written by Laybench, so it was left alone. Choose another {option('out')}.")
    ours = set(_read_manifest(out))
    for name in _files(out):
        if _entry(out, name) not in ours:
            cause = f"{out} holds {name}, which Laybench did not write or which was edited since"
            raise InputError(f"{cause}. Move it, or choose another {option('out')}.")
