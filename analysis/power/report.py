"""A plan in words, tables and figures."""

import math

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from analysis.errors import option
from analysis.power.hypotheses import WANTED
from analysis.power.planning import Plan
from analysis.report import Report, Table, line_styles, new_figure
from analysis.report.figures import INK, legend, wrap
from analysis.report.parts import Finding
from analysis.report.words import MISSING, count, number, percent

SMALL_PILOT = 200  # cases
COMPARISON = ["judge", "versus"]


def build_report(plan: Plan) -> Report:
    report = Report(
        title=f"Power {_aim(plan)}", subtitle=f"Planned from: {plan.settings.title}", simulated=plan.settings.simulated
    )
    designs = advice(plan)
    report.answer(designs[:2])
    for note in _notes(plan):
        report.note(note)
    across = {"blocks": f"Blocks of {plan.block_size} cases"}
    if plan.table["cost"].notna().all():
        across["cost"] = _cost_label(plan)
    for index, (column, label) in enumerate(across.items(), 1):
        if column == "cost":
            report.section("Cost")
        report.figure(
            _figure(plan, column, label),
            name=f"power-by-{column}",
            title=f"Figure {index}. Power against {column}.",
            alt=f"Line charts of power against {column}, with a line for each number of participants per block.",
            caption=f"The dotted line marks {WANTED:.0%}. The tables below give every point.",
        )
    report.section("Every design")
    if designs[2:]:
        report.add(Finding("The smallest designs for the other comparisons", designs[2:], headline=True))
    report.paragraph(
        f"Each block needs {plan.block_size} new cases. A smaller crowd is usually less accurate, so the size of the "
        "crowd is part of the question as well as of the cost. Each table's footnote shows by how much."
    )
    for index, ((judge, versus), rows) in enumerate(plan.table.groupby(COMPARISON, sort=False), 1):
        report.table(_table(plan, f"Table {index}. {judge} against {versus}", rows))
    report.section("Method")
    for paragraph in _method(plan):
        report.paragraph(paragraph)
    report.data("power", plan.table)
    return report


def advice(plan: Plan) -> list[str]:
    """For each test, the design with the fewest participants, and so the lowest cost, that has enough power."""
    sentences = []
    for _, rows in plan.table.groupby([*COMPARISON, "unit"], sort=False):
        enough = rows[rows["power"] >= WANTED].sort_values(["participants", "blocks"])
        if len(enough):
            best = enough.iloc[0]
            lead = f"the smallest design here with {WANTED:.0%} power is"
        else:
            best = rows.loc[rows["power"].idxmax()]
            lead = f"no design here has {WANTED:.0%} power. The best is"
        cost = "" if math.isnan(best["cost"]) else f", costing {_money(plan, best['cost'])}"
        each = " in each condition" if best["versus"] in plan.settings.conditions else ""
        sentences.append(
            f"{_name(best)}: {lead} {count(best['blocks'], 'block')} with {count(best['per_block'], 'participant')} "
            f"per block{each} ({best['power']:.0%} power; {best['recruits']:,} people to recruit{cost})."
        )
    return sentences


def _aim(plan: Plan) -> str:
    if plan.margin is None:
        return f"to find a difference in accuracy of {_points(plan.difference)}"
    return f"to show equivalence within {_points(plan.margin)}, if the true difference is {_points(plan.difference)}"


def _points(fraction: float) -> str:
    return f"{fraction * 100:g} point{'' if abs(fraction) == 0.01 else 's'}"


def _name(row: pd.Series) -> str:
    return f"{row['unit'].capitalize()}, {row['judge']} against {row['versus']}"


def _money(plan: Plan, amount: float) -> str:
    return f"{number(amount, 0)} {plan.settings.currency or ''}".strip()


def _cost_label(plan: Plan) -> str:
    return f"Cost ({plan.settings.currency})" if plan.settings.currency else "Cost"


def _notes(plan: Plan) -> list[str]:
    notes = list(plan.notes)
    if plan.table["cost"].isna().any():
        example = option("pay", 2.5)
        notes.append(f"The pilot records no pay. For costs, give each finisher's mean pay with bonus, as in {example}.")
    cases = plan.pilot["cases"].min()
    if cases < SMALL_PILOT:
        notes.append(f"The plan rests on only {cases} cases, so it is rough. Allow more blocks than it asks for.")
    nothing_to_find = plan.difference == 0 if plan.margin is None else abs(plan.difference) >= plan.margin
    if nothing_to_find:
        notes.append("With this true difference there is nothing to find, so power is the rate of false findings.")
    return notes


