"""periods.csv, and a summary of it."""

import pandas as pd

from analysis.metrics import METRICS
from analysis.models.periods.counts import Periods
from analysis.models.periods.records import Rules
from analysis.report import Report, Table
from analysis.report.words import MISSING, count, percent
from analysis.resampling import too_few

MOST_SHOWN = 8  # periods of each gender. The paper stops at the eighth.


def build_report(periods: Periods) -> Report:
    cases = periods.cases
    months = periods.rules.months
    report = Report(
        title="Misconduct by period",
        subtitle=f"{count(len(cases), 'period')} in {count(int((cases['period'] == 1).sum()), 'stay')}",
    )
    whole = [name for name in cases.select_dtypes(float) if (cases[name].dropna() % 1 == 0).all()]
    report.data("periods", cases.astype({name: "Int64" for name in whole if cases[name].abs().max() < 2**53}))
    report.data("counts", periods.counts)
    known = cases["sfm"].astype(float).dropna()
    report.answer(
        [
            f"Of the {count(len(known), 'period')} with an outcome, {known.sum():,.0f} had serious or frequent "
            "misconduct."
        ]
    )
    report.section("Outcomes", folded=False)
    report.paragraph(
        f"A period has serious or frequent misconduct (sfm) if it has {_definition(periods.rules)}. Periods count from "
        "admission. One that ends early in release keeps its outcome, and its length is in the column months."
    )
    for note in periods.notes:
        report.note(note)
    report.table(_summary(cases, months))
    return report


def _definition(rules: Rules) -> str:
    def least(number: int) -> str:
        return f"at least {count(number, 'conviction')}" if number else "no threshold"

    parts = []
    if rules.convictions != rules.convictions_women:
        parts.append(f"{least(rules.convictions)} (for women, {least(rules.convictions_women)})")
    elif rules.convictions:
        parts.append(least(rules.convictions))
    if rules.segregations:
        parts.append(f"{least(rules.segregations)} with segregation")
    if rules.assaults:
        parts.append(f"{least(rules.assaults)} for violence")
    return ", or ".join(parts)


def _summary(cases: pd.DataFrame, months: int) -> Table:
    gender = cases["gender"].fillna("unknown") if "gender" in cases else pd.Series("all", cases.index)
    rows = []
    for (name, period), sfm in cases["sfm"].astype(float).groupby([gender, cases["period"].clip(upper=MOST_SHOWN + 1)]):
        first = (period - 1) * months
        when = [f"{period}+", f"from {first}"] if period > MOST_SHOWN else [str(period), f"{first} to {first + months}"]
        rate = MISSING if too_few(METRICS["accuracy"], sfm.dropna().to_frame("outcome")) else percent(sfm.mean())
        rows.append([name, *when, f"{len(sfm):,}", f"{sfm.count():,}", f"{sfm.sum():,.0f}", rate])
    return Table(
        title="Serious or frequent misconduct",
        columns=["Gender", "Period", "Months", "Rows", "With an outcome", "Yes", "Rate"],
        labels=3,
        rows=rows,
        headline=True,
    )
