"""`laybench.import_table`."""

from dataclasses import replace
from typing import Any

from analysis.api import Names, Source, public_export
from analysis.imports.imported import Imported
from analysis.imports.judges import Statements
from analysis.imports.sources import Columns
from analysis.imports.table import convert
from analysis.progress import progress
from analysis.result import Result
from analysis.tables import read_tables


@public_export
def import_table(
    table: Source,
    *,
    participant: str = "",
    case: str = "",
    answer: str = "",
    outcome: str = "",
    first_answer: str | None = None,
    advice: str | None = None,
    condition: str | None = None,
    phase: str | None = None,
    block: str | None = None,
    group: str | None = None,
    score: Names = (),
    position: str | None = None,
    wide: Names = (),
    cases: Source | None = None,
    people: Source | None = None,
    keep: Names = (),
    scale: str | None = None,
    yes: Any = (),
    no: Any = (),
    yes_from: Any = (),
    higher_means: Any = (),
    missing: Any = (),
    sampled_on_outcome: bool = False,
    encoding: str = "utf-8",
) -> Result:
    """Turn any study's answers into an export, which `analyze` and `power` take.

    With no columns named, the error lists the table's columns and the likely options.

    Args:
        table: The answers, with a row for each unless `wide` is given.
        participant: The column that says who answered.
        case: The column of the cases' ids.
        answer: The column of answers, or of final answers.
        outcome: The column that says what happened.
        first_answer: The column of answers given before advice.
        advice: The column of the advice that was shown.
        condition: The column of each participant's condition.
        phase: The column of phases, which the same people go through.
        block: The column of blocks of cases.
        group: The column of the cases' groups, for fairness.
        score: One or more columns of risk scores.
        position: The column that orders each person's trials.
        wide: A pattern such as "r*" for columns of answers. With `case` they are raters, and with `participant` cases.
        cases: A table with a row for each case, in which any of the columns may be.
        people: A table with a row for each participant, in which any of the columns may be.
        keep: Other columns to carry into the export.
        scale: "percent", "probability", "number", or a rating's ends, such as "1..7".
        yes: The answers that mean yes, or a mapping from columns to their values that do.
        no: Likewise the values that mean no, where those are not simply the others.
        yes_from: The value from which a score or rating means yes, or a mapping from columns to such values.
        higher_means: "no" for a score on which higher means no, or a mapping from columns to "yes" or "no".
        missing: Codes for a missing value, such as -99, or "COLUMN=9" for one column.
        sampled_on_outcome: The study chose its cases by their outcome, so `analyze` gives no predictive values.
        encoding: The encoding of CSV and TSV files.
        out: A folder to write the export to.

    Returns:
        The tables `answers`, `participants` and `cases`, and `setaside` if any row was set aside.
    """
    columns = Columns(
        participant=participant,
        case=case,
        answer=answer,
        outcome=outcome,
        first_answer=first_answer,
        advice=advice,
        condition=condition,
        phase=phase,
        block=block,
        group=group,
        position=position,
        scores=score,
    )
    statements = Statements(scale=scale and scale.lower(), yes=yes, no=no, yes_from=yes_from, higher_means=higher_means)
    with progress("Importing"):
        tables = read_tables({"answers": table, "cases": cases, "people": people}, encoding=encoding, missing=missing)
        imported = convert(
            tables["answers"],
            columns,
            statements,
            wide=wide,
            cases=tables.get("cases"),
            people=tables.get("people"),
            keep=keep,
        )
    settings = replace(imported.settings, sampled_on_outcome=sampled_on_outcome)
    return as_result(replace(imported, settings=settings))


def as_result(imported: Imported) -> Result:
    summary = [imported.size, *imported.readings, *(f"Note: {note}" for note in imported.notes)]
    tables = {name: sheet.tidy() for name, sheet in imported.sheets.items()}
    return Result(imported.settings.title, fill=imported.fill, summary=summary, tables=tables, details=imported)
