"""Read and check an export's `materials/analysis.json`."""

import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from analysis.errors import InputError, suggest
from analysis.export.format import ADVICE_TIMES, ALL, ANSWER_TYPES, FORMAT_VERSION, SETTINGS_FILE, Settings, Trial


@dataclass(frozen=True)
class _Version:
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class _Sizes:
    rows: dict[str, NonNegativeInt] | None = None


def load_settings(folder: Path) -> tuple[Settings, dict[str, int]]:
    """The settings, and the number of rows that was written to each table."""
    path = folder / SETTINGS_FILE
    if not path.is_file():
        remedy = "Give a folder that export, simulate or import wrote."
        raise InputError(f"{folder} is not an export: {_why_not(folder)}. {remedy}")
    try:
        text = path.read_text(encoding="utf-8-sig")
        version = TypeAdapter(_Version).validate_json(text).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this Laybench reads up to {FORMAT_VERSION}. Upgrade it."
            )
        settings = TypeAdapter(Settings).validate_json(text)
        rows = TypeAdapter(_Sizes).validate_json(text).rows
    except (OSError, UnicodeError) as error:
        raise InputError(f"Could not read {path}: {error}. It must be a readable UTF-8 file.") from error
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, each['loc'])) or 'The file'}: {each['msg']}." for each in error.errors()]
    else:
        problems = _conflicts(settings)
    if problems:
        raise InputError.listing(path, problems, "Correct it, or export again.")
    return settings, rows or {}


def margin_problem(margin: float | None) -> str:
    if margin is None or 0 < margin < 1:
        return ""
    return f"is {margin:g}. Give a fraction between 0 and 1, such as 0.05 for 5 points of accuracy."


def _why_not(folder: Path) -> str:
    if folder.is_dir():
        return f"it has no {SETTINGS_FILE}"
    if folder.is_file():
        return "it is a file"
    return "there is no such folder"


def _conflicts(settings: Settings) -> list[str]:
    problems = []
    for name, condition in settings.conditions.items():
        if condition.target is not None and condition.target < 1:
            problems.append(f"conditions.{name}.target: use 1 or more, or null to keep everyone.")
        problems += _trial_conflicts(f"conditions.{name}", condition, settings)
        for phase, trial in condition.phases.items():
            problems += _trial_conflicts(f"conditions.{name}.phases.{phase}", trial, settings)
    problem = margin_problem(settings.margin)
    if problem:
        problems.append(f"margin {problem}")
    for name, score in settings.scores.items():
        if name in settings.conditions:
            problems.append(f"scores.{name}: a condition has the same name. Rename the score.")
        if not math.isfinite(score.cutoff):
            problems.append(f"scores.{name}.cutoff: use a number.")
    if ALL in settings.groups or len(set(settings.groups)) < len(settings.groups):
        problems.append(f'groups: name each group once, and none "{ALL}", which stands for every case.')
    return problems


def _trial_conflicts(place: str, trial: Trial, settings: Settings) -> list[str]:
    problems = []
    advisers = [*settings.scores, *settings.forecasts]
    if trial.advice_score is not None and trial.advice_score not in advisers:
        problems.append(f"{place}.advice_score: {suggest(trial.advice_score, advisers)}")
    if trial.answer not in ANSWER_TYPES and settings.kind == "judgments":
        problems.append(f"{place}.answer: {suggest(trial.answer, ANSWER_TYPES)}")
    if trial.advice not in ADVICE_TIMES:
        problems.append(f"{place}.advice: {suggest(trial.advice, ADVICE_TIMES)}")
    return problems
