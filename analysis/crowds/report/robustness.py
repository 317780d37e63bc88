"""Which conclusions depend on a choice in the analysis."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.report.cells import brackets, cell, label, named, signed, two_groups
from analysis.crowds.results import Results
from analysis.crowds.robustness import KEYS
from analysis.report import Table
from analysis.report.parts import Paragraph, Part
from analysis.report.words import MISSING, count, p_equals, series

MOST_CHANGES = 6  # spelt out in the findings
MAIN = {  # a column's heading, and the same in a sentence
    "main": ("Main", ""),
    "ties_as_yes": ('Ties as "yes"', 'with ties as "yes"'),
    "excluded_put_back": ("Excluded put back", "with the excluded put back"),
}
PAPER = {"blocks": "Over blocks", "paired": "Paired over blocks", "blocks_ties_as_yes": 'Over blocks, ties as "yes"'}


def section(results: Results) -> Iterator[Part]:
    table = results.tables["robustness"]
    if table.empty:
        return
    tried = set(table["variant"])
    sentences = [
        "Each column after the main analysis changes one choice. A conclusion changes when a result crosses p = 0.05, "
        "unadjusted, or reverses."
    ]
    if "ties_as_yes" not in tried:
        sentences.append("No vote was tied.")
    if "excluded_put_back" not in tried:
        sentences.append("There is nobody to put back.")
    yield Paragraph(" ".join(sentences))
    yield _table(
        results,
        "The headline results under other choices",
        {variant: heading for variant, (heading, _) in MAIN.items()},
        "A dagger (†) marks a changed conclusion. The excluded are the unfinished, the surplus and finishers who were "
        "left out, but never those who withdrew.",
    )
    for score, cutoffs in results.tables["cutoffs"].groupby("judge", sort=False):
        yield from _cutoffs(results, score, cutoffs)


def of_the_paper(results: Results) -> Iterator[Part]:
    yield _table(
        results,
        "The tests over blocks under other choices",
        PAPER,
        "All are two-sided. In the first column, a dagger (†) marks a conclusion at p = 0.05 that is not the main "
        "analysis's. In the others, it marks one that is not the first column's.",
    )


def _table(results: Results, title: str, headings: Mapping[str, str], note: str) -> Table:
    table = results.tables["robustness"]
    choices = table[table["variant"].isin(list(headings))]
    variants = [variant for variant in headings if variant in set(choices["variant"])]
    questions: dict[str, dict[str, Any]] = {}
    for row in choices.itertuples():
        questions.setdefault(_heading(results, row), {})[row.variant] = row
    return Table(
        title=title,
        columns=["Difference", *(headings[variant] for variant in variants)],
        rows=[[name, *(_cell(found.get(variant)) for variant in variants)] for name, found in questions.items()],
        footnote=f"Percentage points. {note}",
    )


def findings(results: Results) -> Iterator[str]:
    table = results.tables["robustness"]
    choices = table[table["variant"].isin(list(MAIN)) & (table["variant"] != "main")]
    cutoffs = table[table["variant"] == "cutoff"]
    total = (table["variant"] == "main").sum()
    said = list(changes(results, choices[choices["changed"]]))
    if said:
        yield f"Other choices in the analysis change {_number_changed(choices)} of the {total} headline conclusions."
        yield from (f"{change[0].upper()}{change[1:]}." for change in said[:MOST_CHANGES])
        if len(said) > MOST_CHANGES:
            yield f"{len(said) - MOST_CHANGES} more are marked under Robustness."
    elif len(choices):
        yield "The other choices tried change no headline conclusion."
    if len(cutoffs):
        number = _number_changed(cutoffs)
        yield f"Moving a score's cut-off over its whole range changes {number} of the {total} headline conclusions."


def _number_changed(rows: pd.DataFrame) -> int:
    return len(rows[rows["changed"]].drop_duplicates(KEYS))


def changes(results: Results, changed: pd.DataFrame) -> Iterator[str]:
    """For each conclusion in these rows of the robustness table, what it was, and under what it changes."""
    main = results.tables["robustness"].query("variant == 'main'").set_index(KEYS)["verdict"]
    for key, rows in changed.groupby(KEYS, sort=False):
        for verdict, alike in rows.groupby("verdict", sort=False):
            cutoffs = alike["cutoff"].dropna()
            if cutoffs.empty:
                under = series(MAIN[variant][1] for variant in alike["variant"])
            else:
                under = f"at {'a cut-off' if len(cutoffs) == 1 else 'cut-offs'} of {series(f'{c:g}' for c in cutoffs)}"
            if verdict == "unclear":
                how = "no longer has p < 0.05"
            else:
                how = "reaches p < 0.05" if main[key] == "unclear" else "reverses"
            yield f"{_subject(results, next(alike.itertuples()))} {how} {under}"


def _cutoffs(results: Results, score: str, cutoffs: pd.DataFrame) -> Iterator[Part]:
    tried = results.tables["robustness"].query("variant == 'cutoff'")
    changed = tried[tried["changed"] & ((tried["judge"] == score) | (tried["versus"] == score))]
    cases = next(judge.cases for judge in results.scores if judge.name == score)
    own = cases.loc[cases["predicted"], "score"].min()
    rows = []
    for cutoff, measured in cutoffs.groupby("cutoff"):
        name = f"{cutoff:g} (the study's)" if cutoff == own else f"{cutoff:g}"
        number = (changed["cutoff"] == cutoff).sum()
        rows.append([name, *map(cell, measured.itertuples()), str(number)])
    yield Table(
        title=f"{score} at each cut-off",
        columns=['"Yes" from', *map(label, BY_GROUP), "Conclusions changed"],
        rows=rows,
        footnote=f"Pooled over cases. robustness.csv has each result at each cut-off. {brackets(rows)}",
    )
    said = list(changes(results, changed))
    if said:
        yield Paragraph(f"The cut-off of {score} matters: {'; '.join(said)}.")
    else:
        yield Paragraph(f"No conclusion changes at any of the {count(len(rows), 'cut-off')} of {score}.")


def _cell(row: Any) -> str:
    if not row:
        return MISSING
    text = f"{signed(row.difference)}\n{p_equals(row.p)}"
    return f"† {text}" if row.changed else text


def _heading(results: Results, row: Any) -> str:
    judge = named(results, row.judge)
    if row.question == "gap":
        return f"{judge}, {label(row.metric).lower()}: {two_groups(row)}"
    first = f"Individuals in {row.judge}" if row.question == "individuals" else judge
    heading = f"{first} − {named(results, row.versus)}"
    return f"{heading}, test of equivalence" if row.question == "equivalence" else heading


def _subject(results: Results, row: Any) -> str:
    judge = named(results, row.judge, "the")
    versus = named(results, row.versus, "the")
    if row.question == "gap":
        return f"the {row.group}–{row.versus_group} gap in {label(row.metric).lower()}s under {judge}"
    if row.question == "individuals":
        return f"the difference between individuals in {row.judge} and {versus}"
    return f"the {'equivalence of' if row.question == 'equivalence' else 'difference between'} {judge} and {versus}"
