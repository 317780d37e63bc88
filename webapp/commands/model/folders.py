"""The folder that a model command writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE
from analysis.output import output_folder


@contextmanager
def results_folder(out: Path, *inputs: Path | None) -> Iterator[Path]:
    """An `output_folder` that replaces neither the command's own inputs nor an export."""
    with output_folder(out) as folder:
        if held := [path for path in inputs if path and path.resolve().is_relative_to(out.resolve())]:
            raise InputError(f"{out} holds {held[0].name}, which the results would replace. Choose another --out.")
        if any(out.rglob(SETTINGS_FILE)):
            raise InputError(f"{out} holds an export, which the results would replace. Choose another --out.")
        yield folder
