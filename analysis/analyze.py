"""`laybench.analyze`: the report that suits an export."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from analysis import battery, crowds
from analysis.api import Location, Seed, public
from analysis.crowds.report import build_report
from analysis.errors import InputError, option, suggest
from analysis.export.archive import export_folder
from analysis.export.combine import combine
from analysis.export.format import SETTINGS_FILE
from analysis.export.reader import Export, read_export, read_settings
from analysis.hypotheses.r_script import write_script
from analysis.hypotheses.schema import parse_hypotheses, read_hypotheses
from analysis.progress import progress
from analysis.resampling import RESAMPLES
from analysis.result import Result

KINDS = ("judgments", "battery")
MOST_EXPORTS = 20


@public
def analyze(
    export: Location,
    *others: Location,
    hypotheses: Location | Mapping[str, Any] | None = None,
    margin: float | None = None,
    resamples: Annotated[int, Field(ge=100, le=100_000)] = RESAMPLES,
    seed: Seed = 2018,
) -> Result:
    """Compare people with each risk score, and test hypotheses. A battery's export gets the battery's own report.

    Args:
        export: An export folder or its zip file, or the result of `simulate` or of an import.
        others: More exports of the same cases, such as those of language models, to set beside it.
        hypotheses: A TOML file of `[hypotheses.NAME]` tables, or a dict of them by name. They are tested as
            exploratory, after any that the study declared.
        margin: The difference in accuracy that would not matter, as a fraction, for the tests of equivalence. By
            default it is the study's, if it has one.
        resamples: How many resamples of the cases lie behind each interval.
        seed: The seed of the random draws. The same export and seed give the same results.
        out: A folder to write the results to.

    Returns:
        A result with the tables `estimates`, `tests`, `participants` and `measures`, and any others that apply, such
        as `hypotheses`.
        `result.details.estimate(judge=, metric=)` looks up one estimate.
    """
    if isinstance(hypotheses, Path):
        further = read_hypotheses(hypotheses)
    else:
        further = parse_hypotheses(hypotheses or {}, source=option("hypotheses"))
    if len(others) >= MOST_EXPORTS:
        raise InputError(f"Give up to {MOST_EXPORTS} exports.")
    exports: dict[str, Export] = {}
    for path, label in _labelled([export, *others]).items():
        with export_folder(path) as folder:
            if _kind(folder) == "battery" and not others:
                for name, given in {"margin": margin, "hypotheses": hypotheses}.items():
                    if given is not None:
                        raise InputError(f"{option(name)} is for judgments, and a battery has no crowd. Leave it out.")
                return Result.of_report(battery.report_for(folder))
            with progress("Reading the answers"):
                exports[label] = read_export(folder)
    results = crowds.analyze(combine(exports), hypotheses=further, margin=margin, resamples=resamples, seed=seed)
    script = None
    if not results.evidence.export.sources:
        script = partial(write_script, tested=results.hypotheses, settings=results.settings)
    return Result.of_report(build_report(results), details=results, more_files=script)


def _kind(folder: Path) -> str:
    kind = read_settings(folder).kind
    if kind not in KINDS:
        raise InputError(f'{folder / SETTINGS_FILE}: "{kind}" is not a kind of study. {suggest(kind, KINDS)}')
    return kind


def _labelled(paths: Sequence[Path]) -> dict[Path, str]:
    """Each export's own name or, if two share one, its place among those given."""
    resolved = [path.resolve() for path in paths]
    for path, place in zip(paths, resolved, strict=True):
        if resolved.count(place) > 1:
            raise InputError(f"{path} is given twice. Give each export once.")
    names = [place.stem if place.is_file() else place.name for place in resolved]
    if len(set(names)) < len(names):
        names = [f"export {number}" for number in range(1, len(paths) + 1)]
    return dict(zip(paths, names, strict=True))
