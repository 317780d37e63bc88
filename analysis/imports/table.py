"""Any study's answers, from a table with one row per answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.export.format import ANSWER_COLUMNS, CASE_COLUMNS, PARTICIPANT_COLUMNS, Condition, Score, Settings
from analysis.export.writer import write_export
from analysis.imports.answers import assign_cutoffs, read_answers
from analysis.imports.cases import case_blocks, group_names, outcome_columns, refuse_conflicts
from analysis.imports.cells import data_table
from analysis.imports.rows import Columns, in_order, lookalikes, read_rows, read_score, set_aside
from analysis.output import output_folder
from analysis.progress import progress
from analysis.tables import Table, read_table
from analysis.tables.grid import quoted

SET_ASIDE = "setaside"
LINE = {"line": "The line of the imported file, or the row of the workbook."}
SET_ASIDE_COLUMNS = LINE | {
    "reason": "Why the row was set aside.",
    "kept_line": "For a repeat, the line of the answer that stands.",
}
LINES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class ImportedTable:
    """The rows in each table, how answers and scores were read, and all that was set aside or was odd."""

    counts: dict[str, int]
    readings: list[str]
    notes: list[str]


def import_table(
    path: Path,
    out: Path,
    columns: Columns,
    *,
    scale: str | None = None,
    yes_from: Mapping[str | None, float] | None = None,
    encoding: str = "utf-8",
) -> ImportedTable:
    """Write the answers in `path` as the export folder `out`.

    `scale` is "percent" or "probability". `yes_from` maps the answer's or a score's column to its lowest "yes".
    """
    if path.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds {path.name}, which the export would replace. Choose another --out.")
    with progress("Importing", total=4) as advance:
        table = read_table(path, encoding=encoding)
        advance()
        answer = table.find(columns.answer)
        scores = {table.find(name): read_score(table, name) for name in columns.scores}
        cutoffs = assign_cutoffs(table, yes_from or {}, answer=answer, scores=scores)
        given, reading = read_answers(table, answer, scale=scale, yes_from=cutoffs.get(answer))
        stored = {header: _score_column(header) for header in scores}
        rows = read_rows(table, columns).join(given).assign(**{f"_{name}": scores[name] for name in scores})
        facts = {"outcome": columns.outcome} | ({"group": columns.group} if columns.group else {})
        refuse_conflicts(table, rows, facts | {f"_{name}": name for name in scores})
        advance()

        notes = list(lookalikes(rows))
        outcomes, predicted = outcome_columns(rows)
        kept, aside = set_aside(in_order(rows.assign(outcome=_own_outcomes(rows, outcomes, predicted))))
        notes += [_aside_note(table, str(reason), part) for reason, part in aside.groupby("reason", sort=False)]
        if kept.empty:
            raise InputError("\n  ".join([f"{path} has no row that can be used. Check the columns' names.", *notes]))
        known = rows[rows["case"].isin(kept["case"].unique())]
        cases = known.groupby("case", sort=False, observed=True)[["group", *(f"_{name}" for name in scores)]].first()
        cases = cases.rename(columns={f"_{name}": stored[name] for name in scores})
        cases = cases.join(outcomes.assign(outcome=outcomes.bfill(axis=1)["outcome"]))
        cases["block"] = case_blocks(known, notes)
        answers, people = _people(kept.assign(block=kept["case"].map(cases["block"])), notes)
        conditions = {name: predicted[name] for name in people["condition"].unique()}
        notes += _case_notes(table, columns, cases, conditions, stored)
        advance()

        kind = "probability" if answers["probability"].notna().any() else "yes_no"
        settings = Settings(
            study=path.stem,
            title=f"Answers imported from {path.name}",
            conditions={name: Condition(outcome=outcome, answer=kind) for name, outcome in conditions.items()},
            scores={
                f"{name} (score)" if name in conditions else name: Score(column=stored[name], cutoff=cutoffs[name])
                for name in scores
                if name in cutoffs
            },
            groups=group_names(table, columns.group, cases["group"]) if columns.group else [],
            ordered=columns.position is not None,
        )
        readings = [
            reading,
            *(f"{quoted(name)} says yes from {cutoffs[name]:g}." for name in scores if name in cutoffs),
        ]
        notes += [
            f"{quoted(name)} has no cut-off, so the analysis will leave it out. To compare it with people, give the "
            f'lowest score that means yes: --yes-from "{name}=N".'
            for name in scores
            if name not in cutoffs
        ]
        meanings = dict.fromkeys(outcomes.columns[1:], "The outcome in conditions that predict another one.")
        meanings |= {stored[name]: "A score, as it was in the imported file." for name in scores}
        tables = [
            data_table("answers", ANSWER_COLUMNS | LINE, answers),
            data_table("participants", PARTICIPANT_COLUMNS, people),
            data_table("cases", CASE_COLUMNS | meanings, cases.rename_axis("case").reset_index()),
            *([data_table(SET_ASIDE, SET_ASIDE_COLUMNS, aside)] if len(aside) else []),
        ]
        description = " ".join([f"Imported from {path.name}, which has one row per answer.", *readings, *notes])
        with output_folder(out) as folder:
            counts = write_export(folder, settings=settings, description=description, tables=tables)
    return ImportedTable(counts=counts, readings=readings, notes=notes)


def _score_column(header: str) -> str:
    """Keep clear of the names that the cases table already uses."""
    taken = header.casefold().startswith((*CASE_COLUMNS, "score_"))
    return f"score_{header}" if taken else header


def _own_outcomes(rows: pd.DataFrame, outcomes: pd.DataFrame, predicted: Mapping[str, str]) -> pd.Series:
    """Each row's outcome, which any row of the same case may have given."""
    own = pd.Series(np.nan, index=rows.index)
    for name, column in outcomes.items():
        using = rows["condition"].isin([condition for condition in predicted if predicted[condition] == name])
        own = own.mask(using, rows["case"].map(column).astype(float))
    return own


