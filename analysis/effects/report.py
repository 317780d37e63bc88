"""The report of `effect`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from analysis.effects.checks import add_balance, add_differences, add_propensity, balance_tables, overlap_notes
from analysis.effects.figures import conditional_figure, forest_figure
from analysis.effects.plan import ESTIMANDS
from analysis.effects.run import Results
from analysis.effects.scale import Scale
from analysis.errors import option
from analysis.export.format import ALL
from analysis.models.results import add_data_section
from analysis.report import Report, Table
from analysis.report.figures import INK
from analysis.report.words import MISSING, number, percent, series

METHOD_LABELS = {"naive": "Naive", "strata": "Strata", "ipw": "IPW", "aipw": "AIPW"}
MEANINGS = {
    "ate": "The ATE is how the mean outcome would differ if everyone were treated rather than no one.",
    "att": "The ATT is how the mean outcome of those who were treated differs from what it would be untreated.",
}
INSTALL = 'Conditional effects need EconML, the extra [causal]. In the checkout, run: pip install -e ".[causal]"'
NOT_ASKED = "Conditional effects were not asked for."
NAMED_PREDICTORS = 20

Scales = Mapping[str, Scale]


@dataclass(kw_only=True)
class EffectReport(Report):
    """A report whose every table, figure and file names the estimand."""

    estimand: str

    def table(self, table: Table) -> None:
        super().table(replace(table, title=f"{table.title} ({self.estimand.upper()})"))

    def figure(self, figure: Figure, *, name: str, title: str, alt: str, caption: str = "") -> None:
        figure.supxlabel(
            f"Estimand: {ESTIMANDS[self.estimand]} ({self.estimand.upper()})", size=8, color=INK, x=0.99, ha="right"
        )
        super().figure(figure, name=name, title=title, alt=alt, caption=caption)

    def data(self, name: str, frame: pd.DataFrame) -> None:
        super().data(name, frame.assign(estimand=self.estimand))


def build_report(results: Results, conditional: pd.DataFrame | str = NOT_ASKED) -> Report:
    """`conditional` comes from `conditional_effects`, or says why there are none."""
    sample = results.sample
    plan = sample.plan
    report = EffectReport(
        title=f'The {ESTIMANDS[plan.estimand]} ({plan.estimand.upper()}) of "{plan.treatment}"',
        subtitle=f"From {sample.cases.table.name}",
        estimand=plan.estimand,
    )
    scales = {outcome: Scale.of(sample, outcome) for outcome in map(str, sample.cases.outcomes)}
    report.data("effects", results.effects)
    _add_opening(report, results, scales)
    _add_average(report, results, scales)
    if not sample.levels:
        report.section("Effects by risk level")
        report.paragraph(f"To see these, name a column of risk levels or scores with {option('within')}.")
    else:
        _add_levels(report, results, scales)
    _add_sensitivity(report, results)
    tables = balance_tables(results)
    add_differences(report, results, tables)
    add_propensity(report, results)
    add_balance(report, tables)
    _add_buckets(report, results, scales)
    _add_conditional(report, conditional, scales)
    add_data_section(report, sample.cases)
    return report


def _add_opening(report: Report, results: Results, scales: Scales) -> None:
    effects = results.effects
    rows = effects[effects["level"] == ALL]
    rows = rows.assign(method=rows["method"].map(METHOD_LABELS))
    quoted = rows[rows["method"] == METHOD_LABELS["aipw"]]
    if (quoted["group"] == ALL).any():
        quoted = quoted[quoted["group"] == ALL]
    sentences = [_sentence(row, scales) for row in quoted.to_records()[:2]]
    assumption = "This assumes that the predictors hold everything that swayed both who was treated and the outcome"
    if len(quoted) > len(sentences):
        assumption += f", and the figure has {len(quoted) - len(sentences)} more"
    report.answer([*sentences, f"{assumption}." if quoted["value"].notna().any() else "The notes say why."])
    report.figure(
        forest_figure(rows, down="method", series="group", scales=scales),
        name="effects",
        title="Average effect, by method.",
        alt="A forest plot of each method's estimate and 95% interval, for each outcome.",
        caption="Lines are 95% intervals. AIPW is the estimate to quote, and Naive is adjusted for nothing.",
    )
    for note in [*overlap_notes(results), *_withheld(rows)]:
        report.note(note)


def _sentence(row: Any, scales: Scales) -> str:
    scale = scales[row.outcome]
    what = f'"{row.outcome}"' if row.group == ALL else f'"{row.outcome}" in the group "{row.group}"'
    if pd.isna(row.value):
        return f"The effect on {what} cannot be estimated."
    size = scale.difference(row.value)
    if scale.binary:
        size += f" {scale.unit}"
    figures = f"{size} (95% interval {scale.interval(row)})"
    if row.low <= 0 <= row.high:
        return f"The data do not settle whether the treatment raises or lowers {what}: the estimate is {figures}."
    return f"The treatment {'raises' if row.value > 0 else 'lowers'} {what}, with an estimated effect of {figures}."


def _add_average(report: Report, results: Results, scales: Scales) -> None:
    plan = results.sample.plan
    cases = results.sample.cases
    rows = results.effects[results.effects["level"] == ALL]
    rows = rows.assign(method=rows["method"].map(METHOD_LABELS))
    report.section("Average effect")
    report.paragraph(
        f"{MEANINGS[plan.estimand]} "
        "AIPW is the estimate to quote: it stays right if either the model of the treatment or that of the outcome "
        "is. Naive is the plain difference, adjusted for nothing. Strata compares within four buckets of the "
        "propensity, and IPW weights each row by it."
    )
    footnote = f"{_units(scales)} Intervals are not adjusted for the number of outcomes and groups."
    if cases.columns.id:
        footnote += f' They and the folds are clustered by "{cases.columns.id}".'
    if plan.by:
        footnote += ' "all" pools the rows of the separate models.'
    report.table(
        Table(
            title="Average effect",
            columns=["Outcome", "Group", "Method", "Effect", "95% interval", "If treated", "If untreated"],
            rows=[
                [row.outcome, row.group, row.method, *_effect(row, scales), *_means(row, scales)]
                for row in rows.to_records()
            ],
            labels=3,
            footnote=footnote,
            headline=True,
        )
    )
    names = list(map(str, cases.predictors))
    listed = series(names) if len(names) <= NAMED_PREDICTORS else f"the {len(names):,} listed in the report, under Data"
    report.note(
        f"The predictors must precede the treatment. They are {listed}. If the treatment could have changed one, add "
        f"it to {option('exclude')}."
    )


def _add_levels(report: Report, results: Results, scales: Scales) -> None:
    effects = results.effects
    plan = results.sample.plan
    cases = results.sample.cases
    refused = [name for name, part in results.parts.items() if not part.overlap]
    rows = effects[(effects["level"] != ALL) & (effects["method"] == "aipw") & ~effects["part"].isin(refused)]
    report.section("Effects by risk level")
    report.paragraph(
        "A score says who is at risk, not whom a treatment helps. These are AIPW estimates for the rows at each level, "
        "from the same models as above. effects.csv has the other methods too."
    )
    report.table(
        Table(
            title="Effect by level",
            columns=["Outcome", "Group", "Effect", "95% interval", "If untreated", "Treated", "Untreated", "Left out"],
            rows=[_level_row(row, scales) for row in rows.to_records()],
            labels=2,
            footnote=f"{_units(scales)} The last three columns count rows.",
            headline=True,
        )
    )
    for note in _withheld(rows):
        report.note(note)
    for name in dict.fromkeys([plan.within, cases.columns.group]):
        if name and name != plan.by and name not in cases.predictors:
            remedy = f"See {option('predictors')}."
            report.note(f'"{name}" is not a predictor, so the effects are not adjusted for it. {remedy}')
    report.figure(
        forest_figure(rows, down="level", series="part", scales=scales),
        name="levels",
        title="Effect by level.",
        alt="A forest plot of the AIPW estimate and its 95% interval at each level.",
        caption="AIPW estimates, with 95% intervals.",
    )


def _add_sensitivity(report: Report, results: Results) -> None:
    effects = results.effects
    rows = effects[(effects["level"] == ALL) & (effects["method"] == "aipw")].dropna(subset="value")
    report.section("What the estimates assume")
    report.paragraph(
        "The predictors must hold everything that swayed both who was treated and the outcome, and the data cannot "
        "show whether they do. Everyone compared must have had a real chance of either arm, and one person's "
        "treatment must not change another's outcome."
    )
    report.table(
        Table(
            title="Strength of a confounder that would explain the effect away",
            columns=["Outcome", "Group", "Risk ratio", "E-value", "E-value of the interval"],
            rows=[
                [row.outcome, row.group, *map(number, (row.risk_ratio, row.e_value, row.e_value_interval))]
                for row in rows.to_records()
            ],
            labels=2,
            footnote="To explain AIPW's estimate away, an unmeasured confounder would need a risk ratio as large as "
            "the E-value with both the treatment and the outcome, beyond the predictors. The last column is the same "
            "for making the interval hold no effect, and is 1 if it already does. A continuous outcome's risk ratio "
            "is approximate, and there is none if an arm has no events.",
            headline=True,
        )
    )


def _add_buckets(report: Report, results: Results, scales: Scales) -> None:
    rows = results.buckets
    report.data("buckets", rows)
    report.section("Effect in each propensity bucket")
    report.table(
        Table(
            title="Propensity buckets",
            columns=["Outcome", "Group", "Bucket", "Propensity", "Difference", "95% interval", "Treated", "Untreated"],
            rows=[_bucket_row(row, scales) for row in rows.to_records()],
            labels=3,
            footnote=f"{_units(scales)} Each bucket holds a quarter of the "
            f"{'treated' if results.sample.plan.estimand == 'att' else 'rows'}, and ties share a bucket. The arms "
            f"still differ within one, so some confounding remains. {MISSING} marks too few to compare.",
        )
    )


def _add_conditional(report: Report, conditional: pd.DataFrame | str, scales: Scales) -> None:
    report.section("Conditional effects")
    if isinstance(conditional, str):
        if conditional == INSTALL:
            report.note(conditional)
        else:
            report.paragraph(conditional)
        return
    if conditional.empty:
        report.paragraph("The arms have too few people, or values of the predictors, in common for a causal forest.")
        return
    report.data("conditional", conditional)
    report.paragraph(
        "A causal forest estimates the effect as one predictor varies, with the others at their medians or commonest "
        "categories. Read it as a lead for further study: the intervals hold point by point, and a forest pulls "
        "differences towards the average. Only values that both arms have are shown, so a predictor "
        "with fewer than two of those is left out."
    )
    for index, (outcome, rows) in enumerate(conditional.groupby("outcome", sort=False), 1):
        report.figure(
            conditional_figure(rows, scales[str(outcome)]),
            name=f"conditional-{index}",
            title=f'Conditional effects on "{outcome}".',
            alt="The estimated effect and its 95% interval against each predictor in turn.",
            caption="Bands and lines are 95% intervals.",
        )


def _level_row(row: Any, scales: Scales) -> list[str]:
    if_untreated = scales[row.outcome].mean(row.mean_untreated)
    counts = [number(rows, 0) for rows in (row.treated, row.untreated, row.left_out)]
    return [row.outcome, row.group, *_effect(row, scales), if_untreated, *counts]


def _bucket_row(row: Any, scales: Scales) -> list[str]:
    span = f"{percent(row.propensity_from)} to {percent(row.propensity_to)}"
    counts = [f"{row.treated:,}", f"{row.untreated:,}"]
    return [row.outcome, row.group, str(row.bucket), span, *_effect(row, scales), *counts]


def _effect(row: Any, scales: Scales) -> list[str]:
    return [scales[row.outcome].difference(row.value), scales[row.outcome].interval(row)]


def _means(row: Any, scales: Scales) -> list[str]:
    return [scales[row.outcome].mean(mean) for mean in (row.mean_treated, row.mean_untreated)]


def _units(scales: Scales) -> str:
    units = list(dict.fromkeys(scale.unit for scale in scales.values()))
    return f"Effects are in {' or '.join(units)}."


def _withheld(rows: pd.DataFrame) -> Iterator[str]:
    for (group, reason), these in rows.dropna(subset="withheld").groupby(["group", "withheld"], sort=False):
        methods = series(these["method"].replace(METHOD_LABELS).unique())
        outcomes = series(f'"{name}"' for name in these["outcome"].unique())
        yield f'No estimate by {methods} of the effect on {outcomes} in the group "{group}", because {reason}.'
