"""The plan for one hypothesis, in words, a figure and a table."""

import math

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from analysis.hypotheses.measures import find_measure
from analysis.power.hypotheses import WANTED, HypothesisPlan
from analysis.report import Report, Table, line_styles, new_figure
from analysis.report.figures import INK
from analysis.report.words import MISSING, count, number, percent

TESTS = {"different": "a two-sided test", "equivalent": "two one-sided tests"}
SMALL_PILOT = 40  # people


def build_report(plan: HypothesisPlan) -> Report:
    report = Report(
        title=f"Power for {plan.name}",
        subtitle=f"{plan.hypothesis.describe()}. Planned from: {plan.settings.title}",
        simulated=plan.settings.simulated,
    )
    report.answer(_answer(plan))
    report.figure(
        _figure(plan),
        name="answer",
        title="Figure 1. Power against the number of valid participants.",
        alt="A line chart of power against the number of valid participants.",
        caption=f"The dotted line marks {WANTED:.0%}. The table below gives every point.",
    )
    if plan.settings.simulated:
        report.note(
            f"With no pilot, the plan rests on how bots vary. Their trials have a standard deviation of "
            f"{_amount(plan, plan.spread)}, and the wording does not move them. People may vary more, so run a pilot "
            "and plan again from its export."
        )
    elif plan.pilot_people < SMALL_PILOT:
        report.note(f"The plan rests on only {count(plan.pilot_people, 'participant')}, so it is rough.")
    report.section("Every size", folded=False)
    report.table(_table(plan))
    report.section("Method")
    report.paragraph(
        f"The variance of the difference among {count(plan.pilot_people, 'valid participant')} was split into what "
        "people and cases bring, by the method that the analysis uses. The people's part was scaled to each size, "
        f"with the study's own cases. Power is that of {TESTS.get(plan.hypothesis.expect, 'a one-sided test')} at the "
        "5% level, by the noncentral t distribution, without adjustment for other hypotheses."
    )
    report.data("power", plan.table)
    return report


def _answer(plan: HypothesisPlan) -> list[str]:
    sizes = plan.table.set_index("per_block")
    own = sizes.loc[plan.target]
    aim = f"to find a true difference of {_amount(plan, plan.difference)}"
    if plan.hypothesis.margin is not None:
        margin = _amount(plan, plan.hypothesis.margin)
        aim = f"to show equivalence within {margin}, if the true difference is {_amount(plan, plan.difference)}"
    sentences = [f"With its {own['participants']:,} valid participants, the study has {own['power']:.0%} power {aim}."]
    if plan.enough is not None:
        least = sizes.loc[plan.enough]
        cost = "" if math.isnan(least["cost"]) else f", costing {_money(plan, least)}"
        sentences.append(
            f"{WANTED:.0%} power takes {least['participants']:,}, which is target = {plan.enough} "
            f"({least['recruits']:,} people to recruit{cost})."
        )
    elif abs(plan.difference) >= (plan.hypothesis.margin or math.inf) or not (
        plan.difference or plan.hypothesis.margin
    ):
        sentences.append("With this true difference there is nothing to find, so that is the rate of false findings.")
    else:
        sentences.append(f"With these cases, no number of people gives over {plan.ceiling:.0%}. Add cases.")
    return sentences


def _amount(plan: HypothesisPlan, value: float) -> str:
    return f"{100 * value:.3g} points" if find_measure(plan.hypothesis.measure).share else f"{value:.3g}"


def _money(plan: HypothesisPlan, row: pd.Series) -> str:
    return MISSING if math.isnan(row["cost"]) else f"{number(row['cost'], 0)} {plan.settings.currency or ''}".strip()


def _table(plan: HypothesisPlan) -> Table:
    rows = [
        [
            *(f"{row[column]:,}" for column in ("per_block", "participants", "recruits")),
            _money(plan, row),
            _amount(plan, row["error"]),
            percent(row["power"]),
        ]
        for _, row in plan.table.iterrows()
    ]
    return Table(
        title="Table 1. Power and cost",
        columns=["Target", "Valid", "To recruit", "Cost", "Standard error", "Power"],
        rows=rows,
        footnote=(
            "The target is for each block of the largest condition, and any smaller one keeps its proportion. The "
            "counts and the cost are for the whole study, and allow for those who leave or are excluded."
        ),
        headline=True,
    )


def _figure(plan: HypothesisPlan) -> Figure:
    with new_figure(width=5, height=3) as figure:
        panel = figure.subplots()
        panel.plot(plan.table["participants"], plan.table["power"], clip_on=False, **line_styles(1)[0])
        panel.axhline(WANTED, color=INK, linewidth=0.6, linestyle=":")
        panel.set(xlabel="Valid participants", ylabel="Power", xlim=(0, None), ylim=(0, 1.02))
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
