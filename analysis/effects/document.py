"""A report whose every table, figure and file names the estimand."""

from dataclasses import dataclass, replace

import pandas as pd
from matplotlib.figure import Figure

from analysis.effects.plan import ESTIMANDS
from analysis.report import Report, Table
from analysis.report.figures import INK


@dataclass(kw_only=True)
class EffectReport(Report):
    estimand: str

    def table(self, table: Table) -> None:
        super().table(replace(table, title=f"{table.title} ({self.estimand.upper()})"))

    def figure(self, figure: Figure, *, name: str, title: str, alt: str, caption: str = "") -> None:
        figure.supxlabel(
            f"Estimand: {ESTIMANDS[self.estimand]} ({self.estimand.upper()})", size=8, color=INK, x=0.99, ha="right"
        )
        super().figure(figure, name=name, title=title, alt=alt, caption=caption)

    def data(self, name: str, frame: pd.DataFrame) -> None:
        super().data(name, frame.assign(estimand=self.estimand))
