"""Crowds and scores in one shape, so that every metric treats them alike."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.export.format import ALL, Settings
from analysis.export.reader import Export
from analysis.metrics import Metric


@dataclass(frozen=True)
class Judge:
    """Whatever predicts. `cases` is indexed by the cases it judged: block, group, outcome, score and predicted.

    `outcome` names the export's column that it is judged against. A crowd's cases also have their number of `votes`.
    """

    name: str
    cases: pd.DataFrame
    outcome: str = "outcome"
    _groups: dict[str, "Judge"] = field(default_factory=dict, init=False, repr=False)
    _per_block: dict[str, pd.Series] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def right(self) -> pd.Series:
        return self.cases["predicted"] == self.cases["outcome"]

    def within(self, group: str) -> "Judge":
        if group != ALL and group not in self._groups:
            self._groups[group] = replace(self, cases=self.cases[self.cases["group"] == group])
        return self._groups.get(group, self)

    def shared_with(self, other: "Judge") -> "Judge":
        """Keep the cases that both judged."""
        shared = other.cases.index.get_indexer(self.cases.index) >= 0
        return self if shared.all() else replace(self, cases=self.cases[shared])

    def saying_yes_from(self, cutoff: float) -> "Judge":
        return replace(self, cases=self.cases.assign(predicted=self.cases["score"] >= cutoff))

    def per_block(self, metric: Metric) -> pd.Series:
        """The metric in each block where it is defined."""
        if metric.name not in self._per_block:
            values = {
                block: float(metric(**{name: array[rows] for name, array in self._arrays.items()}))
                for block, rows in self._blocks.items()
            }
            self._per_block[metric.name] = pd.Series(values, dtype=float).dropna()
        return self._per_block[metric.name]

    @cached_property
    def _arrays(self) -> dict[str, NDArray]:
        kinds = {"predicted": bool, "score": float, "outcome": bool}
        return {name: self.cases[name].to_numpy(kind) for name, kind in kinds.items()}

    @cached_property
    def _blocks(self) -> dict[str, NDArray[np.intp]]:
        return self.cases.groupby("block").indices


def crowd_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each condition's crowd. Its score is the share of yes votes, and a tied vote is "no"."""
    judges = []
    for name, condition in export.settings.conditions.items():
        votes = answers[answers["condition"] == name].groupby("case")["answer"].agg(score="mean", votes="size")
        cases = _cases(export, condition.outcome).join(votes).dropna(subset="score")
        judges.append(Judge(name, cases.assign(predicted=cases["score"] > 0.5), condition.outcome))
    return judges


def score_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each score against each outcome that a condition predicts, on the cases that those crowds judged.

    Before anyone has finished, that is taken to be all of them.
    """
    settings, judges = export.settings, []
    for outcome in outcomes_of(settings):
        conditions = [name for name, condition in settings.conditions.items() if condition.outcome == outcome]
        seen = answers.loc[answers["condition"].isin(conditions), "case"].unique()
        judged = export.cases["case"].isin(seen).to_numpy() | (len(seen) == 0)
        for name, score in settings.scores.items():
            cases = _cases(export, outcome).assign(score=export.cases[score.column].to_numpy())[judged]
            judge = Judge(score_name(settings, name, outcome), cases.dropna(subset=["score", "outcome"]), outcome)
            judges.append(judge.saying_yes_from(score.cutoff))
    return judges


def outcomes_of(settings: Settings) -> list[str]:
    return list(dict.fromkeys(condition.outcome for condition in settings.conditions.values())) or ["outcome"]


def score_name(settings: Settings, score: str, outcome: str) -> str:
    """A score is a separate judge for each outcome. Those after the first condition's carry their outcome's name."""
    return score if outcome == outcomes_of(settings)[0] else f"{score} ({outcome})"


def individual_accuracy(answers: pd.DataFrame) -> pd.Series:
    return answers.groupby("participant")["correct"].mean()


def individual_accuracy_per_block(answers: pd.DataFrame, average: str) -> pd.Series:
    """The "mean" or "median" of the participants' accuracies in each block."""
    return answers.groupby(["block", "participant"])["correct"].mean().groupby("block").agg(average)


def _cases(export: Export, outcome: str) -> pd.DataFrame:
    return export.cases[["case", "block", "group"]].assign(outcome=export.cases[outcome]).set_index("case")
