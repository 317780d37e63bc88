"""Read an export folder, and check that its tables belong together."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from analysis.errors import InputError, suggest
from analysis.export.format import ALL, FORMAT_VERSION, GUARD, SETTINGS_FILE, STATUSES, Settings, as_text, table_file
from analysis.tables import Table, read_table
from analysis.tables.table import category_key

Reader = Callable[[Table, str], pd.Series]

RESAVED = "If a spreadsheet changed it, use the file as it was exported."


@dataclass(frozen=True, kw_only=True)
class Export:
    """The tables of an export. Answers, outcomes, measures and scores are floats, and NaN where empty.

    `is_catch` is boolean. Ids and every other column are text, and "" where empty.
    """

    settings: Settings
    participants: pd.DataFrame
    answers: pd.DataFrame
    cases: pd.DataFrame


@dataclass(frozen=True)
class _Version:
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class _Sizes:
    rows: dict[str, NonNegativeInt] | None = None


def read_export(folder: Path | str) -> Export:
    folder = Path(folder)
    settings, rows = _read_settings(folder)
    if settings.kind != "judgments":
        raise InputError(f"{folder} holds a {settings.kind}, which has no crowd. Give an export of judgments.")
    cases = _cases(_open(folder, "cases", rows), settings)
    participants = _participants(_open(folder, "participants", rows), settings, cases)
    answers = _answers(_open(folder, "answers", rows), participants, cases, settings)
    return Export(settings=settings, participants=participants, answers=answers, cases=cases)


def read_settings(folder: Path | str) -> Settings:
    return _read_settings(Path(folder))[0]


def open_table(folder: Path, name: str) -> Table:
    """One table of an export of any kind, checked against the number of rows that was written."""
    return _open(folder, name, _read_settings(folder)[1])


def margin_problem(margin: float | None) -> str:
    if margin is None or 0 < margin < 1:
        return ""
    return f"is {margin:g}. Give a fraction between 0 and 1, such as 0.05 for 5 points of accuracy."


def outcomes_predicted(answers: pd.DataFrame, cases: pd.DataFrame, settings: Settings) -> pd.Series:
    """For each answer's `case`, the outcome that its `condition` predicts. It is NaN for an unknown case."""
    rows = pd.Index(cases["case"]).get_indexer(answers["case"])
    outcomes = np.append(cases["outcome"], np.nan)[rows]
    for name, condition in settings.conditions.items():
        if condition.outcome != "outcome":
            outcomes = np.where(
                answers["condition"] == name, np.append(cases[condition.outcome], np.nan)[rows], outcomes
            )
    return pd.Series(outcomes, answers.index)


def _read_settings(folder: Path) -> tuple[Settings, dict[str, int]]:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        cause = "it is a file" if folder.is_file() else "there is no such folder"
        cause = f"it has no {SETTINGS_FILE}" if folder.is_dir() else cause
        raise InputError(f"{folder} is not an export: {cause}. Give a folder that export, simulate or import wrote.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := TypeAdapter(_Version).validate_json(text).format_version) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this Laybench reads up to {FORMAT_VERSION}. Upgrade it."
            )
        settings, rows = TypeAdapter(Settings).validate_json(text), TypeAdapter(_Sizes).validate_json(text).rows
    except (OSError, UnicodeError) as error:
        raise InputError(f"Could not read {path}: {error}. It must be a readable UTF-8 file.") from error
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, e['loc'])) or 'The file'}: {e['msg']}." for e in error.errors()]
    else:
        problems = _conflicts(settings)
    if problems:
        raise InputError.listing(path, problems, "Correct it, or export again.")
    return settings, rows or {}


def _conflicts(settings: Settings) -> list[str]:
    problems = []
    for name, condition in settings.conditions.items():
        if condition.target is not None and condition.target < 1:
            problems.append(f"conditions.{name}.target: use 1 or more, or null to keep everyone.")
        if condition.advice_score not in (None, *settings.scores):
            problems.append(f"conditions.{name}.advice_score: {suggest(str(condition.advice_score), settings.scores)}")
    if problem := margin_problem(settings.margin):
        problems.append(f"margin {problem}")
    for name, score in settings.scores.items():
        if name in settings.conditions:
            problems.append(f"scores.{name}: a condition has the same name. Rename the score.")
        if not np.isfinite(score.cutoff):
            problems.append(f"scores.{name}.cutoff: use a number.")
    if len({ALL, *settings.groups}) <= len(settings.groups):
        problems.append(f'groups: name each group once, and none "{ALL}", which stands for every case.')
    return problems


def _open(folder: Path, name: str, rows: Mapping[str, int]) -> Table:
    path, expected = folder / table_file(name), rows.get(name)
    table = read_table(path, encoding_hint="", allow_empty=expected is not None, trusted=True)
    if expected is not None and len(table) != expected:
        cause = "was cut off, or rows were deleted" if len(table) < expected else "has had rows added"
        raise InputError(
            f"{path} {cause}: it has {len(table):,} rows, and {SETTINGS_FILE} says {expected:,}. Copy or export it "
            'again. To leave someone out, give a reason in the participants\' "exclusion" column. If the change was '
            f'meant, correct "rows" in {SETTINGS_FILE}.'
        )
    return table