def _people(kept: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the answers and the participants, under new codes: the file's own may be worker ids."""
    number = kept.sort_index().groupby(["participant", "condition"], sort=False, observed=True).ngroup()
    answers = kept.assign(number=number, stage=1, is_catch=0, correct=kept["answer"] == kept["outcome"])
    answers = answers.sort_values(["number", "position"])
    by_person = answers.groupby("number")
    people = by_person[["participant", "condition", "block"]].first().assign(accuracy=by_person["correct"].mean())
    if twice := people.loc[people.duplicated("participant"), "participant"].nunique():
        notes.append(f"Participant ids in more than one condition, which count as a new person in each: {twice:,}.")
    roaming = by_person["block"].nunique() > 1
    if roaming.any():
        notes.append(f"Participants in more than one block, whose answers count in each: {roaming.sum():,}.")
    codes = np.array([f"P{number + 1:04}" for number in people.index], dtype=object)
    people = people.assign(participant=codes, block=people["block"].mask(roaming), status="finished")
    return answers.assign(participant=codes[answers["number"]], correct=answers["correct"].astype(int)), people


def _aside_note(table: Table, reason: str, rows: pd.DataFrame) -> str:
    lines = ", ".join(map(str, rows["line"][:LINES_SHOWN])) + (", ..." if len(rows) > LINES_SHOWN else "")
    unit = table.line_name(0).split()[0] + ("s" if len(rows) > 1 else "")
    return f"Set aside {len(rows):,} of {len(table):,} rows ({unit} {lines}): {reason}."


def _case_notes(
    table: Table, columns: Columns, cases: pd.DataFrame, conditions: Mapping[str, str], stored: Mapping[str, str]
) -> list[str]:
    notes = []
    for condition, column in conditions.items():
        if differing := ((cases[column] - cases["outcome"]).abs() > 0).sum():
            example = (cases[column] - cases["outcome"]).abs().idxmax()
            notes.append(
                f"Cases whose outcome is different in the condition {quoted(condition)}: {differing:,}, such as "
                f"{quoted(str(example))}. That condition is scored against its own outcomes."
            )
    for header, column in ({**stored, table.find(columns.group): "group"} if columns.group else stored).items():
        if lacking := cases[column].isna().sum():
            notes.append(f"Cases with no {quoted(header)} in any row, kept without it: {lacking:,}.")
    return notes
