"""Who took part, who was lost, and who was accurate."""

from collections.abc import Iterator

import pandas as pd

from analysis.crowds.people import FEWEST_PEOPLE, PILOT, TRAITS, standings
from analysis.crowds.report.cells import brackets, cell, cells, label, measure, signed, tests_table
from analysis.crowds.report.flow import flow_diagram
from analysis.crowds.results import Results
from analysis.report import Table
from analysis.report.parts import Part, Picture
from analysis.report.words import MISSING, p_value
from analysis.sample import SURPLUS

STANDINGS = {
    PILOT: "Took part in a pilot",
    "screened_out": "Screened out",
    "started": "Did not finish",
    "withdrawn": "Withdrew",
    "failed_catch": "Excluded: failed a catch trial",
    "by_researcher": "Excluded by the researcher",
    "no_answers": "Gave no answers",
    SURPLUS: "Surplus to the target",
}
RATES = (
    "Drop-out is the share who withdrew or have not finished, among those who were not screened out. While a study "
    "runs, that includes anyone still at work. Neither rate counts the people of a pilot."
)


def section(results: Results) -> Iterator[Part]:
    people = standings(results.evidence)
    if people.empty:
        return
    yield _flow(results, people)
    conditions = _conditions(results)
    stages = {"Took part": people, **_left_out(people), "Analysed": people[people["analysed"]]}
    rows = [
        [stage, *(f"{(those['condition'] == name).sum():,}" for name in conditions), f"{len(those):,}"]
        for stage, those in stages.items()
    ]
    rates = [
        [label(metric), *cells(results, conditions, metric), ""]
        for metric in ("dropout_rate", "exclusion_rate")
        if metric in set(results.estimates["metric"])
    ]
    footnote = "As on the dashboard, only someone who finished counts as excluded."
    if rates:
        footnote += f" {RATES} {brackets(rates)}"
    yield Table(
        title="Who was analysed", columns=["Participants", *conditions, "Total"], rows=rows + rates, footnote=footnote
    )
    yield _excluded_by_hand(results)
    yield tests_table(
        results,
        "Losses between conditions",
        results.found("attrition"),
        {"Comparison": lambda test: f"{test.judge} − {test.versus}", "Measure": measure},
        "Fisher's exact tests, with Newcombe's intervals.",
    )
    yield _traits(results)


def _conditions(results: Results) -> list[str]:
    return [name for name in results.settings.conditions if name not in results.models]


def _flow(results: Results, people: pd.DataFrame) -> Picture:
    known = people["condition"].isin(_conditions(results))
    arms = {name: people[people["condition"] == name] for name in _conditions(results)}
    if not known.all():
        arms["No condition"] = people[~known]
    counts = {name: (len(arm), {r: len(lost) for r, lost in _left_out(arm).items()}) for name, arm in arms.items()}
    return Picture(
        name="participant-flow",
        figure=flow_diagram(counts),
        title="From consent to analysis.",
        caption="Everyone in the export, by condition.",
        alt=" ".join(
            f"{name}: {len(arm):,} took part, {arm['analysed'].sum():,} analysed." for name, arm in arms.items()
        ),
    )


def _left_out(people: pd.DataFrame) -> dict[str, pd.DataFrame]:
    lost = {}
    for standing in dict.fromkeys([*STANDINGS, *sorted(set(people["standing"]) - {""})]):
        those = people[people["standing"] == standing]
        if len(those):
            lost[STANDINGS.get(standing, f"Excluded: {standing.replace('_', ' ')}")] = those
    return lost


def _excluded_by_hand(results: Results) -> Table:
    people = results.evidence.export.participants
    reasons = people.reindex(columns=["participant", "condition", "exclusion_reason"], fill_value="")
    rows = reasons[reasons["exclusion_reason"] != ""].to_numpy().tolist()
    return Table(
        title="Excluded by the researcher", columns=["Participant", "Condition", "Reason"], labels=3, rows=rows
    )


def _traits(results: Results) -> Table:
    traits = results.tables["traits"]
    rows = []
    for level in traits.itertuples() if traits["value"].notna().any() else ():
        against = [MISSING] * 3
        for test in results.found(f"by_{level.trait}", judge=level.level):
            difference = f"{signed(test.difference)}\n[{signed(test.low)}, {signed(test.high)}]"
            against = [difference, p_value(test.p), p_value(test.p_holm)]
        rows.append([level.trait.capitalize(), level.level, f"{level.participants:,}", cell(level), *against])
    tests = len(results.found(*(f"by_{trait}" for trait in TRAITS)))
    return Table(
        title="Accuracy by who was answering",
        columns=["Trait", "Answer", "People", "Accuracy", "Less everyone else's", "p", "Holm p"],
        labels=2,
        rows=rows,
        footnote=f"Means over all conditions, with 95% intervals. A level with fewer than {FEWEST_PEOPLE} people is "
        f"too small to estimate. Holm's adjustment is within the family “participants' traits” ({tests} tests).",
    )
