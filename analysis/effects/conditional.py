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
from analysis.errors import InputError
from analysis.inference import mean_interval
from analysis.models.cases import Cases
from analysis.models.encoding import Encoding
from analysis.models.parallel import run_all
from analysis.models.predictors import find_all

COLUMNS = ["outcome", "group", "predictor", "at", "value", "low", "high", "estimand"]
USUALLY_VARIED, MOST_VARIED = 6, 12
TREES = 200
ROWS_PER_TREE = 4000
POINTS = 9
FEWEST_AT_POINT = 10  # rows of each arm with a category, or on each side of a number


def available() -> bool:
    return find_spec("econml") is not None


def to_vary(cases: Cases, names: Sequence[str]) -> list[str]:
    """The headers for `names`, which must be predictors."""
    headers = find_all(cases.table, names)
    if wrong := [name for name in headers if name not in cases.predictors]:
        raise InputError(f'--vary: "{wrong[0]}" is not a predictor. Add it to --predictors, or vary another.')
    if len(headers) > MOST_VARIED:
        raise InputError(f"--vary names {len(headers):,} predictors. Give {MOST_VARIED} or fewer.")
    return headers


def conditional_effects(results: Results, *, vary: Sequence[str] = (), jobs: int | None = None) -> pd.DataFrame:
    """A row per outcome, group, predictor and value. Without `vary`, the predictors that the forests split on most."""
    sample, found = results.sample, []
    named = to_vary(sample.cases, vary)
    keys = [(o, name) for o in sample.cases.outcomes for name, part in results.parts.items() if o not in part.refusals]
    tasks = [(results.parts[name], outcome, sample.plan.estimand, sample.plan.seed) for outcome, name in keys]
    from econml.grf import CausalForest  # here, so that the threads do not race to import it

    grown = run_all(
        _Forest, [(CausalForest, *task) for task in tasks], "Growing causal forests", jobs=jobs, threads=True
    )
    forests = {key: forest for key, forest in zip(keys, grown, strict=True) if forest.model}
    for outcome in dict.fromkeys(outcome for outcome, _ in forests):
        own = {name: forest for (each, name), forest in forests.items() if each == outcome}
        use = pd.concat([forest.importances() for forest in own.values()]).groupby(level=0, sort=False).sum()
        for predictor in named or use.nlargest(USUALLY_VARIED).index:
            for name, forest in own.items():
                found += [(outcome, name, predictor, *row, sample.plan.estimand) for row in forest.vary(predictor)]
    return pd.DataFrame(found, columns=COLUMNS)


class _Forest:
    """The last stage of `CausalForestDML`, on residuals from the models that are already cross-fitted.

    The forest takes its rows to be independent, so it gets one row of each person, drawn at random.
    """

    def __init__(self, make: Any, part: Part, outcome: str, estimand: str, seed: int) -> None:
        scored = part.scored[outcome]
        usable = scored.kept & trim(scored.propensity, share=float(scored.treated.mean())).kept
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
        chosen: Flags = np.zeros_like(usable)
        chosen[shuffled[np.unique(scored.person[shuffled], return_index=True)[1]]] = True
        rows, self.model = scored.take(chosen), None
        self._predictors, self._treated = part.cases.predictors[part.tested][chosen], rows.treated
        self._encoding = Encoding.fit(self._predictors)
        if min(rows.treated.sum(), (~rows.treated).sum()) < ENOUGH_PEOPLE or not (width := len(self._encoding.terms)):
            return
        self._typical = self._predictors[targeted(rows.treated, estimand)]
        expected = rows.propensity * rows.if_treated + (1 - rows.propensity) * rows.if_untreated
        self._unit = rows.outcome.std() or 1.0
        self.model = make(
            n_estimators=TREES,
            min_samples_leaf=int(np.clip(len(expected) // 40, 10, 40)),
            max_samples=min(int(0.45 * len(expected)), ROWS_PER_TREE),
            max_features=min(width, ceil(sqrt(width)) + 20),  # as in R's grf
            fit_intercept=False,
            n_jobs=1,
            random_state=seed,
        )
        residuals = rows.treated - rows.propensity, (rows.outcome - expected) / self._unit
        self.model.fit(self._encoding.transform(self._predictors), *residuals)

    def importances(self) -> pd.Series:
        assert self.model
        return pd.Series(self.model.feature_importances_, index=self._encoding.sources)

    def vary(self, predictor: str) -> list[tuple[Any, float, float, float]]:
        assert self.model
        if len(points := self._points(predictor)) < 2:
            return []
        typical = self._predictors.iloc[[0] * len(points)].copy()
        for name, values in self._typical.items():
            middle = (
                values.quantile(interpolation="lower") if values.dtype == float else next(iter(values.mode()), np.nan)
            )
            typical[name] = pd.array(points if name == predictor else [middle] * len(points), dtype=values.dtype)
        effects, variances = self.model.predict_and_var(self._encoding.transform(typical))
        pairs = zip(points, effects.ravel() * self._unit, np.sqrt(variances.ravel()) * self._unit, strict=True)
        return [(at, *vars(mean_interval(effect, error=error)).values()) for at, effect, error in pairs]

    def _points(self, predictor: str) -> list[Any]:
        """Values that both arms have."""
        values = self._predictors[predictor]
        arms = [values[arm] for arm in (self._treated, ~self._treated)]
        if values.dtype != float:
            common = values.value_counts().index[:POINTS]
            return [at for at in common if all((arm == at).sum() >= FEWEST_AT_POINT for arm in arms)]
        spread = self._typical[predictor].quantile(np.linspace(0.05, 0.95, POINTS), interpolation="nearest")
        commonest = values.value_counts().index[:POINTS]
        return [
            float(at)
            for at in np.unique(spread if values.nunique() > POINTS and spread.nunique() > 2 else commonest)
            if all(min((arm <= at).sum(), (arm >= at).sum()) >= FEWEST_AT_POINT for arm in arms)
        ]
