"""Names, figures and tables, worded the same way throughout the report."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from analysis.crowds.results import Results
from analysis.inference import Estimate
from analysis.metrics import METRICS
from analysis.report import Table
from analysis.report.words import MISSING, count, number, p_value, series

OTHER_LABELS = {
    "calibration": "Outcome rate at the same score",
    "dropout_rate": "Drop-out",
    "exclusion_rate": "Exclusion of finishers",
}


def label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else OTHER_LABELS[metric]


def named(results: Results, judge: str, article: str = "") -> str:
    """A score by its name, and a condition as "NAME crowd", after `article`."""
    return f"{article} {judge} crowd".lstrip() if judge in results.settings.conditions else judge


def estimated_groups(results: Results) -> list[str]:
    """The groups that are large enough to have any estimate."""
    return [group for group in results.settings.groups if group in set(results.estimates["group"])]


def digits(metric: str) -> int | None:
    """The decimal places of a metric that is not a percentage."""
    if metric in METRICS:
        return None if METRICS[metric].percent else 3 if metric == "brier" else 2
    return 3 if metric.endswith(("_auc", "_brier")) else None


def amount(value: float, metric: str = "accuracy") -> str:
    """
    >>> amount(0.6523), amount(-0.856, "d_prime")
    ('65.2', '−0.86')
    """
    places = digits(metric)
    return (number(100 * value, 1) if places is None else number(value, places)).replace("-", "−")


def signed(value: float, metric: str = "accuracy") -> str:
    """A difference, in percentage points if the metric is a percentage.

    >>> signed(0.018), signed(-0.0061, "auc"), signed(0)
    ('+1.8', '−0.006', '0.0')
    """
    text = amount(value, metric if digits(metric) is None else "brier")
    return f"+{text}" if value > 0 and text.strip("0.") else text


def cell(estimate: Any, metric: str = "accuracy") -> str:
    r"""A value, with its interval on a second line.

    >>> cell(Estimate(0.67, 0.64, 0.7)), cell(Estimate())
    ('67.0%\n[64.0, 70.0]', '–')
    """
    if math.isnan(estimate.value):
        return MISSING
    value = amount(estimate.value, metric) + ("%" if digits(metric) is None else "")
    if math.isnan(estimate.low):
        return value
    return f"{value}\n[{amount(estimate.low, metric)}, {amount(estimate.high, metric)}]"


def cells(results: Results, judges: Sequence[str], metric: str, **which: str) -> list[str]:
    estimates: list[Estimate] = [results.estimate(judge=judge, metric=metric, **which) for judge in judges]
    return [cell(estimate, metric) for estimate in estimates]


def measures_table(results: Results, title: str, judges: Sequence[str], measures: dict[str, str], note: str) -> Table:
    """A column for each judge, and a row for each of the pooled `measures` (metric: label) that any of them has."""
    rows = [[text, *cells(results, judges, metric)] for metric, text in measures.items()]
    rows = [row for row in rows if set(row[1:]) - {MISSING}]
    return Table(title=title, columns=["Measure", *judges], rows=rows, footnote=f"{note} {brackets(rows)}")


def brackets(rows: Sequence[Sequence[str]]) -> str:
    dash = f" A dash ({MISSING}) does not apply, or has too few cases to estimate." * any(MISSING in r for r in rows)
    return f"Brackets hold 95% intervals.{dash}"


def tests_table(
    results: Results,
    title: str,
    tests: Sequence[Any],
    labels: dict[str, Callable[[Any], str]],
    note: str,
    *,
    with_t: bool = False,
) -> Table:
    """A row for each test, named by the `labels` (heading: wording), with its families named in the footnote."""

    def figures(test: Any) -> list[str]:
        interval = f"[{signed(test.low, test.metric)}, {signed(test.high, test.metric)}]"
        t = [f"{amount(test.statistic, 'd_prime')} ({test.df:.0f})"] if with_t else []
        return [signed(test.difference, test.metric), interval, *t, p_value(test.p), p_value(test.p_holm)]

    sizes = results.tests["family"].value_counts()
    families = [f"“{name}” ({count(sizes[name], 'test')})" for name in dict.fromkeys(test.family for test in tests)]
    which = "the family" if len(families) == 1 else "each of the families"
    return Table(
        title=title,
        columns=[*labels, "Difference", "95% interval", *["t (df)"] * with_t, "p", "Holm p"],
        labels=len(labels),
        rows=[[*(word(test) for word in labels.values()), *figures(test)] for test in tests],
        footnote=f"{note} Rates differ in percentage points. Holm's adjustment is within {which} "
        f"{series(families or [''])}.",
    )


def measure(test: Any) -> str:
    return label(test.metric)


def two_groups(test: Any) -> str:
    return f"{test.group} − {test.versus_group}"


def comparison(results: Results, test: Any) -> str:
    """Who is compared with whom, as "first − second"."""
    if not test.test.startswith("individuals"):
        return f"{named(results, test.judge)} − {named(results, test.versus)}"
    return f"Individuals in {test.judge} − {'in ' * (test.versus in results.settings.conditions)}{test.versus}"
