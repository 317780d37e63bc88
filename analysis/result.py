"""What every function of `laybench` returns."""

import atexit
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cache, cached_property
from html import escape
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.output import results_folder
from analysis.scratch import scratch_folder

if TYPE_CHECKING:  # it loads matplotlib, which an import or a check does not need
    from analysis.report import Report

Destination = Callable[..., AbstractContextManager[Path]]
ROWS_SHOWN = 6


class Result:
    """Tables, a summary, and the files that the command would write.

    Each table is an attribute with its file's name, so `result.estimates` is what goes into estimates.csv. A result
    can also stand wherever the path of its folder can, as in `laybench.analyze(laybench.simulate("recidivism"))`.

    Attributes:
        title: What the result is of.
        summary: Its main sentences.
        tables: Every DataFrame, by name.
        report: The document that becomes report.html, or None.
        details: The analysis's own object, such as the fitted models, or None.
    """

    def __init__(
        self,
        title: str,
        *,
        fill: Callable[[Path], object],
        summary: Sequence[str] = (),
        tables: Mapping[str, pd.DataFrame] | None = None,
        report: "Report | None" = None,
        details: Any = None,
    ) -> None:
        self.title = title
        self.summary = list(summary)
        self.tables = tables or {}
        self.report = report
        self.details = details
        self.fill = fill  # writes the files into an empty folder
        self.destination: Destination = results_folder  # opens that folder, and says what may be replaced
        self.inputs: list[Path] = []

    @classmethod
    def of_report(
        cls, report: "Report", *, details: Any = None, more_files: Callable[[Path], object] | None = None
    ) -> "Result":
        """A report and its tables. `more_files` writes anything else that belongs in the folder."""
        from analysis.report.parts import Answer

        def fill(folder: Path) -> None:
            report.write(folder)
            if more_files:
                more_files(folder)

        sentences = [sentence for part in report.parts if isinstance(part, Answer) for sentence in part.sentences]
        summary = [line for line in (report.warning, report.subtitle, *sentences) if line]
        return cls(report.title, fill=fill, summary=summary, tables=report.frames, report=report, details=details)

    def write(self, folder: str | Path) -> Path:
        """Write the files that the command would, and return the folder's path.

        The folder appears whole or not at all. An existing one is replaced only if it is as Laybench left it.
        """
        with self.destination(Path(folder), *self.inputs) as draft:
            self.fill(draft)
        return Path(folder)

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("tables", {})
        for table in tables:
            if table.replace("-", "_") == name:
                return tables[table]
        raise AttributeError(f"This result has no table {name!r}. It has: {', '.join(tables) or 'none'}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(table.replace("-", "_") for table in self.tables)]

    def __fspath__(self) -> str:
        return str(self._temporary_copy)

    def __repr__(self) -> str:
        lines = [self.title, *self.summary]
        if self.tables:
            lines.append(f"Tables: {', '.join(self.tables)}")
        return "\n  ".join(lines)

    def _repr_html_(self) -> str:
        """For a notebook. A report goes in a frame, so that its styles and the notebook's stay apart."""
        if self.report:
            page = (self._temporary_copy / "report.html").read_text(encoding="utf-8")
            size = "width: 100%; height: 40em; border: 0; background: white"
            return f'<iframe title="{escape(self.title)}" style="{size}" srcdoc="{escape(page)}"></iframe>'
        parts = [f"<h3>{escape(self.title)}</h3>"]
        parts += [f"<p>{escape(line)}</p>" for line in self.summary]
        for name, table in self.tables.items():
            parts.append(f"<h4>{escape(name)}</h4>")
            parts.append(table.to_html(max_rows=ROWS_SHOWN, index=False, na_rep="", show_dimensions=True))
        return "\n".join(parts)

    @cached_property
    def _temporary_copy(self) -> Path:
        folder = temporary_folder()
        self.fill(folder)
        return folder


def temporary_folder() -> Path:
    """An empty, private folder that lasts until Python ends, since its path may outlive the result that gave it."""
    return Path(mkdtemp(dir=_scratch()))


@cache
def _scratch() -> Path:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(scratch_folder())
