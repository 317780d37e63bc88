"""Train and test every learner on every feature set, over the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.evaluation import Judge
from analysis.models.cases import Cases
from analysis.models.compare.features import FeatureSet
from analysis.models.compare.selection import select
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.learners import LEARNERS, Learner, find_learner
from analysis.models.logistic import fit_logistic
from analysis.models.near_perfect import refuse_near_perfect
from analysis.models.parallel import run_all
from analysis.models.splits import held_out, require_both_outcomes
from analysis.models.training import Rows, Tuning, predict, seed_for, train

PAPER_LEARNERS = ("logistic", "lda", "knn", "svm", "forest", "boosting", "elastic-net")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    learners: Sequence[str] = PAPER_LEARNERS
    splits: int = 10
    tuning: Tuning = field(default_factory=Tuning)
    correlation: float = 0.9
    seed: int = 2018


@dataclass(frozen=True, kw_only=True)
class Contender(Judge):
    """A learner on a feature set, or the baseline, which has neither."""

    learner: str = ""
    features: str = ""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    cases: Cases
    sets: Sequence[FeatureSet]
    protocol: Protocol
    tested: NDArray[np.bool_]
    models: list[Contender]
    baseline: Contender | None
    settings: pd.DataFrame  # judge, split, setting, value
    selected: pd.DataFrame  # features, split, predictor

    @property
    def judges(self) -> list[Contender]:
        return [*self.models, self.baseline] if self.baseline else self.models


class _Tested(NamedTuple):
    """One learner's judgements of one split's test rows, and the settings that it chose."""

    score: Floats
    predicted: NDArray[np.bool_]
    settings: dict[str, Any]


class _Trial(NamedTuple):
    """One feature set in one split."""

    predictors: list[str]
    by_learner: dict[str, _Tested]


def compare(cases: Cases, sets: Sequence[FeatureSet], protocol: Protocol, *, jobs: int | None = None) -> Comparison:
    learners = {learner.name: learner for learner in map(find_learner, protocol.learners)}
    require_both_outcomes(cases.outcome, cases.person, where=cases.table.name)
    tested = held_out(strata=cases.outcome, person=cases.person, splits=protocol.splits, seed=protocol.seed)
    tasks = [
        (cases.predictors, cases.outcome, cases.person, mask, sets, list(learners), protocol, split)
        for split, mask in enumerate(tested)
    ]
    quick = set(learners) <= {"logistic", "lda"}  # too quick to be worth starting processes for
    by_split = run_all(_run_split, tasks, "Training and testing", jobs=jobs, threads=quick)

    models = []
    settings = []
    selected = []
    for index, features in enumerate(sets):
        trials = [split[index] for split in by_split]
        if features.select:
            for split, trial in enumerate(trials, 1):
                selected += [(features.name, split, name) for name in trial.predictors]
        for learner in learners.values():
            name = f"{learner.name} ({features.name})" if len(sets) > 1 else learner.name
            results = [trial.by_learner[learner.name] for trial in trials]
            models.append(_model(name, learner, features, cases, tested, results))
            for split, result in enumerate(results, 1):
                settings += [(name, split, setting, value) for setting, value in result.settings.items()]
    refuse_near_perfect(cases, area=max(model.per("split", "auc").mean() for model in models))
    return Comparison(
        cases=cases,
        sets=sets,
        protocol=protocol,
        tested=tested,
        models=models,
        baseline=_baseline(cases, tested, [model.name for model in models]),
        settings=pd.DataFrame(settings, columns=["judge", "split", "setting", "value"]),
        selected=pd.DataFrame(selected, columns=["features", "split", "predictor"]),
    )


def _run_split(
    predictors: pd.DataFrame,
    outcome: Floats,
    person: NDArray[np.intp],
    tested: NDArray[np.bool_],
    sets: Sequence[FeatureSet],
    learners: Sequence[str],
    protocol: Protocol,
    split: int,
) -> list[_Trial]:
    training = predictors[~tested]
    seed = seed_for(protocol.seed, split)
    whole = Encoding.fit(training)

    def rows(encoding: Encoding) -> Rows:
        return Rows(encoding.transform(training), outcome[~tested], person[~tested])

    choices: dict[Sequence[str], Sequence[str]] = {}
    for candidates in {features.candidates for features in sets if features.select}:
        encoding = whole.only(candidates)
        choices[candidates] = select(
            encoding, rows(encoding), protocol.tuning, correlation=protocol.correlation, seed=seed
        )
    trials = []
    for features in sets:
        names = list(choices[features.candidates] if features.select else features.candidates)
        encoding = whole.only([*names, *features.fixed])
        known = rows(encoding)
        unseen = encoding.transform(predictors[tested])
        results = {}
        for name in learners:
            model, settings = train(LEARNERS[name], known, protocol.tuning, seed=seed)
            results[name] = _Tested(*predict(model, unseen), settings)
        trials.append(_Trial(names, results))
    return trials


def _model(
    name: str, learner: Learner, features: FeatureSet, cases: Cases, tested: NDArray[np.bool_], results: list[_Tested]
) -> Contender:
    score = np.zeros(tested.shape)
    score[tested] = np.concatenate([result.score for result in results])
    predicted = np.zeros_like(tested)
    predicted[tested] = np.concatenate([result.predicted for result in results])
    return cases.judge(
        Contender,
        name,
        label=learner.label,
        learner=learner.name,
        features=features.name,
        score=score,
        predicted=predicted,
        tested=tested,
    )


def _baseline(cases: Cases, tested: NDArray[np.bool_], taken: Sequence[str]) -> Contender | None:
    """The existing score ranks the cases as it stands. For a yes or no, it is recalibrated on the training rows."""
    score = cases.baseline
    if score is None:
        return None
    name = str(cases.columns.baseline)
    if name in taken:
        name += " (baseline)"
    odds = fit_logistic(score[:, None], cases.outcome, weights=~tested).log_odds(score[:, None])
    return cases.judge(Contender, name, label=name, score=score, predicted=odds > 0, tested=tested)
