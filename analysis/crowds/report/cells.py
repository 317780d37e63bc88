"""Names, figures and tables, worded the same way throughout the report."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from analysis.crowds.descriptives import CHOSE
from analysis.crowds.results import Results
from analysis.hypotheses.measures import find_measure
from analysis.inference import Estimate
from analysis.metrics import METRICS
from analysis.report import Table, words
from analysis.report.words import MISSING, count, number, p_value, percent, series

Word = Callable[[Any], str]
Labels = dict[str, Word]

OTHER_LABELS = {
    "calibration": "Outcome rate at the same score",
    "dropout_rate": "Drop-out",
    "exclusion_rate": "Exclusion of finishers",
}


class Unit(NamedTuple):
    """How a measure is written: a `share` in percent, and anything else with three digits of its `size`.

    >>> Unit(share=True).difference(0.018), Unit(share=False, size=0.4).difference(-0.05)
    ('+1.8', '−0.050')
    """

    share: bool
    size: float = 1

    @property
    def factor(self) -> int:
        return 100 if self.share else 1

    @property
    def suffix(self) -> str:
        return " points" if self.share else ""

    def value(self, value: float) -> str:
        return percent(value) if self.share else self._bare(value)

    def difference(self, value: float) -> str:
        text = self._bare(value)
        return f"+{text}" if value > 0 and text.strip("0.") else text

    def cell(self, estimate: Any) -> str:
        if math.isnan(estimate.low):
            return self.value(estimate.value)
        return f"{self.value(estimate.value)}\n[{self._bare(estimate.low)}, {self._bare(estimate.high)}]"

    def difference_cell(self, value: float, interval: Any) -> str:
        if math.isnan(interval.low):
            return self.difference(value)
        return f"{self.difference(value)}\n[{self.difference(interval.low)}, {self.difference(interval.high)}]"

    def _bare(self, value: float) -> str:
        text = number(100 * value, 1) if self.share else words.amount(value, like=self.size)
        return text.replace("-", "−")


def unit_of(measure: str, size: float) -> Unit:
    """For a measure of trials, whose figures are about as large as `size`."""
    return Unit(share=measure == CHOSE or find_measure(measure).share, size=size)


def label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else OTHER_LABELS[metric]


def named(results: Results, judge: str, article: str = "") -> str:
    """A score or a model by its name, and a condition of people as "NAME crowd", after `article`."""
    return f"{article} {judge} crowd".lstrip() if is_people(results, judge) else judge


def is_people(results: Results, judge: str) -> bool:
    return judge in results.settings.conditions and judge not in results.models


def those_in(results: Results, condition: str) -> str:
    """Whoever answered in a condition."""
    return f"people in the {condition} condition" if is_people(results, condition) else condition


def estimated_groups(results: Results) -> list[str]:
    """The groups that are large enough to have any estimate."""
    return [group for group in results.settings.groups if group in set(results.estimates["group"])]


def digits(metric: str) -> int | None:
    """The decimal places of a metric that is not a percentage."""
    if metric.endswith(("auc", "brier")):
        return 3
    return 2 if metric in METRICS and not METRICS[metric].percent else None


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
    return Table(title=title, columns=["Measure", *judges], rows=rows, footnote=f"{note} {brackets(rows)}".strip())


def brackets(rows: Sequence[Sequence[str]]) -> str:
    note = "Brackets hold 95% intervals."
    if any(MISSING in row for row in rows):
        note += f" A dash ({MISSING}) does not apply, or has too few cases to estimate."
    return note


def tests_table(results: Results, title: str, tests: Sequence[Any], labels: Labels, note: str, **more: Word) -> Table:
    """A row for each test, named by the `labels` (heading: wording). `more` are columns before its difference."""
    figures: Labels = {
        **more,
        "Difference": lambda test: _unit_of_test(test).difference_cell(test.difference, test),
        "p": lambda test: p_value(test.p),
        "Holm p": lambda test: p_value(test.p_holm),
    }
    sizes = results.tests["family"].value_counts()
    families = [f"“{name}” ({count(sizes[name], 'test')})" for name in dict.fromkeys(test.family for test in tests)]
    which = "the family" if len(families) == 1 else "each of the families"
    return Table(
        title=title,
        columns=[*labels, *figures],
        labels=len(labels),
        rows=[[word(test) for word in (*labels.values(), *figures.values())] for test in tests],
        footnote=f"{note} Rates differ in percentage points, and brackets hold 95% intervals. Holm's adjustment is "
        f"within {which} {series(families or [''])}.",
    )


def comparison_table(results: Results, title: str, tests: Sequence[Any], labels: Labels, note: str) -> Table:
    """The same with each side's figure on what the two share, so that the difference is the one less the other."""
    return tests_table(
        results,
        title,
        tests,
        labels,
        note,
        First=lambda test: _unit_of_test(test).value(test.first),
        Second=lambda test: _unit_of_test(test).value(test.second),
    )


def _unit_of_test(test: Any) -> Unit:
    if test.metric == "absolute_error":
        return Unit(share=False, size=max(test.first, test.second))
    return Unit(share=digits(test.metric) is None, size=0.5)


def measure(test: Any) -> str:
    return label(test.metric)


def two_groups(test: Any) -> str:
    return f"{test.group} − {test.versus_group}"


def comparison(results: Results, test: Any) -> str:
    """Who is compared with whom, as "first − second"."""
    if not test.test.startswith("individuals"):
        return f"{named(results, test.judge)} − {named(results, test.versus)}"
    if is_people(results, test.versus):
        return f"Individuals in {test.judge} − in {test.versus}"
    return f"Individuals in {test.judge} − {test.versus}"
