"""What a reader must know about the language models among the judges."""

from collections.abc import Iterator

from analysis.crowds.results import Results
from analysis.export.format import ALL
from analysis.report import Table
from analysis.report.parts import Note, Paragraph, Part
from analysis.report.words import percent, series


def caveats(results: Results) -> Iterator[Note]:
    if not results.models:
        return
    names = list(dict.fromkeys(results.models.values()))
    are = "is a language model" if len(names) == 1 else "are language models"
    yield Note(
        f"{series(names)} {are}. Public cases, with their outcomes, may be in a model's training data, so its figures "
        "may not hold on new cases."
    )
    totals = results.tables["missing-replies"].query("group == @ALL and missing > 0")
    silent = [row.judge for row in totals.itertuples() if row.missing == row.asked]
    if silent:
        yield Note(f"There are no figures for {series(silent)}, as every reply was refused or unreadable.")
    if len(totals):
        counts = series(f"{row.missing:,} of {row.asked:,} for {row.judge}" for row in totals.itertuples())
        yield Note(f"Refused or unreadable replies are left out, and never count as an answer: {counts}.")


def section(results: Results) -> Iterator[Part]:
    if not results.models:
        return
    yield Paragraph(
        "A model is measured as a score is, on the cases that it answered. Its probability of yes ranks the cases, if "
        "it gave one for each. Where it answered a case more than once, its commoner answer counts. Tests that involve "
        "a model have families of their own for Holm's adjustment."
    )
    rows = []
    for row in results.tables["missing-replies"].query("asked > 0").itertuples():
        counts = [f"{number:,}" for number in (row.asked, row.refused, row.unreadable)]
        rows.append([row.judge, "All" if row.group == ALL else row.group, *counts, percent(row.missing / row.asked)])
    yield Table(
        title="Replies that gave no answer",
        columns=["Model", "Cases", "Asked", "Refused", "Unreadable", "Missing"],
        labels=2,
        rows=rows,
        footnote="If more replies are missing in one group than in another, the gaps between them may be biased.",
    )