def _table(plan: Plan, title: str, rows: pd.DataFrame) -> Table:
    crowd = rows[rows["unit"] == "crowd"]
    individuals = rows[rows["unit"] == "individuals"]
    designs = crowd.assign(alone=individuals["power"].to_numpy()).sort_values(["blocks", "per_block"])
    null = "no true difference" if plan.margin is None else "a true difference as large as the margin"
    seen = crowd.drop_duplicates("per_block")
    gaps = ", ".join(f"{row.pilot_difference * 100:+z.1f} with {row.per_block}" for row in seen.itertuples())
    return Table(
        title=title,
        columns=["Blocks", "Per block", "Valid", "To recruit", _cost_label(plan), "Crowd power", "Individuals' power"],
        rows=[
            [
                *(f"{value:,}" for value in (row.blocks, row.per_block, row.participants, row.recruits)),
                MISSING if math.isnan(row.cost) else number(row.cost, 0),
                *map(percent, (row.power, row.alone)),
            ]
            for row in designs.itertuples()
        ],
        labels=2,
        footnote=(
            f"Per block counts valid participants in each condition. With {null}, these tests reject in "
            f"{percent(rows['false_rate'].min())} to {percent(rows['false_rate'].max())} of studies. Every row assumes "
            f"the same true difference. The pilot itself points to a crowd difference, in points, of {gaps} per "
            f"block, and to {individuals['pilot_difference'].mean() * 100:+z.1f} for individuals."
        ),
        headline=True,
    )


def _figure(plan: Plan, across: str, label: str) -> Figure:
    sizes = plan.table["per_block"].unique()
    styles = dict(zip((f"{size} per block" for size in sizes), line_styles(len(sizes)), strict=True))
    with new_figure(height=0.4 + 2.6 * len(plan.pilot)) as figure:
        panels = figure.subplots(len(plan.pilot), 2, sharey=True, squeeze=False)
        for panel, (_, rows) in zip(panels.flat, plan.table.groupby([*COMPARISON, "unit"], sort=False), strict=True):
            for (_, line), style in zip(rows.groupby("per_block"), styles.values(), strict=True):
                panel.plot(line[across], line["power"], clip_on=False, **style)
            panel.axhline(WANTED, color=INK, linewidth=0.6, linestyle=":")
            panel.set(title=wrap(_name(rows.iloc[0]), 40), xlabel=label, xlim=(0, None), ylim=(0, 1.02))
            panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
            panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            panel.yaxis.set_major_formatter(PercentFormatter(1))
        for panel in panels[:, 0]:
            panel.set_ylabel("Power")
        legend(figure, styles)
    return figure


def _method(plan: Plan) -> list[str]:
    sources = "; ".join(
        f"{count(row.cases, 'case')} and {count(row.participants, 'participant')} for {row.judge} against {row.versus}"
        for row in plan.pilot.itertuples()
    )
    test = "a two-sided test" if plan.margin is None else "two one-sided tests"
    pay = "the pilot's own base pay and bonuses" if plan.pay is None else f"{plan.pay:.2f} for each finisher"
    fee = f"a recruiter's fee of {plan.fee * 100:g}%" if plan.fee else "no recruiter's fee"
    return [
        f"The pilot gave {sources}. From them we estimated how cases vary in their chance of a right answer, and how "
        f"people vary. Each design was run {plan.runs:,} times (seed {plan.seed}), on resampled blocks of "
        f"{plan.block_size} cases with new people in each, and the estimates were moved to the stated true difference.",
        f"Each run used {test} at the 5% level, without adjustment for other tests. A crowd, whose tied votes count "
        "as no, was tested against a score over cases. All other tests were paired t-tests over blocks.",
        f"Recruits allow for the pilot's share of people who left or were excluded. Cost uses {pay}, with {fee}, and "
        "includes finishers who were excluded. It covers only the conditions in that comparison.",
    ]
