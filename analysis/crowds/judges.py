"""Crowds and scores in one shape, so that every metric treats them alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.export.format import ALL
from analysis.export.reader import Export
from analysis.metrics import Metric


@dataclass(frozen=True)
class Judge:
    """Whatever predicts. `cases` is indexed by the cases it judged: block, group, outcome, score and predicted."""

    name: str
    cases: pd.DataFrame

    def within(self, group: str) -> "Judge":
        return self if group == ALL else replace(self, cases=self.cases[self.cases["group"] == group])

    def shared_with(self, other: "Judge") -> "Judge":
        """Keep the cases that both judged."""
        return replace(self, cases=self.cases[other.cases.index.get_indexer(self.cases.index) >= 0])

    def pooled(self, metric: Metric) -> float:
        return float(metric(**self._arrays))

    def per_block(self, metric: Metric) -> pd.Series:
        """The metric in each block where it is defined."""
        values = {
            block: float(metric(**{name: array[rows] for name, array in self._arrays.items()}))
            for block, rows in self._blocks.items()
        }
        return pd.Series(values, dtype=float).dropna()

    def block_mean(self, metric: Metric) -> float:
        if not metric.from_rates:
            return float(self.per_block(metric).mean())
        # With these weights each block counts equally towards each rate, and the number of cases stays the same.
        by_outcome = self.cases.groupby("outcome")["block"]
        in_block = self.cases.groupby(["outcome", "block"])["block"].transform("size")
        weights = by_outcome.transform("size") / by_outcome.transform("nunique") / in_block
        return float(metric(**self._arrays, weights=weights))

    @cached_property
    def _arrays(self) -> dict[str, NDArray]:
        return {name: self.cases[name].to_numpy() for name in ("predicted", "score", "outcome")}

    @cached_property
    def _blocks(self) -> dict[str, NDArray[np.intp]]:
        return self.cases.groupby("block").indices


def crowd_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each condition's crowd. Its score is the share of yes votes, and a tied vote is "no"."""
    judges = []
    for name in export.settings.conditions:
        share = answers[answers["condition"] == name].groupby("case")["answer"].mean()
        cases = _cases(export).assign(score=share).dropna(subset="score")
        judges.append(Judge(name, cases.assign(predicted=cases["score"] > 0.5)))
    return judges


def score_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each score, on the cases that some crowd judged. Before anyone has finished, that is taken to be all of them."""
    judged = export.cases["case"].isin(answers["case"].unique()).to_numpy() | answers.empty
    judges = []
    for name, score in export.settings.scores.items():
        cases = _cases(export).assign(score=export.cases[score.column].to_numpy())[judged].dropna(subset="score")
        judges.append(Judge(name, cases.assign(predicted=cases["score"] >= score.cutoff)))
    return judges


def individual_accuracy(answers: pd.DataFrame) -> pd.Series:
    return answers.groupby("participant")["correct"].mean()


def individual_accuracy_per_block(answers: pd.DataFrame, average: str) -> pd.Series:
    """The "mean" or "median" of the participants' accuracies in each block."""
    return answers.groupby(["block", "participant"])["correct"].mean().groupby("block").agg(average)


def _cases(export: Export) -> pd.DataFrame:
    return export.cases.set_index("case")[["block", "group", "outcome"]]
