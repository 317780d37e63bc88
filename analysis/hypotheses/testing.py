"""Test hypotheses on an export, and put the results in tables."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.crossed import Mean, crossed_mean
from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.schema import Hypothesis, parse_hypotheses
from analysis.hypotheses.trials import Trials
from analysis.inference import Alternative, Test, Untestable, equivalence, holm

COLUMNS = [
    "hypothesis", "measure", "first", "second", "difference", "se", "low", "high", "p", "p_holm",
    "people", "cases", "declared",
]  # fmt: skip
MEAN_COLUMNS = ["hypothesis", "level", "by_level", "value", "low", "high", "trials", "people", "cases"]
ALTERNATIVES: dict[str, Alternative] = {"higher": "greater", "lower": "less"}


@dataclass(frozen=True)
class Contrast:
    """The `means` of a hypothesis's trials, by their level and by_level."""

    means: Mapping[tuple[int, int], Mean]

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "Contrast":
        """`trials` is as `Trials.select` gives it."""
        cells = trials.groupby(["level", "by_level"])
        return cls({cell: crossed_mean(rows["value"], rows, equal="answer") for cell, rows in cells})

    @property
    def sides(self) -> tuple[Mean, Mean]:
        """What is compared: two means or, with `by`, two differences."""
        if len(self.means) == 2:
            return self.means[0, 0], self.means[1, 0]
        return self.means[0, 0] - self.means[1, 0], self.means[0, 1] - self.means[1, 1]

    def test(self, expect: str = "different", margin: float | None = None) -> Test:
        """The p-value is for what was expected. The interval is always two-sided."""
        first, second = self.sides
        difference = first - second
        test = difference.test(ALTERNATIVES.get(expect, "two-sided"))
        if margin is None:
            return test
        within = equivalence(test.difference, error=difference.error_at(margin), df=test.df, margin=margin)
        return replace(within, error=test.error, low=test.low, high=test.high)


@dataclass(frozen=True, kw_only=True)
class Tested:
    """One hypothesis. If it has no `test`, `problem` completes "It was not tested, because ..."."""

    name: str
    hypothesis: Hypothesis
    declared: bool
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    contrast: Contrast | None = None
    test: Test | None = None
    problem: str = ""
    of_model: bool = False  # a language model gave the answers


def run_hypotheses(trials: Trials, further: Mapping[str, Hypothesis]) -> list[Tested]:
    """Test those that the export declares, and then any `further` ones, which are exploratory.

    A mistake in an exploratory one is an error. A declared one cannot be corrected, so it is reported as untested.
    """
    declared = parse_hypotheses(trials.export.settings.hypotheses, source=SETTINGS_FILE)
    results = []
    for name, hypothesis in declared.items():
        try:
            results.append(_test(trials, name, hypothesis, declared=True))
        except InputError as error:
            problem = str(error).removesuffix(".")
            results.append(Tested(name=name, hypothesis=hypothesis, declared=True, problem=problem))

    mistakes = []
    for name, hypothesis in further.items():
        if declared.get(name) == hypothesis:
            continue
        try:
            results.append(_test(trials, f"{name} (changed)" if name in declared else name, hypothesis, declared=False))
        except Untestable as error:
            mistakes.append(f"hypotheses.{name}: It cannot be tested, because {error}.")
        except InputError as error:
            mistakes.append(f"hypotheses.{name}: {error}")
    if mistakes:
        raise InputError.listing("The list of hypotheses", mistakes, "Nothing was analysed.")
    return results


def hypothesis_table(results: list[Tested]) -> pd.DataFrame:
    """hypotheses.csv. The declared hypotheses are one family for Holm's adjustment, and the exploratory another."""
    table = pd.DataFrame(map(_row, results), columns=COLUMNS).astype({"p": float, "people": int, "cases": int})
    return table.assign(p_holm=table.groupby("declared")["p"].transform(holm))


def mean_table(results: list[Tested]) -> pd.DataFrame:
    """The two or four means behind each hypothesis, each with its own interval."""
    rows = []
    for tested in results:
        if tested.contrast is None:
            continue
        hypothesis = tested.hypothesis
        share = find_measure(hypothesis.measure).share
        for (level, by_level), mean in tested.contrast.means.items():
            names = {
                "hypothesis": tested.name,
                "level": str(hypothesis.compared[level]),
                "by_level": str(hypothesis.split[by_level]) if hypothesis.by else "",
            }
            counts = {"trials": mean.answers, "people": mean.people, "cases": mean.cases}
            rows.append(names | vars(mean.estimate(share=share)) | counts)
    return pd.DataFrame(rows, columns=MEAN_COLUMNS)


def _test(trials: Trials, name: str, hypothesis: Hypothesis, *, declared: bool) -> Tested:
    selected = trials.select(hypothesis)
    contrast = Contrast.of(selected)
    test = None
    problem = ""
    try:
        test = contrast.test(hypothesis.expect, hypothesis.margin)
    except Untestable as error:
        problem = str(error)
    return Tested(
        name=name,
        hypothesis=hypothesis,
        declared=declared,
        trials=selected,
        contrast=contrast,
        test=test,
        problem=problem,
    )


def _row(tested: Tested) -> dict[str, Any]:
    row = {"hypothesis": tested.name, "measure": tested.hypothesis.measure, "declared": int(tested.declared)}
    row |= {"people": 0, "cases": 0, "p": math.nan}
    if tested.contrast:
        first, second = tested.contrast.sides
        row |= {"first": first.value, "second": second.value, "difference": first.value - second.value}
        row |= {"people": tested.trials["participant"].nunique(), "cases": tested.trials["case"].nunique()}
    if tested.test:
        row |= {"se": tested.test.error, "low": tested.test.low, "high": tested.test.high, "p": tested.test.p}
    return row
