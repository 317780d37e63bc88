"""From an export to its estimates and tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any

import pandas as pd

from analysis.crowds import (
    advice,
    baselines,
    comparisons,
    contrasts,
    descriptives,
    disagreement,
    fairness,
    learning,
    people,
    probability,
    together,
)
from analysis.crowds.crowd_size import by_crowd_size
from analysis.crowds.estimates import estimates
from analysis.crowds.evidence import Evidence
from analysis.crowds.facts import fact_effects
from analysis.crowds.judges import individual_accuracy
from analysis.crowds.notes import notes
from analysis.crowds.robustness import by_cutoff, robustness
from analysis.crowds.rows import STUDY_METRICS, estimates_table, tests_table
from analysis.crowds.sources import hypotheses_of_each, missing_replies, select_people
from analysis.errors import InputError, suggest
from analysis.evaluation import Judge
from analysis.export.combine import combine
from analysis.export.format import ALL, Settings
from analysis.export.reader import Export, margin_problem
from analysis.hypotheses import mixed
from analysis.hypotheses.schema import Hypothesis
from analysis.hypotheses.testing import Tested, hypothesis_table, mean_table
from analysis.inference import Estimate
from analysis.metrics import METRICS
from analysis.resampling import RESAMPLES
from analysis.second_core import share


@dataclass(frozen=True, kw_only=True)
class Results:
    """`estimates`, `tests` and `tables` hold what could be computed. `untested` and `notes` say what could not."""

    evidence: Evidence
    margin: float | None
    participants: pd.DataFrame
    estimates: pd.DataFrame
    tests: pd.DataFrame
    untested: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    hypotheses: list[Tested]

    @property
    def settings(self) -> Settings:
        return self.evidence.settings

    @cached_property
    def models(self) -> dict[str, str]:
        return self.evidence.export.models

    @property
    def has_people(self) -> bool:
        """False where only language models answered."""
        return not self.models or len(self.models) < len(self.settings.conditions)

    @property
    def crowds(self) -> list[Judge]:
        return self.evidence.crowds

    @property
    def scores(self) -> list[Judge]:
        return self.evidence.scores

    @property
    def judges(self) -> list[Judge]:
        return self.evidence.judges

    def estimate(
        self, *, judge: str, metric: str, method: str = "pooled", group: str = ALL, versus: str = ""
    ) -> Estimate:
        """One estimate with its interval, which is NaN if it could not be computed. An unknown name is an error."""
        judges = [*self.settings.conditions, *(score.name for score in self.scores)]
        for kind, name, known in [
            ("judge", judge, judges),
            ("judge", versus or judge, judges),
            ("metric", metric, [*METRICS, *STUDY_METRICS]),
            ("method", method, ["pooled", "blocks"]),
            ("group", group, [ALL, *self.settings.groups]),
        ]:
            if name not in known:
                raise InputError(f'"{name}" is not a {kind}. {suggest(name, known)}')
        return self._estimates.get((judge, metric, method, group, versus), Estimate())

    def value(self, **which: str) -> float:
        return self.estimate(**which).value

    def found(self, *tests: str, **which: str) -> list[Any]:
        """The rows of these tests, as named tuples, whose columns are as in `which`."""
        rows = (row for row in self._tests if row.test in tests)
        return [row for row in rows if all(getattr(row, column) == wanted for column, wanted in which.items())]

    @cached_property
    def _estimates(self) -> dict[tuple[str, ...], Estimate]:
        rows = self.estimates.itertuples()
        return {(r.judge, r.metric, r.method, r.group, r.versus): Estimate(r.value, r.low, r.high) for r in rows}

    @cached_property
    def _tests(self) -> list[Any]:
        return list(self.tests.itertuples())


def analyze(
    export: Export,
    *,
    seed: int = 2018,
    resamples: int = RESAMPLES,
    margin: float | None = None,
    hypotheses: Mapping[str, Hypothesis] | None = None,
) -> Results:
    """Apply the exclusions, trim each cell to its target, and compare every crowd with every score.

    `margin` is the difference in accuracy, as a fraction, that would not matter. It overrides the study's own.
    `hypotheses` are tested as exploratory, after any that the export declares.
    """
    margin = export.settings.margin if margin is None else margin
    problem = margin_problem(margin)
    if problem:
        raise InputError(f"The margin {problem}")
    if not export.sources:
        export = combine({export.settings.study: export})
    evidence = Evidence.gather(export, select_people(export, seed=seed), resamples=resamples, seed=seed)
    tested = hypotheses_of_each(evidence.trials, hypotheses or {}, seed=seed)
    combined = together.held_out(evidence)
    steps: dict[str, Callable[[], pd.DataFrame]] = {
        "estimates": partial(_estimates, evidence, combined),
        "tests": partial(_tests, evidence, margin, combined),
        "equivalence": partial(contrasts.equivalences, evidence, margin),
        "robustness": partial(robustness, evidence, margin),
        "cutoffs": partial(by_cutoff, evidence),
        "calibration": partial(fairness.calibrations, evidence),
        "probability-calibration": partial(probability.calibrations, evidence),
        "crowd-size": partial(by_crowd_size, evidence),
        "learning": partial(learning.curves, evidence),
        "disagreements": partial(disagreement.disagreements, evidence),
        "traits": partial(people.by_trait, evidence),
        "measures": partial(descriptives.descriptives, evidence.trials),
        "facts": partial(fact_effects, evidence.trials),
    }
    tables = share(steps, "Analysing")
    tables["together"] = combined
    tables["hypotheses"] = hypothesis_table(tested)
    tables["hypotheses"].loc[[each.of_model for each in tested], "people"] = 0
    tables["hypothesis-means"] = mean_table(tested)
    tables["mixed-models"] = mixed.mixed_table([each for each in tested if mixed.is_installed() and not each.of_model])
    tables["missing-replies"] = missing_replies(export)
    tests = tables.pop("tests")
    done = tests["problem"] == ""
    each = probability.per_person(evidence).dropna(axis="columns", how="all")
    accuracy = individual_accuracy(evidence.answers).rename("accuracy")
    return Results(
        evidence=evidence,
        margin=margin,
        participants=evidence.participants.join(accuracy, on="participant").join(each, on="participant"),
        estimates=tables.pop("estimates"),
        tests=tests[done].drop(columns="problem").reset_index(drop=True),
        untested=tests[~done].dropna(axis="columns", how="all").reset_index(drop=True),
        tables=tables,
        notes=[
            *notes(evidence),
            *(f"{each.name} was not tested, because {each.problem}." for each in tested if each.problem),
        ],
        hypotheses=tested,
    )


def _estimates(evidence: Evidence, combined: pd.DataFrame) -> pd.DataFrame:
    rows = chain(
        estimates(evidence),
        baselines.estimates(evidence),
        disagreement.estimates(evidence),
        together.estimates(combined),
        probability.estimates(evidence),
        advice.estimates(evidence),
        people.estimates(evidence),
    )
    return estimates_table(rows)


def _tests(evidence: Evidence, margin: float | None, combined: pd.DataFrame) -> pd.DataFrame:
    rows = chain(
        comparisons.tests(evidence.without_models()),
        contrasts.tests(evidence, margin),
        fairness.tests(evidence),
        together.tests(combined),
        probability.tests(evidence),
        advice.tests(evidence),
        descriptives.tests(evidence.trials),
        learning.tests(evidence),
        people.tests(evidence),
    )
    return tests_table(rows, models=evidence.export.models)
