"""Conditional effects from EconML's causal forest: one predictor varied, with the rest at their medians."""

from collections.abc import Sequence
from importlib.util import find_spec
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd

from analysis.effects.overlap import ENOUGH_PEOPLE, Flags, targeted, trim
from analysis.effects.part import Part
from analysis.effects.run import Results
from analysis.errors import InputError, option
from analysis.inference import mean_interval
from analysis.models.cases import Cases
from analysis.models.encoding import Encoding
from analysis.models.parallel import run_all
from analysis.models.predictors import find_all

COLUMNS = ["outcome", "group", "predictor", "at", "value", "low", "high", "estimand"]
USUALLY_VARIED = 6
MOST_VARIED = 12
TREES = 200
ROWS_PER_TREE = 4000
POINTS = 9
FEWEST_AT_POINT = 10  # rows of each arm with a category, or on each side of a number


def available() -> bool:
    return find_spec("econml") is not None


def to_vary(cases: Cases, names: Sequence[str]) -> list[str]:
    """The headers for `names`, which must be predictors."""
    headers = find_all(cases.table, names)
    for name in headers:
        if name not in cases.predictors:
            remedy = f"Add it to {option('predictors')}, or vary another."
            raise InputError(f'{option("vary")}: "{name}" is not a predictor. {remedy}')
    if len(headers) > MOST_VARIED:
        raise InputError(f"{option('vary')} names {len(headers):,} predictors. Give {MOST_VARIED} or fewer.")
    return headers


def conditional_effects(results: Results, *, vary: Sequence[str] = (), jobs: int | None = None) -> pd.DataFrame:
    """A row per outcome, group, predictor and value. Without `vary`, the predictors that the forests split on most."""
    from econml.grf import CausalForest  # before the threads start, so that they do not race to import it

    sample = results.sample
    plan = sample.plan
    named = to_vary(sample.cases, vary)
    keys = [
        (outcome, group)
        for outcome in sample.cases.outcomes
        for group, part in results.parts.items()
        if outcome not in part.refusals
    ]
    tasks = [(CausalForest, results.parts[group], outcome, plan.estimand, plan.seed) for outcome, group in keys]
    grown = run_all(_Forest, tasks, "Growing causal forests", jobs=jobs, threads=True)
    by_outcome: dict[str, dict[str, _Forest]] = {}
    for (outcome, group), forest in zip(keys, grown, strict=True):
        if forest.model:
            by_outcome.setdefault(outcome, {})[group] = forest
    rows = []
    for outcome, forests in by_outcome.items():
        for predictor in named or _most_used(list(forests.values())):
            for group, forest in forests.items():
                rows += [(outcome, group, predictor, *point, plan.estimand) for point in forest.vary(predictor)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _most_used(forests: list["_Forest"]) -> list[str]:
    importances = pd.concat([forest.importances() for forest in forests])
    return importances.groupby(level=0, sort=False).sum().nlargest(USUALLY_VARIED).index.tolist()


class _Forest:
    """The last stage of `CausalForestDML`, on residuals from the models that are already cross-fitted.

    The forest takes its rows to be independent, so it gets one row of each person, drawn at random.
    """

    def __init__(self, forest_class: Any, part: Part, outcome: str, estimand: str, seed: int) -> None:
        scored = part.scored[outcome]
        usable = scored.kept & trim(scored.propensity, share=float(scored.treated.mean())).kept
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
        chosen: Flags = np.zeros_like(usable)
        _, first_of_each_person = np.unique(scored.person[shuffled], return_index=True)
        chosen[shuffled[first_of_each_person]] = True
        rows = scored.take(chosen)
        self.model = None
        self._predictors = part.cases.predictors[part.tested][chosen]
        self._treated = rows.treated
        self._encoding = Encoding.fit(self._predictors)
        width = len(self._encoding.terms)
        if width == 0 or min(rows.treated.sum(), (~rows.treated).sum()) < ENOUGH_PEOPLE:
            return
        self._typical = self._predictors[targeted(rows.treated, estimand)]
        expected = rows.propensity * rows.if_treated + (1 - rows.propensity) * rows.if_untreated
        self._unit = rows.outcome.std() or 1.0
        self.model = forest_class(
            n_estimators=TREES,
            min_samples_leaf=int(np.clip(len(expected) // 40, 10, 40)),
            max_samples=min(int(0.45 * len(expected)), ROWS_PER_TREE),
            max_features=min(width, ceil(sqrt(width)) + 20),  # as in R's grf
            fit_intercept=False,
            n_jobs=1,
            random_state=seed,
        )
        treatment_residuals = rows.treated - rows.propensity
        outcome_residuals = (rows.outcome - expected) / self._unit
        self.model.fit(self._encoding.transform(self._predictors), treatment_residuals, outcome_residuals)

    def importances(self) -> pd.Series:
        assert self.model
        return pd.Series(self.model.feature_importances_, index=self._encoding.sources)

    def vary(self, predictor: str) -> list[tuple[Any, float, float, float]]:
        """Each value of the predictor, with the effect there and the ends of its interval."""
        assert self.model
        points = self._points(predictor)
        if len(points) < 2:
            return []
        typical = self._predictors.iloc[[0] * len(points)].copy()
        for name, values in self._typical.items():
            cells = points if name == predictor else [_typical_value(values)] * len(points)
            typical[name] = pd.array(cells, dtype=values.dtype)
        effects, variances = self.model.predict_and_var(self._encoding.transform(typical))
        found = []
        for at, effect, variance in zip(points, effects.ravel(), variances.ravel(), strict=True):
            estimate = mean_interval(effect * self._unit, error=np.sqrt(variance) * self._unit)
            found.append((at, estimate.value, estimate.low, estimate.high))
        return found

    def _points(self, predictor: str) -> list[Any]:
        """Values that both arms have."""
        values = self._predictors[predictor]
        arms = [values[self._treated], values[~self._treated]]
        commonest = values.value_counts().index[:POINTS]
        if values.dtype != float:
            return [at for at in commonest if all((arm == at).sum() >= FEWEST_AT_POINT for arm in arms)]
        spread = self._typical[predictor].quantile(np.linspace(0.05, 0.95, POINTS), interpolation="nearest")
        is_continuous = values.nunique() > POINTS and spread.nunique() > 2
        candidates = np.unique(spread if is_continuous else commonest)
        return [float(at) for at in candidates if all(_surrounds(arm, at) for arm in arms)]


def _typical_value(values: pd.Series) -> Any:
    """The median of numbers, or the commonest category."""
    if values.dtype == float:
        return values.quantile(interpolation="lower")
    commonest = values.mode()
    return commonest.iloc[0] if len(commonest) else np.nan


def _surrounds(values: pd.Series, at: float) -> bool:
    return min((values <= at).sum(), (values >= at).sum()) >= FEWEST_AT_POINT
