"""The paper's tables and figure, beside the published values."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from analysis.crowds.report.figures import rates_by_group
from analysis.evaluation import spread
from analysis.export.format import ALL
from analysis.metrics import METRICS
from analysis.models.replicate import published
from analysis.models.replicate.run import GAMMA, SAMPLE_SIZE, TWO_FEATURES, Replication
from analysis.models.subsets import add_subsets_section
from analysis.report import Mark, Panel, Report, Table, interval_figure, new_figure
from analysis.report.figures import COLOURS
from analysis.report.words import count, number, p_value, percent, series

QUESTIONS = {
    "individuals_below_algorithm": "Are individuals less accurate than COMPAS?",
    "crowd_below_algorithm": "Is the crowd less accurate than COMPAS?",
    "between_conditions": "Does showing race change accuracy?",
    "between_groups": "{}: does it differ by race?",
}


def build_report(replication: Replication) -> Report:
    crowds = replication.crowds
    beside = side_by_side(replication)
    report = Report(
        title="Dressel and Farid (2018), replicated",
        subtitle=f"{count(replication.defendants, 'defendant')}, {count(replication.splits, 'split')}",
    )
    report.data("estimates", pd.concat([crowds.estimates, replication.models], ignore_index=True))
    report.data("tests", crowds.tests)
    report.data("published", beside)
    report.data("samples", replication.samples)

    _add_opening(report, replication, beside)
    report.section("People against COMPAS")
    report.table(_table_1(beside[beside["table"] == 1]))
    alt = "Bar charts of each judge's accuracy and error rates by race. Table 1 has the values."
    title = "Figure 1. Accuracy and error rates."
    caption = "Means over blocks, with 95% intervals."
    report.figure(rates_by_group(crowds), name="figure-1", title=title, alt=alt, caption=caption)
    report.table(_tests(crowds.tests))
    report.section("Simple models against COMPAS")
    report.table(_table_2(beside[beside["table"] == 2], replication.splits))
    report.paragraph(
        "The paper does not give its models' settings. These reproduce its table: logistic regression with the two "
        f"outcomes weighted equally, the charge as its numeric id, and a radial SVM with C = 1 and γ = {GAMMA} on "
        f"unscaled features. The splits (seed {replication.seed}) test every defendant equally often."
    )
    add_subsets_section(report, replication.subsets, "accuracy")
    subsets = replication.subsets
    pair = " + ".join(TWO_FEATURES)
    place = int(np.flatnonzero(subsets["predictors"] == pair)[0])
    report.paragraph(
        f"The paper's pair, {pair}, reaches {percent(subsets['accuracy'][place])}. That ranks {place + 1} of "
        f"{len(subsets)}, and is {number(100 * (subsets['accuracy'][0] - subsets['accuracy'][place]), 1)} points below "
        "the best."
    )
    _add_samples(report, replication)
    return report


def _add_opening(report: Report, replication: Replication, beside: pd.DataFrame) -> None:
    accuracy = beside[(beside["metric"] == "accuracy") & (beside["group"] == ALL)]
    models = accuracy[accuracy["table"] == 2].dropna(subset="value")
    marks = []
    for judge in published.TABLE_1_JUDGES:
        estimate = replication.crowds.estimate(judge=judge, metric="accuracy")
        label = "COMPAS, on the study's cases" if judge == "COMPAS" else f"{judge} crowd"
        marks.append(Mark.of(label, estimate, "study"))
    for row in models.itertuples():
        marks.append(Mark(f"{row.judge}, on everyone", row.value, row.low, row.high, series="everyone"))

    def results(rows: pd.DataFrame, name: str) -> str:
        return series(
            f"{percent(row.value)} for {row.judge if row.judge == 'COMPAS' else name.format(row.judge)} "
            f"(paper: {percent(row.published)})"
            for row in rows.itertuples()
        )

    report.answer(
        [
            f"On the study's cases, accuracy is {results(accuracy[accuracy['table'] == 1], 'the {} crowd')}.",
            f"On all the defendants, it is {results(models, '{}')}.",
        ]
    )
    report.figure(
        interval_figure(Panel(axis="Accuracy (%)", marks=marks, write=percent, factor=100)),
        name="answer",
        title="Crowds, simple models and COMPAS.",
        caption="Lines are 95% intervals, except that a model's holds the middle 95% of its splits.",
        alt="The accuracy of each judge, as in the sentences above.",
    )


def side_by_side(replication: Replication) -> pd.DataFrame:
    """Each figure of Tables 1 and 2, with the paper's."""
    rows: list[tuple[Any, ...]] = []
    for (metric, group, method), values in published.TABLE_1.items():
        for judge, value in zip(published.TABLE_1_JUDGES, values, strict=True):
            ours = replication.crowds.value(judge=judge, metric=metric, group=group, method=method)
            theirs = round(value / 100, 3) if METRICS[metric].percent else value
            rows.append((1, judge, group, metric, method, ours, np.nan, np.nan, theirs, np.nan, np.nan))
    found = pd.concat([replication.models[replication.models["judge"] != "COMPAS"], replication.compas])
    lookup = {
        (row.judge, row.group, row.metric): (row.method, row.value, row.low, row.high) for row in found.itertuples()
    }
    for (metric, group), triples in published.TABLE_2.items():
        for judge, triple in zip(published.TABLE_2_JUDGES, triples, strict=True):
            estimate = lookup.get((judge, group, metric), ("", np.nan, np.nan, np.nan))
            rows.append((2, judge, group, metric, *estimate, *(round(each / 100, 3) for each in triple)))
    names = ["table", "judge", "group", "metric", "method", "value", "low", "high"]
    return pd.DataFrame(rows, columns=[*names, "published", "published_low", "published_high"])


