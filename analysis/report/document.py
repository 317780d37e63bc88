"""A report, and the results folder that it writes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from analysis.export.writer import DataTable, write_csv
from analysis.report.drawing import draw
from analysis.report.figures import stamp
from analysis.report.latex import file_stem, to_latex
from analysis.report.page import render, sections
from analysis.report.parts import Answer, Heading, Note, Paragraph, Part, Picture, Table
from analysis.second_core import share

SIMULATED = "SIMULATED: these results come from bots, not people."


@dataclass(kw_only=True)
class Report:
    """Add parts in reading order, then `write`. If `simulated`, every output says so."""

    title: str
    subtitle: str = ""
    simulated: bool = False
    parts: list[Part] = field(default_factory=list)
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def warning(self) -> str:
        return SIMULATED if self.simulated else ""

    def answer(self, sentences: Iterable[str]) -> None:
        """Open with up to three sentences, in place of any earlier ones. Their figure is the one named "answer"."""
        self.parts = [Answer(list(sentences)), *(part for part in self.parts if not isinstance(part, Answer))]

    def section(self, heading: str, *, folded: bool = True) -> None:
        self.parts.append(Heading(heading, folded))

    def paragraph(self, text: str) -> None:
        self.parts.append(Paragraph(text))

    def note(self, text: str) -> None:
        self.parts.append(Note(text))

    def table(self, table: Table) -> None:
        """Show a table, and save it as LaTeX in tables/."""
        self.parts.append(table)

    def figure(self, figure: Figure, *, name: str, title: str, alt: str, caption: str = "") -> None:
        """Show a figure from `new_figure`, and save it as figures/NAME.png, .pdf and .svg."""
        self.add(Picture(name=name, figure=figure, title=title, alt=alt, caption=caption))

    def add(self, part: Part) -> None:
        if self.warning and isinstance(part, Picture):
            stamp(part.figure, self.warning)
        if isinstance(part, Picture) and part.name == "answer":
            self.parts.insert(1, part)
        else:
            self.parts.append(part)

    def data(self, name: str, frame: pd.DataFrame) -> None:
        """Save a tidy table as NAME.csv, at full precision."""
        self.frames[name] = frame.assign(simulated=1) if self.simulated else frame

    def write(self, folder: Path) -> None:
        """Fill `folder`, such as one from `analysis.output.output_folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in self.frames.items():
            rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
            write_csv(folder / f"{name}.csv", DataTable(name, dict.fromkeys(map(str, frame.columns), ""), rows))
        self._write_latex(folder / "tables")
        pictures = [part for part in self.parts if isinstance(part, Picture)]
        drawings = share({picture.name: partial(draw, picture.figure) for picture in pictures}, "Drawing figures")
        for name, drawing in drawings.items():
            (folder / "figures").mkdir(exist_ok=True)
            for ending, content in drawing.files.items():
                (folder / "figures" / f"{name}.{ending}").write_bytes(content)
        page = render("report.html", report=self, sections=sections(self.parts), drawings=drawings)
        (folder / "report.html").write_text(page, encoding="utf-8")

    def _write_latex(self, folder: Path) -> None:
        stems: Counter[str] = Counter()
        for table in (part for part in self.parts if isinstance(part, Table)):
            stem = file_stem(table)
            stems[stem] += 1
            folder.mkdir(exist_ok=True)
            path = folder / (f"{stem}.tex" if stems[stem] == 1 else f"{stem}.{stems[stem]}.tex")
            path.write_text(to_latex(table, warning=self.warning), encoding="utf-8")
