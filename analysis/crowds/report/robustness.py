"""Which conclusions depend on a choice in the analysis."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.report.cells import brackets, cell, label, named, signed, two_groups
from analysis.crowds.results import Results
from analysis.crowds.robustness import KEYS, over_blocks
from analysis.report import Table
from analysis.report.parts import Paragraph, Part
from analysis.report.words import MISSING, count, p_equals, series

MOST_CHANGES = 6  # spelt out in the findings
VARIANTS = {  # a column's heading, and the same in a sentence
    "main": ("Main", ""),
    "ties_as_yes": ('Ties as "yes"', 'with ties as "yes"'),
    "pooled": ("Pooled over cases", "when pooled over cases"),
    "blocks": ("Block means", "with block means"),
    "paired": ("Paired over blocks", "when paired over blocks"),
    "excluded_put_back": ("Excluded put back", "with the excluded put back"),
}


def section(results: Results) -> Iterator[Part]:
    table = results.tables["robustness"]
    if table.empty:
        return
    choices = table[table["variant"] != "cutoff"]
    variants = [variant for variant in VARIANTS if variant in set(choices["variant"])]
    main = (
        "Dressel and Farid's, over blocks" if over_blocks(results.evidence) else "pooled over cases, as blocks are few"
    )
    yield Paragraph(
        f"The main analysis here is {main}. Each other column changes one choice. A conclusion changes when a result "
        "crosses p = 0.05, unadjusted, or reverses."
        + " No vote was tied." * ("ties_as_yes" not in variants)
        + " There is nobody to put back." * ("excluded_put_back" not in variants)
    )
    rows = []
    for _, each in choices.groupby(KEYS, sort=False):
        found = {row.variant: row for row in each.itertuples()}
        rows.append([_heading(results, found["main"]), *(_cell(found.get(variant)) for variant in variants)])
    yield Table(
        title="The headline results under other choices",
        columns=["Difference", *(VARIANTS[variant][0] for variant in variants)],
        rows=rows,
        footnote="Percentage points. A dagger (†) marks a changed conclusion. The test of individuals is one-sided; it "
        "takes block medians over blocks, and the mean when pooled. The excluded are the unfinished, the surplus and "
        "finishers who were left out, but never those who withdrew.",
    )
    for score, cutoffs in results.tables["cutoffs"].groupby("judge", sort=False):
        yield from _cutoffs(results, score, cutoffs)


def findings(results: Results) -> Iterator[str]:
    table = results.tables["robustness"]
    choices, cutoffs = table[~table["variant"].isin(["main", "cutoff"])], table[table["variant"] == "cutoff"]
    total = count((table["variant"] == "main").sum(), "headline conclusion")
    main = "the tests over blocks" if over_blocks(results.evidence) else "the tests over cases"
    if said := list(changes(results, choices[choices["changed"]])):
        rest = [f"{len(said) - MOST_CHANGES} more are marked under Robustness"] * (len(said) > MOST_CHANGES)
        number = len(choices[choices["changed"]].drop_duplicates(KEYS))
        yield f"Other choices in the analysis change {number} of the {total} of {main}."
        yield from (f"{change[0].upper()}{change[1:]}." for change in said[:MOST_CHANGES] + rest)
    elif len(choices):
        yield f"The other choices tried change none of the {total} of {main}."
    if len(cutoffs):
        number = len(cutoffs[cutoffs["changed"]].drop_duplicates(KEYS))
        yield f"Moving a score's cut-off over its whole range changes {number or 'none'} of the {total}."


def changes(results: Results, changed: pd.DataFrame) -> Iterator[str]:
    """For each conclusion in these rows of the robustness table, what it was, and under what it changes."""
    main = results.tables["robustness"].query("variant == 'main'").set_index(KEYS)["verdict"]
    for key, rows in changed.groupby(KEYS, sort=False):
        for verdict, alike in rows.groupby("verdict", sort=False):
            if (cutoffs := alike["cutoff"].dropna()).empty:
                under = series(VARIANTS[variant][1] for variant in alike["variant"])
            else:
                under = f"at {'a cut-off' if len(cutoffs) == 1 else 'cut-offs'} of {series(f'{c:g}' for c in cutoffs)}"
            how = "loses significance" if verdict == "unclear" else "reverses"
            how = "becomes significant" if main[key] == "unclear" else how
            yield f"{_subject(results, next(alike.itertuples()))} {how} {under}"


def _cutoffs(results: Results, score: str, cutoffs: pd.DataFrame) -> Iterator[Part]:
    tried = results.tables["robustness"].query("variant == 'cutoff'")
    changed = tried[tried["changed"] & ((tried["judge"] == score) | (tried["versus"] == score))]
    cases = next(judge.cases for judge in results.scores if judge.name == score)
    own, rows = cases.loc[cases["predicted"], "score"].min(), []
    for cutoff, measured in cutoffs.groupby("cutoff"):
        name, number = f"{cutoff:g}{' (the study’s)' * bool(cutoff == own)}", (changed["cutoff"] == cutoff).sum()
        rows.append([name, *map(cell, measured.itertuples()), str(number)])
    yield Table(
        title=f"{score} at each cut-off",
        columns=['"Yes" from', *map(label, BY_GROUP), "Conclusions changed"],
        rows=rows,
        footnote=f"Pooled over cases. robustness.csv has each result at each cut-off. {brackets(rows)}",
    )
    if said := list(changes(results, changed)):
        yield Paragraph(f"The cut-off of {score} matters: {'; '.join(said)}.")
    else:
        yield Paragraph(f"No conclusion changes at any of the {count(len(rows), 'cut-off')} of {score}.")


def _cell(row: Any) -> str:
    return f"{'† ' * row.changed}{signed(row.difference)}\n{p_equals(row.p)}" if row else MISSING


def _heading(results: Results, row: Any) -> str:
    judge = named(results, row.judge)
    if row.question == "gap":
        return f"{judge}, {label(row.metric).lower()}: {two_groups(row)}"
    first = f"Individuals in {row.judge}" if row.question == "individuals" else judge
    return f"{first} − {named(results, row.versus)}{', test of equivalence' * (row.question == 'equivalence')}"


def _subject(results: Results, row: Any) -> str:
    judge, versus = named(results, row.judge, "the"), named(results, row.versus, "the")
    if row.question == "gap":
        return f"the {row.group}–{row.versus_group} gap in {label(row.metric).lower()}s under {judge}"
    if row.question == "individuals":
        return f"the shortfall of individuals in {row.judge} against {versus}"
    return f"the {'equivalence of' if row.question == 'equivalence' else 'difference between'} {judge} and {versus}"
