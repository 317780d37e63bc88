"""The side of a job that does the work. It reports through files, and so never holds the database's lock for that."""

import os
import pkgutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from analysis.errors import InputError, is_full_disk
from analysis.progress import listening
from webapp.database import UNAVAILABLE

SECONDS_BETWEEN_REPORTS = 0.25


class Request(BaseModel):
    kind: str
    arguments: dict[str, Any]
    is_heavy: bool


class Report(BaseModel):
    """How far the work has come, and then how it ended."""

    step: str = ""
    done: int = 0
    total: int | None = None
    lines: list[str] = []
    has_ended: bool = False
    error: str = ""
    result: Any = None


@dataclass(frozen=True)
class Desk:
    """The private folder through which a job's process and its server talk."""

    folder: Path

    @property
    def request(self) -> Path:
        return self.folder / "request.json"

    @property
    def reports(self) -> Path:
        """A report to a line, of which the last whole one counts."""
        return self.folder / "reports.jsonl"

    @property
    def files(self) -> Path:
        return self.folder / "files"

    def prepare(self, request: Request) -> None:
        self.request.write_text(request.model_dump_json(), encoding="utf-8")
        self.reports.touch()
        self.files.mkdir()

    def read_request(self) -> Request:
        return Request.model_validate_json(self.request.read_bytes())

    def last_report(self) -> Report:
        whole_lines = self.reports.read_bytes().split(b"\n")[:-1]
        return Report.model_validate_json(whole_lines[-1]) if whole_lines else Report()


class Work:
    """What a job's function is given. Each file that it writes directly in `folder` is kept for download."""

    def __init__(self, desk: Desk) -> None:
        self.folder = desk.files
        self._desk = desk
        self._report = Report()
        self._reported_at = 0.0

    def say(self, line: str) -> None:
        """Tell the researcher what has been done. The line stays, even if the job then fails."""
        self._report.lines.append(line)
        self._write()

    def step(self, description: str, done: int = 0, total: int | None = None) -> None:
        """Show what is being done. `analysis.progress` calls this by itself."""
        is_new = description != self._report.step
        self._report.step = description
        self._report.done = done
        self._report.total = total
        if is_new or time.monotonic() - self._reported_at > SECONDS_BETWEEN_REPORTS:
            self._write()

    def end(self, *, result: Any = None, error: str = "") -> None:
        self._report.has_ended = True
        self._report.result = result
        self._report.error = error
        self._write()

    def _write(self) -> None:
        with self._desk.reports.open("ab") as file:
            file.write(self._report.model_dump_json().encode() + b"\n")
        self._reported_at = time.monotonic()


def kind_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def perform(desk: Desk) -> None:
    """Call the job's function. An error that is not the user's to put right is raised, and so reaches the log."""
    request = desk.read_request()
    work = Work(desk)
    try:
        with listening(work.step):
            result = pkgutil.resolve_name(request.kind)(work, **request.arguments)
    except InputError as error:
        work.end(error=str(error).replace(f"{desk.files}{os.sep}", ""))
    except UNAVAILABLE:
        work.end(error="The database could not be used. Try again.")
    except MemoryError:
        work.end(error="The server ran out of memory. Use a larger one, or run the command on your own computer.")
    except OSError as error:
        if not is_full_disk(error):
            raise
        work.end(error="The server's disk is full. Free some space, then try again.")
    else:
        work.end(result=result)
