"""Any study's answers, from its own tables to those of an export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import pandas as pd

from analysis.errors import InputError, option
from analysis.export.format import ANSWER_COLUMNS, CASE_COLUMNS, DESIGN_COLUMNS, PARTICIPANT_COLUMNS, Score, Settings
from analysis.imports.answers import answer_rows, conditions, participant_rows, with_new_codes
from analysis.imports.cases import case_blocks, differing, group_names, outcome_columns, own_outcomes, refuse_conflicts
from analysis.imports.guess import require_columns
from analysis.imports.imported import Imported, Sheet
from analysis.imports.judges import Judges, Stated, Statements
from analysis.imports.kept import Kept, kept_columns
from analysis.imports.rows import Columns, in_order, lookalikes, read_rows, refuse_shared_columns, set_aside
from analysis.imports.sources import Field, Sources, file_name, long_sources
from analysis.imports.wide import stack_name, wide_sources
from analysis.output import export_destination
from analysis.tables import Table, quoted, read_table

SET_ASIDE = "setaside"
LINE = {"line": "The line of the imported file, or the row of the workbook."}
SET_ASIDE_COLUMNS = LINE | {
    "reason": "Why the row was set aside.",
    "kept_line": "For a repeat, the line of the answer that stands.",
}
RATING = {"rating": "The rating that the answer was derived from."}
RESERVED = [*DESIGN_COLUMNS, *RATING, "answer_type", "analysed"]  # a kept column must not be read as one of these
LINES_SHOWN = 5


def import_table(
    path: Path,
    out: Path,
    columns: Columns,
    *,
    scale: str | None = None,
    yes_from: Stated | None = None,
    encoding: str = "utf-8",
) -> Imported:
    """Write a file with one row per answer as the export folder `out`. `laybench.import_table` has every option."""
    with export_destination(Path(out), Path(path)) as folder:
        table = read_table(path, encoding=encoding)
        imported = convert(table, columns, Statements(scale=scale, yes_from=yes_from or ()))
        imported.fill(folder)
    return imported


def convert(
    table: Table,
    columns: Columns,
    statements: Statements,
    *,
    wide: Sequence[str] = (),
    cases: Table | None = None,
    people: Table | None = None,
    keep: Sequence[str] = (),
) -> Imported:
    """Read every column, decide which answers stand, and lay them out as an export."""
    require_columns(table, columns, wide=wide, cases=cases)
    sources = _sources(table, columns, wide, {"case": cases, "participant": people})
    if wide:
        columns = replace(columns, answer=stack_name(wide))
    refuse_shared_columns(sources, columns)
    judges = Judges(sources, columns, statements)
    rows = read_rows(sources, columns).join(judges.frame)
    rows = rows.assign(**{f"_{score.column}": score.oriented(score.values) for score in judges.scores})
    facts = {f"_{score.column}": score.field for score in judges.scores}
    if columns.group:
        facts["group"] = sources.field(columns.group)
    refuse_conflicts(rows, {"outcome": judges.outcome} | facts)
    kept = kept_columns(sources, columns, keep, rows)
    notes = [*sources.missing_notes(), *sources.notes, *lookalikes(rows)]

    outcomes, predicted = outcome_columns(rows)
    trials, aside = set_aside(in_order(rows.assign(outcome=own_outcomes(rows, outcomes, predicted))))
    notes += _aside_notes(sources, aside)
    if trials.empty:
        raise InputError("\n  ".join([f"{table.name} has no row that can be used. Check the columns' names.", *notes]))
    judges.refuse_misreads(trials)

    case_rows = _case_rows(rows[rows["case"].isin(trials["case"].unique())], list(facts), outcomes, notes)
    trials = with_new_codes(trials.assign(block=trials["case"].map(case_rows["block"])), notes)
    answers = answer_rows(trials.assign(source_row=trials.index), graded=not judges.numeric)
    participants = participant_rows(answers, notes)
    settings = _settings(table, columns, judges, answers, predicted)
    if columns.group:
        settings = replace(settings, groups=group_names(facts["group"], case_rows["group"]))
    notes += _case_notes(case_rows, settings, facts)
    notes += _score_notes(judges)

    sheets = {
        "answers": Sheet(_answer_columns(answers, columns), answers),
        "participants": Sheet(PARTICIPANT_COLUMNS, participants.reset_index()),
        "cases": _case_sheet(case_rows, outcomes, judges),
    }
    readings = [*sources.readings, *dict.fromkeys(judges.readings), *_carry(kept, sheets, rows["case"])]
    if len(aside):
        sheets[SET_ASIDE] = Sheet(SET_ASIDE_COLUMNS, aside)
    origin = f"Imported from {file_name(table)}."
    return Imported(settings=settings, origin=origin, sheets=sheets, readings=readings, notes=notes)


def _sources(table: Table, columns: Columns, wide: Sequence[str], joined: Mapping[str, Table | None]) -> Sources:
    if wide:
        sources = wide_sources(table, wide, columns=columns, joined=joined)
    else:
        sources = long_sources(table, participant=columns.participant, case=columns.case)
    for role, other in joined.items():
        if other is not None:
            sources.join(role, other, getattr(columns, role))
    return sources


def _case_rows(rows: pd.DataFrame, facts: list[str], outcomes: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    cases = rows.groupby("case", sort=False, observed=True)[facts].first()
    cases = cases.join(outcomes.assign(outcome=outcomes.bfill(axis=1)["outcome"]))
    return cases.assign(block=case_blocks(rows, notes))


def _case_sheet(cases: pd.DataFrame, outcomes: pd.DataFrame, judges: Judges) -> Sheet:
    meanings = CASE_COLUMNS | dict.fromkeys(outcomes.columns[1:], "The outcome in conditions that predict another one.")
    for score in judges.scores:
        mirrored = score.coding.higher_means == "no"
        meanings[score.column] = "A score, mirrored so that higher means yes." if mirrored else "A score, as imported."
    cases = cases.rename(columns={f"_{score.column}": score.column for score in judges.scores})
    return Sheet(meanings, cases.rename_axis("case").reset_index())


def _answer_columns(answers: pd.DataFrame, columns: Columns) -> dict[str, str]:
    wanted = {
        "phase": columns.phase,
        "advice": columns.advice,
        "advice_answer": answers["advice_probability"].notna().any(),
    }
    meanings = ANSWER_COLUMNS | {name: DESIGN_COLUMNS[name] for name in wanted if wanted[name]}
    if answers["rating"].notna().any():
        meanings |= RATING
    return meanings | LINE


def _settings(
    table: Table, columns: Columns, judges: Judges, answers: pd.DataFrame, predicted: Mapping[str, str]
) -> Settings:
    answer = "probability" if answers["probability"].notna().any() else "yes_no"
    scores = {}
    forecasts = {}
    adviser = None
    for score in judges.scores:
        name = f"{score.name} (score)" if score.name in predicted else score.name
        if judges.numeric:
            forecasts[name] = score.column
        elif score.coding.yes_from is not None:
            scores[name] = Score(column=score.column, cutoff=float(score.oriented(score.coding.yes_from)))
        else:
            continue
        if score is judges.adviser:
            adviser = name
    return Settings(
        study=PurePath(table.name).stem,
        title=f"Answers imported from {file_name(table)}",
        conditions=conditions(answers, predicted, answer="number" if judges.numeric else answer, adviser=adviser),
        scores=scores,
        forecasts=forecasts,
        ordered=columns.position is not None,
    )


def _carry(kept: Sequence[Kept], sheets: dict[str, Sheet], case_of_row: pd.Series) -> Iterator[str]:
    """Add the kept columns to `sheets`, and say where they went."""
    answers = sheets["answers"].frame
    for table, sheet in sheets.items():
        meanings = dict(sheet.columns)
        added = {}
        for column in kept:
            if column.table != table:
                continue
            name = column.name([*meanings, *RESERVED])
            meanings[name] = f"The column {quoted(column.header)} of the imported data."
            values = column.values.to_numpy()[answers["source_row"]]
            if table == "cases":
                values = sheet.frame["case"].astype("str").map(column.values.groupby(case_of_row.astype("str")).first())
            elif table == "participants":
                values = pd.Series(values).groupby(answers["participant"].array, observed=True).first().to_numpy()
            added[name] = values
        if added:
            sheets[table] = Sheet(meanings, sheet.frame.assign(**added))
            yield f"Kept in the {table} table: {', '.join(added)}."


def _aside_notes(sources: Sources, aside: pd.DataFrame) -> Iterator[str]:
    what = "answers" if sources.stacks else "rows"
    for reason, rows in aside.groupby("reason", sort=False):
        lines = [str(line) for line in rows["line"].unique()[: LINES_SHOWN + 1]]
        unit = sources.table.line_name(0).split()[0] + ("s" if len(lines) > 1 else "")
        if len(lines) > LINES_SHOWN:
            lines[-1] = "..."
        yield f"Set aside {len(rows):,} of {len(sources):,} {what} ({unit} {', '.join(lines)}): {reason}."


def _case_notes(cases: pd.DataFrame, settings: Settings, facts: Mapping[str, Field]) -> Iterator[str]:
    for name, condition in settings.conditions.items():
        different = cases.index[differing(cases[condition.outcome], cases["outcome"])]
        if len(different):
            yield (
                f"Cases whose outcome is different in the condition {quoted(name)}: {len(different):,}, such as "
                f"{quoted(str(different[0]))}. That condition is scored against its own outcomes."
            )
    for column, field in facts.items():
        if cases[column].hasnans:
            yield f"Cases with no {quoted(field.header)} in any row, kept without it: {cases[column].isna().sum():,}."


def _score_notes(judges: Judges) -> Iterator[str]:
    for score in judges.scores:
        if score.coding.yes_from is None and not judges.numeric:
            header = score.field.header
            yield (
                f"{quoted(header)} has no cut-off, so the analysis will leave it out. To compare it with people, give "
                f"the value from which it means yes: {option('yes_from', {header: 'N'})}."
            )