def _label(metric: str, group: str) -> str:
    return f"{METRICS[metric].label.removesuffix(' rate')} ({'overall' if group == ALL else group})"


def _bracketed(value: float, low: float, high: float) -> str:
    return f"{number(100 * value, 1)} [{number(100 * low, 1)}, {number(100 * high, 1)}]"


def _table_1(beside: pd.DataFrame) -> Table:
    rows = []
    for (metric, group), judges in beside.groupby(["metric", "group"], sort=False):
        show = percent if METRICS[metric].percent else number
        rows.append([_label(metric, group), *map(show, judges[["value", "published"]].to_numpy().ravel())])
    return Table(
        title="Table 1. Crowds versus COMPAS",
        columns=["Measure", "No race", "Paper", "Race", "Paper", "COMPAS", "Paper"],
        rows=rows,
        footnote='Each "Paper" column has the published value for the column to its left. Overall accuracy and AUC are '
        'pooled over defendants, and the other rows rest on the means of block rates. A tied vote is "no". The '
        "paper's 30.1% and 40.3% are 30.049% and 40.248% in its release.",
        headline=True,
    )


def _table_2(beside: pd.DataFrame, splits: int) -> Table:
    rows = []
    for (metric, group), judges in beside.groupby(["metric", "group"], sort=False):
        ours = judges[["value", "low", "high"]]
        theirs = judges[["published", "published_low", "published_high"]]
        rows.append([_label(metric, group), "Here", *(_bracketed(*row) for row in ours.to_numpy())])
        rows.append(["", "Paper", *(_bracketed(*row) for row in theirs.to_numpy())])
    return Table(
        title="Table 2. Models versus COMPAS, in percent",
        columns=["Measure", "", *published.TABLE_2_JUDGES],
        labels=2,
        rows=rows,
        footnote=f"The models' figures are means over {count(splits, 'random 80/20 split')}, with the 2.5th and 97.5th "
        "percentiles: a spread, not a confidence interval. COMPAS's are for everyone, with Wilson's 95% interval.",
        headline=True,
    )


def _tests(tests: pd.DataFrame) -> Table:
    ours = tests.drop_duplicates(["test", "judge", "metric"]).set_index(["test", "judge", "metric"])["p"].to_dict()
    rows = []
    for (test, judge, metric), theirs in published.P_VALUES.items():
        p = ours.get((test, judge, metric), np.nan)
        digits = 3 if theirs < 0.1 else 2
        verdict = "" if number(p, digits) == number(theirs, digits) else "differs"
        rows.append([QUESTIONS[test].format(METRICS[metric].label), judge, p_value(p), number(theirs, digits), verdict])
    return Table(title="The paper's t-tests", columns=["Question", "Judge", "p", "Paper", ""], labels=2, rows=rows)


def _add_samples(report: Report, replication: Replication) -> None:
    samples = replication.samples
    crowds = replication.crowds
    study = {metric: crowds.value(judge="COMPAS", metric=metric, method="pooled") for metric in samples}
    paper = {"accuracy": _bracketed(*(each / 100 for each in published.SAMPLES))}
    report.section(f"Are the study's {SAMPLE_SIZE:,} defendants typical?")
    report.table(
        Table(
            title=f"COMPAS on {len(samples):,} random samples of {SAMPLE_SIZE:,}, in percent",
            columns=["Measure", "The study's sample", "Random samples", "Paper"],
            rows=[
                [
                    METRICS[name].label,
                    number(100 * value, 1),
                    _bracketed(*astuple(spread(samples[name]))),
                    paper.get(name, ""),
                ]
                for name, value in study.items()
            ],
            footnote="The mean over samples, with the range that holds 95% of them.",
            headline=True,
        )
    )
    report.figure(
        _histogram(samples["accuracy"], study["accuracy"]),
        name="samples",
        title="COMPAS's accuracy on random samples.",
        alt="A histogram of accuracy over the random samples, with a line at that of the study's sample.",
    )


def _histogram(accuracies: pd.Series, study: float) -> Figure:
    edges = np.arange(accuracies.min() - 0.5 / SAMPLE_SIZE, accuracies.max() + 3 / SAMPLE_SIZE, 3 / SAMPLE_SIZE)
    with new_figure(height=2.6) as figure:
        panel = figure.subplots()
        panel.hist(accuracies, bins=edges.tolist(), rwidth=0.9)
        panel.axvline(study, color=COLOURS[1], label=f"The study's sample ({percent(study)})")
        panel.set(xlabel="Accuracy", ylabel="Samples")
        panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.legend(loc="upper right")
    return figure