def _text(table: Table, name: str) -> pd.Series:
    values = table.text(name)
    return values.str.removeprefix(GUARD) if values.str.startswith(GUARD).any() else values


def _label(table: Table, name: str) -> pd.Series:
    """Text in which NA, as R saves an empty cell, is empty."""
    return _text(table, name).replace("NA", "")


COLUMNS: dict[str, dict[str, Reader]] = {
    "cases": {"case": _text, "block": _label, "group": _text, "outcome": Table.binary},
    "participants": {
        **dict.fromkeys(["participant", "condition", "status"], _text),
        **dict.fromkeys(["block", "exclusion"], _label),
        "accuracy": Table.numbers,
    },
    "answers": {
        **dict.fromkeys(["participant", "condition", "case"], _text),
        "block": _label,
        **dict.fromkeys(["position", "stage", "probability", "rt_ms"], Table.numbers),
        **dict.fromkeys(["is_catch", "answer", "outcome", "correct"], Table.binary),
    },
}


def _frame(table: Table, readers: Mapping[str, Reader]) -> pd.DataFrame:
    columns = {name: read(table, as_text(name)) for name, read in readers.items()}
    known = {table.find(as_text(name)) for name in readers}
    extras = {header.removeprefix(GUARD): _text(table, header) for header in table.columns if header not in known}
    return pd.DataFrame(columns | extras)


def _cases(table: Table, settings: Settings) -> pd.DataFrame:
    outcomes = {condition.outcome: Table.binary for condition in settings.conditions.values()}
    scores = {score.column: Table.numbers for score in settings.scores.values()}
    cases = _frame(table, COLUMNS["cases"] | outcomes | scores)
    _refuse_repeats(table, cases, "case")
    _refuse(table, cases["outcome"].isna(), "outcome", "is not an outcome. Every case needs 1 or 0.")
    return cases.assign(group=_respelt(cases["group"], settings.groups))


def _participants(table: Table, settings: Settings, cases: pd.DataFrame) -> pd.DataFrame:
    people = _frame(table, COLUMNS["participants"])
    _refuse_repeats(table, people, "participant")
    people["status"] = _respelt(people["status"], STATUSES)
    people["condition"] = _respelt(people["condition"], settings.conditions)
    people["block"] = _respelt(people["block"], set(cases["block"]))
    valid = (people["status"] == "finished") & (people["exclusion"] == "")
    choices: list[tuple[str, Collection[str], pd.Series | bool]] = [
        ("status", STATUSES, True),
        ("condition", settings.conditions, valid),
        ("block", list(cases["block"].unique()), valid & (people["block"] != "")),
    ]
    for column, known, matters in choices:
        if (unknown := ~people[column].isin(list(known)) & matters).any():
            remedy = suggest(people[column][unknown].iloc[0], known)
            _refuse(table, unknown, column, f"is not a {column} of this study. {remedy}")
    return people


def _answers(table: Table, people: pd.DataFrame, cases: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    answers = _frame(table, COLUMNS["answers"])
    _refuse(table, answers["is_catch"].isna(), "is_catch", "does not say whether this is a catch trial. Use 1 or 0.")
    answers = answers.assign(is_catch=answers["is_catch"] == 1, stage=answers["stage"].fillna(1))
    real = ~answers["is_catch"]
    strangers = ~answers["participant"].isin(people["participant"])
    _refuse(table, strangers, "participant", f"is not in {table_file('participants')}. {RESAVED}")
    _refuse(table, real & ~answers["case"].isin(cases["case"]), "case", f"is not in {table_file('cases')}. {RESAVED}")
    whose = answers[["participant", "case"]].join(people.set_index("participant")["condition"], on="participant")
    outcomes = outcomes_predicted(whose, cases, settings)
    _refuse(table, real & outcomes.isna(), "case", f"lacks this condition's outcome in {table_file('cases')}. Add it.")
    stated = answers["probability"]
    _refuse(table, (stated < 0) | (stated > 1), "probability", "is not a probability. Use a fraction from 0 to 1.")
    _refuse(
        table,
        real & answers["outcome"].notna() & (answers["outcome"] != outcomes),
        "outcome",
        f"is not this case's outcome in {table_file('cases')}. Make the two agree.",
    )
    repeats = real & answers.duplicated(["participant", "case", "stage", "is_catch"])
    _refuse(table, repeats, "case", f"was answered by this participant in an earlier row. {RESAVED}")
    return answers


def _respelt(values: pd.Series, known: Collection[str]) -> pd.Series:
    """Spell each value as it is known, where it differs only in case, in spaces, or as 1.0 does from 1."""

    def key(name: str) -> str:
        return category_key(" ".join(name.split())).removesuffix(".0")

    spellings = {key(name): name for name in known}
    return values.replace({v: spellings[key(v)] for v in values.unique() if v not in known and key(v) in spellings})


def _refuse_repeats(table: Table, frame: pd.DataFrame, column: str) -> None:
    wrong = frame[column].duplicated() | (frame[column] == "")
    _refuse(table, wrong, column, f"is empty or repeats an earlier row, and each {column} needs its own id. {RESAVED}")


def _refuse(table: Table, wrong: pd.Series, column: str, problem: str) -> None:
    if wrong.any():
        raise table.fault(int(wrong.argmax()), column, problem)
