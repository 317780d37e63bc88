"""Read an export folder, and check that its tables belong together."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import InputError, suggest
from analysis.export.columns import Reader, answer_reader, label, read_frame, refuse, respelt, text
from analysis.export.format import SETTINGS_FILE, STATUSES, YES_OR_NO, Settings, Trial, table_file
from analysis.export.protocol import Protocol, read_protocol
from analysis.export.settings import load_settings
from analysis.export.settings import margin_problem as margin_problem
from analysis.tables import Table, read_table

RESAVED = "If a spreadsheet changed it, use the file as it was exported."
FLAGS = ("requested", "delegated", "timed_out")


@dataclass(frozen=True, kw_only=True)
class Export:
    """The tables of an export. Answers, outcomes, advice, measures and scores are floats, and NaN where empty.

    An option of a choice is held as its place in `options`, so `answer == outcome` works for every type of answer.
    `is_catch` is boolean. Ids and every other column are text, and "" where empty.

    Whatever the file has, `answers` has every column of `DESIGN_COLUMNS`, and two from the settings of each row's
    condition and phase: `answer_type`, and the boolean `analysed`. Its `advice_answer` is the advice on the scale of
    the `answer` column, so it differs from `advice` only where that is a probability.
    """

    settings: Settings
    participants: pd.DataFrame
    answers: pd.DataFrame
    cases: pd.DataFrame
    options: list[str] = field(default_factory=list)
    protocol: Protocol = field(default_factory=Protocol)
    sources: list["Source"] = field(default_factory=list)  # the exports that were combined into this one

    @property
    def models(self) -> dict[str, str]:
        """Each condition that a language model answered, with the name of its source."""
        of_models = [source for source in self.sources if source.export.settings.model]
        return {condition: source.name for source in of_models for condition in source.conditions.values()}


@dataclass(frozen=True)
class Source:
    """One of several exports, and what each of its `conditions` is called among them."""

    name: str
    export: Export
    conditions: dict[str, str]


def read_export(folder: Path | str) -> Export:
    folder = Path(folder)
    settings, rows = load_settings(folder)
    if settings.kind != "judgments":
        raise InputError(f"{folder} holds a {settings.kind}, which has no crowd. Give an export of judgments.")
    options = list(dict.fromkeys(option for trial in settings.trials for option in trial.options))
    cases = _cases(_open(folder, "cases", rows), settings, options)
    participants = _participants(_open(folder, "participants", rows), settings, cases)
    answers = _answers(_open(folder, "answers", rows), participants, cases, settings, options)
    return Export(
        settings=settings,
        participants=participants,
        answers=answers,
        cases=cases,
        options=options,
        protocol=read_protocol(folder),
    )


def read_settings(folder: Path | str) -> Settings:
    settings, _ = load_settings(Path(folder))
    return settings


def open_table(folder: Path, name: str) -> Table:
    """One table of an export of any kind, checked against the number of rows that was written."""
    _, rows = load_settings(folder)
    return _open(folder, name, rows)


def by_trial(answers: pd.DataFrame, settings: Settings) -> Iterator[tuple[Trial, np.ndarray]]:
    """Each kind of trial, with the places of its rows, by the answers' `condition` and any `phase`."""
    keys = answers[["condition"]].assign(phase=answers.get("phase", ""))
    for (condition, phase), rows in keys.groupby(["condition", "phase"], sort=False, observed=True).indices.items():
        if condition in settings.conditions:
            yield settings.trial(condition, phase), rows


def outcomes_predicted(answers: pd.DataFrame, cases: pd.DataFrame, settings: Settings) -> pd.Series:
    """For each answer's `case`, the outcome that its `condition` and any `phase` predict.

    It is NaN for an unknown case, and for an opinion.
    """
    outcomes = _of_case(answers, cases, "outcome")
    if any(trial.outcome != "outcome" for trial in settings.trials):
        for trial, rows in by_trial(answers, settings):
            outcomes[rows] = _of_case(answers.iloc[rows], cases, trial.outcome) if trial.outcome else np.nan
    return pd.Series(outcomes, answers.index)


def _of_case(answers: pd.DataFrame, cases: pd.DataFrame, column: str) -> np.ndarray:
    """Each answer's value of a numeric column of the cases. An unknown case has the place -1, which is NaN."""
    places = pd.Index(cases["case"]).get_indexer(answers["case"])
    return np.append(cases[column], np.nan)[places]


