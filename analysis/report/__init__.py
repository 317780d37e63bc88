"""The parts from which every report is built."""

from analysis.report.calibration import calibration_figure
from analysis.report.document import Report
from analysis.report.figures import bar_styles, line_styles, new_figure
from analysis.report.intervals import Mark, Panel, interval_figure
from analysis.report.parts import Table
from analysis.report.terminal import print_report

__all__ = [
    "Mark",
    "Panel",
    "Report",
    "Table",
    "bar_styles",
    "calibration_figure",
    "interval_figure",
    "line_styles",
    "new_figure",
    "print_report",
]
