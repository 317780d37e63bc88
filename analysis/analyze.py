"""`laybench.analyze`: the report that suits an export."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from analysis import battery, crowds
from analysis.api import Location, Seed, public
from analysis.crowds.report import build_report
from analysis.errors import InputError, option, suggest
from analysis.export.archive import export_folder
from analysis.export.format import SETTINGS_FILE
from analysis.export.reader import read_export, read_settings
from analysis.progress import progress
from analysis.resampling import RESAMPLES
from analysis.result import Result

KINDS = ("judgments", "battery")


@public
def analyze(
    export: Location,
    *,
    margin: float | None = None,
    resamples: Annotated[int, Field(ge=100, le=100_000)] = RESAMPLES,
    seed: Seed = 2018,
) -> Result:
    """Compare each condition's crowd with each risk score. A battery's export gets the battery's own report.

    Args:
        export: An export folder or its zip file, or the result of `simulate` or of an import.
        margin: The difference in accuracy that would not matter, as a fraction, for the tests of equivalence. By
            default it is the study's, if it has one.
        resamples: How many resamples of the cases lie behind each interval.
        seed: The seed of the random draws. The same export and seed give the same results.
        out: A folder to write the results to.

    Returns:
        A result with the tables `estimates`, `tests` and `participants`, and the others that apply.
        `result.details.estimate(judge=, metric=)` looks up one estimate.
    """
    with export_folder(export) as folder:
        kind = read_settings(folder).kind
        if kind not in KINDS:
            raise InputError(f'{folder / SETTINGS_FILE}: "{kind}" is not a kind of study. {suggest(kind, KINDS)}')
        if kind == "battery":
            return _battery(folder, margin)
        with progress("Reading the answers"):
            answers = read_export(folder)
    results = crowds.analyze(answers, margin=margin, resamples=resamples, seed=seed)
    return Result.of_report(build_report(results), details=results)


def _battery(export: Path, margin: float | None) -> Result:
    if margin is not None:
        raise InputError(f"{option('margin')} compares a crowd with a score, and a battery has no crowd. Leave it out.")
    return Result.of_report(battery.report_for(export))