def _open(folder: Path, name: str, rows: Mapping[str, int]) -> Table:
    path = folder / table_file(name)
    expected = rows.get(name)
    table = read_table(path, encoding=None, allow_empty=expected is not None, trusted=True)
    if expected is not None and len(table) != expected:
        cause = "was cut off, or rows were deleted" if len(table) < expected else "has had rows added"
        raise InputError(
            f"{path} {cause}: it has {len(table):,} rows, and {SETTINGS_FILE} says {expected:,}. Copy or export it "
            'again. To leave someone out, give a reason in the participants\' "exclusion" column. If the change was '
            f'meant, correct "rows" in {SETTINGS_FILE}.'
        )
    return table


def _cases(table: Table, settings: Settings, options: list[str]) -> pd.DataFrame:
    readers: dict[str, Reader] = {"case": text, "block": label, "group": text, "outcome": Table.numbers}
    for column in settings.forecasts.values():
        readers[column] = Table.numbers
    for trial in settings.trials:
        if trial.outcome:
            readers[trial.outcome] = answer_reader([trial.answer], options)
        if trial.advice_score in settings.forecasts and trial.answer == "choice":
            readers[settings.forecasts[trial.advice_score]] = answer_reader([trial.answer], options)
    for score in settings.scores.values():
        readers[score.column] = Table.numbers
    cases = read_frame(table, readers)
    _refuse_repeats(table, cases, "case")
    phased = any(condition.phases for condition in settings.conditions.values())
    if not phased and all(trial.outcome and trial.answer in YES_OR_NO for trial in settings.trials):
        refuse(table, cases["outcome"].isna(), "outcome", "is not an outcome. Every case needs 1 or 0.")
    return cases.assign(group=respelt(cases["group"], settings.groups))


def _participants(table: Table, settings: Settings, cases: pd.DataFrame) -> pd.DataFrame:
    readers: dict[str, Reader] = {
        **dict.fromkeys(["participant", "condition", "status"], text),
        **dict.fromkeys(["block", "exclusion"], label),
        "accuracy": Table.numbers,
    }
    people = read_frame(table, readers)
    _refuse_repeats(table, people, "participant")
    people["status"] = respelt(people["status"], STATUSES)
    people["condition"] = respelt(people["condition"], settings.conditions)
    people["block"] = respelt(people["block"], set(cases["block"]))
    valid = (people["status"] == "finished") & (people["exclusion"] == "")
    _refuse_unknown(table, people, "status", STATUSES, among=True)
    _refuse_unknown(table, people, "condition", settings.conditions, among=valid)
    _refuse_unknown(table, people, "block", list(cases["block"].unique()), among=valid & (people["block"] != ""))
    return people


def _answers(
    table: Table, people: pd.DataFrame, cases: pd.DataFrame, settings: Settings, options: list[str]
) -> pd.DataFrame:
    trials = _trials(table, people, settings)
    types = {trial.answer for trial in settings.trials}
    is_choice = trials["answer_type"] == "choice"
    read_answer = answer_reader(types, options, is_choice)
    optional: dict[str, Reader] = {
        "phase": label,
        "advice": answer_reader({*types, "number"}, options, is_choice),  # it may be a probability
        **dict.fromkeys(["advice_answer", *FLAGS], Table.binary),
    }
    readers: dict[str, Reader] = {
        **dict.fromkeys(["participant", "condition", "case"], text),
        "block": label,
        **dict.fromkeys(["position", "stage", "probability", "rt_ms"], Table.numbers),
        **dict.fromkeys(["is_catch", "correct"], Table.binary),
        **dict.fromkeys(["answer", "outcome"], read_answer),
        **{name: read for name, read in optional.items() if name in table},
    }
    answers = read_frame(table, readers)
    refuse(table, answers["is_catch"].isna(), "is_catch", "does not say whether this is a catch trial. Use 1 or 0.")
    answers["is_catch"] = answers["is_catch"] == 1
    answers["stage"] = answers["stage"].fillna(1)
    for name in ("phase", "answer_type", "analysed"):
        answers[name] = trials[name]
    for name in FLAGS:
        answers[name] = answers.get(name, np.nan)
    _check_answers(table, answers, trials, cases, settings)
    return _with_advice(answers, trials, cases, settings)


