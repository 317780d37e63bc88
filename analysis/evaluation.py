"""Judges, and their metrics by group. Crowds, risk scores and fitted models are all measured here.

>>> judge = Judge.from_arrays("tool", outcome=[0, 0, 1, 1], score=[1, 3, 2, 4], predicted=[0, 1, 0, 1])
>>> Evaluation([judge]).estimates(["auc", "false_positive_rate"])[["group", "metric", "value", "cases"]]
  group               metric  value  cases
0   all                  auc   0.75      4
1   all  false_positive_rate   0.50      2
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.errors import InputError, suggest
from analysis.export.format import ALL
from analysis.inference import Estimate, Test, Untestable, delong
from analysis.metrics import Metric, find_metric
from analysis.resampling import (
    FEWEST_CASES,
    RESAMPLES,
    SMALLEST_GROUP,
    Draws,
    Resampler,
    count_behind,
    too_few,
)

Method = Literal["pooled", "blocks", "splits"]

ESTIMATE_COLUMNS = ["judge", "group", "metric", "method", "value", "low", "high", "cases"]
TOO_FEW_RULE = f"A group needs {SMALLEST_GROUP} cases, and each of its figures needs {FEWEST_CASES} behind it."


@dataclass(frozen=True)
class Judge:
    """Whatever predicts: a crowd, a risk score or a fitted model.

    `cases` has a row for each case that it judged, with the `outcome`, the `group`, a `score` that ranks the cases and,
    if it has a cut-off, what it `predicted`. Rows that share an index, as one person's do, are resampled together.
    `outcome` names what it is judged against, and `label` is what a report calls it.
    """

    name: str
    cases: pd.DataFrame
    outcome: str = "outcome"
    label: str = ""
    _groups: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _parts: dict[tuple[str, str], pd.Series] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_arrays(
        cls,
        name: str,
        *,
        outcome: ArrayLike,
        score: ArrayLike,
        predicted: ArrayLike | None = None,
        probability: ArrayLike | None = None,
        group: ArrayLike | None = None,
        person: ArrayLike | None = None,
        tested: ArrayLike | None = None,
        **fields: Any,
    ) -> Self:
        """Build a judge from one value per row. A row whose `group` is missing counts only in "all".

        `tested`, shaped (splits, rows), marks each split's test rows, and the judgements may then have that shape too.
        `cases` then has each split's test rows in turn, with their `split` and `row`. `fields` are those of the class.
        """
        size = np.size(outcome)
        masks = np.ones((1, size), dtype=bool) if tested is None else np.asarray(tested, dtype=bool)
        split, row = np.nonzero(masks)
        given = {"outcome": outcome, "score": score, "predicted": predicted, "probability": probability}
        columns: dict[str, Any] = {
            column: np.broadcast_to(values, masks.shape)[masks]
            for column, values in given.items()
            if values is not None
        }
        columns["group"] = pd.Categorical([None] * size if group is None else group)[row]
        if tested is not None:
            columns |= {"split": split, "row": row}
        index = row if person is None else np.asarray(person)[row]
        return cls(name, pd.DataFrame(columns, index=index), **fields)

    @cached_property
    def right(self) -> pd.Series:
        return self.cases["predicted"] == self.cases["outcome"]

    @cached_property
    def distinct(self) -> pd.DataFrame:
        """Its cases, with those that several splits test kept once."""
        return self.cases.drop_duplicates("row") if "split" in self.cases else self.cases

    def within(self, group: str) -> Self:
        if group == ALL:
            return self
        if group not in self._groups:
            self._groups[group] = replace(self, cases=self.cases[self.cases["group"] == group])
        return self._groups[group]

    def shared_with(self, other: "Judge") -> Self:
        """Keep the cases that both judged."""
        if self.cases.index.equals(other.cases.index):
            return self
        shared = other.cases.index.unique().get_indexer(self.cases.index) >= 0
        return self if shared.all() else replace(self, cases=self.cases[shared])

    def saying_yes_from(self, cutoff: float) -> Self:
        return replace(self, cases=self.cases.assign(predicted=self.cases["score"] >= cutoff))

    def per(self, part: Literal["block", "split"], metric: str) -> pd.Series:
        """The metric in each block, or each split, where it is defined."""
        if (part, metric) not in self._parts:
            measure = find_metric(metric)
            columns = {
                "outcome": self.cases["outcome"].to_numpy(bool),
                measure.reads: self.cases[measure.reads].to_numpy(),
            }
            values = {
                label: float(measure(**{name: column[rows] for name, column in columns.items()}))
                for label, rows in self.cases.groupby(part).indices.items()
            }
            self._parts[part, metric] = pd.Series(values, dtype=float).dropna()
        return self._parts[part, metric]


class Evaluation:
    """Judges measured on the same resamples of the cases, so that any two of their figures are paired.

    `groups` are by default those of the first judge's cases, the largest first. Methods take a judge or its name.
    """

    def __init__(
        self,
        judges: Sequence[Judge],
        *,
        groups: Sequence[str] | None = None,
        resamples: int = RESAMPLES,
        seed: int = 2018,
    ) -> None:
        self.judges = list(judges)
        self.resamples = resamples
        self.seed = seed
        if groups is None:
            sizes = self.judges[0].distinct["group"].value_counts()
            groups = sizes.index[sizes > 0]
        self.groups = list(groups)

    @cached_property
    def resampler(self) -> Resampler:
        units = sorted(set().union(*(judge.cases.index.unique() for judge in self.judges)))
        return Resampler(pd.Index(units), resamples=self.resamples, seed=self.seed)

    def judge(self, judge: Judge | str, group: str = ALL) -> Judge:
        """A judge, with only the cases of `group`."""
        if group != ALL and group not in self.groups:
            raise InputError(f'"{group}" is not a group. {suggest(group, [ALL, *self.groups])}')
        if isinstance(judge, Judge):
            return judge.within(group)
        named = {each.name: each for each in self.judges}
        if judge not in named:
            raise InputError(f'"{judge}" is not a judge. {suggest(judge, named)}')
        return named[judge].within(group)

    def estimates(self, metrics: Iterable[str], *, method: Method = "pooled") -> pd.DataFrame:
        """A row for each judge, group and metric, with the number of `cases` behind it.

        `value` is NaN where it is undefined or the group is too small. A judge with no cut-off has no rows of rates.
        The interval of "splits" holds the middle 95% of them. Splits overlap, so it is no confidence interval.
        """
        wanted = [find_metric(name) for name in metrics]
        rows = []
        for judge in self.judges:
            possible = [metric for metric in wanted if metric.reads in judge.cases]
            for group in (ALL, *self.groups):
                found = self._estimates(judge, possible, group, method)
                for metric in possible:
                    place = {"judge": judge.name, "group": group, "metric": metric.name, "method": method}
                    cases = count_behind(metric, judge.within(group).distinct)
                    rows.append({**place, **vars(found[metric.name]), "cases": cases})
        return pd.DataFrame(rows, columns=ESTIMATE_COLUMNS)

    def draws(
        self, judge: Judge | str, metrics: Iterable[str], *, group: str = ALL, method: Method = "pooled"
    ) -> dict[str, Draws]:
        """Each metric in the data and in every resample. Subtract two of them, and `test` the difference."""
        measure = {"pooled": self.resampler.pooled, "blocks": self.resampler.over_blocks}[method]
        wanted = [find_metric(name) for name in metrics]
        return measure(wanted, self.judge(judge, group).cases, of_group=group != ALL)

    def gaps(
        self, judge: Judge | str, metrics: Sequence[str], pairs: Sequence[tuple[str, str]]
    ) -> dict[tuple[str, tuple[str, str]], Draws]:
        """For each metric and pair of groups, the first group's value less the second's."""
        groups = {group for pair in pairs for group in pair}
        measured = {group: self.draws(judge, metrics, group=group) for group in groups}
        return {
            (metric, (first, second)): measured[first][metric] - measured[second][metric]
            for first, second in pairs
            for metric in metrics
        }

    def auc_test(self, judge: Judge | str, versus: Judge | str) -> Test:
        """DeLong's test of one judge's AUC less another's, on the cases that both judged."""
        ours, theirs = on_shared_cases(self.judge(judge), self.judge(versus))
        cases = ours.cases
        return delong(first=cases["score"], second=theirs.cases["score"], outcome=cases["outcome"], person=cases.index)

    def _estimates(self, judge: Judge, metrics: Sequence[Metric], group: str, method: Method) -> dict[str, Estimate]:
        members = judge.within(group)
        if method == "pooled":
            return self.resampler.estimates(metrics, members.cases, of_group=group != ALL)
        if method == "blocks":
            draws = self.resampler.over_blocks(metrics, members.cases, of_group=group != ALL)
            return {name: each.estimate() for name, each in draws.items()}
        found = {}
        for metric in metrics:
            small = group != ALL and too_few(metric, members.distinct)
            found[metric.name] = Estimate() if small else spread(members.per("split", metric.name))
        return found


def on_shared_cases(judge: Judge, other: Judge) -> tuple[Judge, Judge]:
    """Both judges, each with only the cases that the other judged too."""
    ours = judge.shared_with(other)
    if ours.cases.empty:
        raise Untestable("the two have no case in common")
    return ours, other.shared_with(judge)


def spread(values: ArrayLike) -> Estimate:
    """The mean of one value per split, with their 2.5th and 97.5th percentiles. NaN is left out."""
    known = pd.Series(values, dtype=float).dropna()
    if known.empty:
        return Estimate()
    low, high = np.percentile(known, [2.5, 97.5])
    return Estimate(float(known.mean()), float(low), float(high))
