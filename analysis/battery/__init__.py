"""The cognitive battery: features from raw trials, their reliability, and the report. This file loads no pandas."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.report import Report

FEWEST_TIMES = 3  # that a score of time needs
MOST_MISSES = 3  # with no press between them, after which the player is taken to be away
UNVALIDATED = (
    "These are Laybench's own versions of standard tasks and scores, for research only. They are not the instrument "
    "of Haarsma and colleagues (2020), and they have not been validated."
)


def report_for(folder: Path | str) -> "Report":
    """The distributions and split-half reliability of the features, from a battery's export folder."""
    from analysis.battery.reading import read_battery
    from analysis.battery.report import build_report

    return build_report(read_battery(Path(folder)))