def _trials(table: Table, people: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """For each answer, its case and phase, its participant's condition, and what the settings say of those."""
    trials = pd.DataFrame({"participant": text(table, "participant"), "case": text(table, "case")})
    strangers = ~trials["participant"].isin(people["participant"])
    refuse(table, strangers, "participant", f"is not in {table_file('participants')}. {RESAVED}")
    trials = trials.join(people.set_index("participant")["condition"], on="participant")
    trials["phase"] = ""
    phases = list(dict.fromkeys(name for condition in settings.conditions.values() for name in condition.phases))
    if phases or "phase" in table:
        trials["phase"] = respelt(label(table, "phase"), phases)
    if phases:
        _refuse_unknown(table, trials, "phase", phases, among=trials["phase"] != "")

    kinds = [Trial(answer=settings.trials[0].answer) if settings.trials else Trial()]  # for an unknown condition
    kind_of_row = np.zeros(len(trials), dtype=int)
    for trial, rows in by_trial(trials, settings):
        kind_of_row[rows] = len(kinds)
        kinds.append(trial)
    described = pd.DataFrame(
        {
            "answer_type": [trial.answer for trial in kinds],
            "analysed": [trial.analysed for trial in kinds],
            "graded": [trial.outcome is not None for trial in kinds],
        }
    )
    return trials.join(described.take(kind_of_row).reset_index(drop=True))


def _check_answers(
    table: Table, answers: pd.DataFrame, trials: pd.DataFrame, cases: pd.DataFrame, settings: Settings
) -> None:
    real = ~answers["is_catch"]
    file = table_file("cases")
    refuse(table, real & ~answers["case"].isin(cases["case"]), "case", f"is not in {file}. {RESAVED}")
    yes_or_no = real & answers["answer_type"].isin(YES_OR_NO)
    refuse(table, yes_or_no & ~answers["answer"].isin([0, 1, np.nan]), "answer", "is not yes or no. Use 1 or 0.")
    stated = answers["probability"]
    refuse(table, (stated < 0) | (stated > 1), "probability", "is not a probability. Use a fraction from 0 to 1.")

    graded = real & trials["graded"]
    outcomes = outcomes_predicted(trials, cases, settings)
    refuse(table, graded & outcomes.isna(), "case", f"lacks this condition's outcome in {file}. Add it.")
    differs = graded & answers["outcome"].notna() & (answers["outcome"] != outcomes)
    refuse(table, differs, "outcome", f"is not this case's outcome in {file}. Make the two agree.")
    repeats = real & answers.duplicated(["participant", "phase", "case", "stage", "is_catch"])
    refuse(table, repeats, "case", f"was answered by this participant in an earlier row. {RESAVED}")


def _with_advice(answers: pd.DataFrame, trials: pd.DataFrame, cases: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Fill `advice` and `advice_answer`. Format 1 has neither, but names the score that gave the advice."""
    if "advice" not in answers:
        advice = np.full(len(answers), np.nan)
        if any(trial.advice_score in settings.scores for trial in settings.trials):
            for trial, rows in by_trial(trials, settings):
                advice[rows] = _advice_of_score(answers.iloc[rows], cases, trial, settings)
        answers = answers.assign(advice=advice)
    says_yes = (answers["advice"] >= 0.5).astype(float)
    said = answers["advice"].mask(answers["answer_type"].isin(YES_OR_NO) & answers["advice"].notna(), says_yes)
    return answers.assign(advice_answer=answers.get("advice_answer", said).fillna(said))


def _advice_of_score(answers: pd.DataFrame, cases: pd.DataFrame, trial: Trial, settings: Settings) -> np.ndarray:
    score = settings.scores.get(trial.advice_score or "")
    if score is None or trial.advice not in ("before", "after"):
        return np.full(len(answers), np.nan)
    values = _of_case(answers, cases, score.column)
    advised = ~answers["is_catch"] & ((answers["stage"] > 1) | (trial.advice == "before"))
    return np.where(advised & ~np.isnan(values), values >= score.cutoff, np.nan)


def _refuse_unknown(
    table: Table, frame: pd.DataFrame, column: str, known: Collection[str], *, among: pd.Series | bool
) -> None:
    unknown = ~frame[column].isin(list(known)) & among
    if unknown.any():
        remedy = suggest(frame[column][unknown].iloc[0], known)
        refuse(table, unknown, column, f"is not a {column} of this study. {remedy}")


def _refuse_repeats(table: Table, frame: pd.DataFrame, column: str) -> None:
    wrong = frame[column].duplicated() | (frame[column] == "")
    refuse(table, wrong, column, f"is empty or repeats an earlier row, and each {column} needs its own id. {RESAVED}")
