"""Output folders that appear whole or not at all."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.errors import InputError, option
from analysis.export.format import SETTINGS_FILE, Settings

MANIFEST = ".laybench"
DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder to fill, which becomes `out` only if the block succeeds.

    An existing `out` is replaced only if every file in it is as Laybench wrote it.
    """
    out = out.resolve()
    draft = out.with_name(f".{out.name}.{secrets.token_hex(4)}.partial")
    previous = draft.with_suffix(".previous")
    try:
        _refuse_foreign(out)
        draft.mkdir(parents=True)
        yield draft
        (draft / MANIFEST).write_text("".join(f"{_entry(draft, name)}\n" for name in _files(draft)), encoding="utf-8")
        _refuse_foreign(out)
        if out.exists():
            out.rename(previous)
        draft.rename(out)
        shutil.rmtree(previous, ignore_errors=True)
    except OSError as error:
        remedy = f"Check the disk, or choose another {option('out')}."
        raise InputError(f"Could not write {out}: {error}. {remedy}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def export_folder(out: Path, *inputs: Path | None) -> Iterator[Path]:
    """An `output_folder` that does not replace the command's own inputs."""
    with output_folder(out) as folder:
        for path in inputs:
            if path and path.resolve().is_relative_to(out.resolve()):
                raise InputError(
                    f"{out} holds {path.name}, which the output would replace. Choose another {option('out')}."
                )
        yield folder


@contextmanager
def results_folder(out: Path, *inputs: Path | None) -> Iterator[Path]:
    """An `output_folder` that replaces neither the command's own inputs nor an export."""
    if out.is_dir() and not Path.cwd().is_relative_to(out.resolve()) and any(out.rglob(SETTINGS_FILE)):
        raise InputError(f"{out} holds an export, which the results would replace. Choose another {option('out')}.")
    with export_folder(out, *inputs) as folder:
        yield folder


def results_path(settings: Settings, suffix: str = "") -> Path:
    """Where an export's results go by default. Those of bots never take the place of those of people."""
    name = re.sub(r"[^\w-]+", "-", settings.study).strip("-") or "study"
    if settings.simulated:
        name += "-simulated"
    return Path("results", name + suffix)


def _files(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found if path.name not in {MANIFEST, *DESKTOP_LITTER})


def _entry(folder: Path, name: str) -> str:
    """A line of the manifest, as `sha256sum --check` reads it."""
    with (folder / name).open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}"


def _refuse_foreign(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"{out} is a file. Give {option('out')} a folder.")
    if Path.cwd().is_relative_to(out):
        raise InputError(
            f"{out} holds the current folder, so it cannot be replaced. Give {option('out')} a new folder."
        )
    manifest = out / MANIFEST
    if not manifest.exists() and any(path.name not in DESKTOP_LITTER for path in out.iterdir()):
        raise InputError(f"{out} was not written by Laybench, so it was left alone. Choose another {option('out')}.")
    ours = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.exists() else set()
    if foreign := [name for name in _files(out) if _entry(out, name) not in ours]:
        cause = f"{out} holds {foreign[0]}, which Laybench did not write or which was edited since"
        raise InputError(f"{cause}. Move it, or choose another {option('out')}.")
