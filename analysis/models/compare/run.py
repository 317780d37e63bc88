"""Train and test every learner on every feature set, over the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.models.cases import Cases
from analysis.models.compare.features import FeatureSet
from analysis.models.compare.selection import select
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.learners import LEARNERS, find_learner
from analysis.models.logistic import fit_logistic
from analysis.models.parallel import run_all
from analysis.models.splits import held_out, require_both_outcomes
from analysis.models.training import Rows, Tuning, judge, seed_for, train

PAPER_LEARNERS = ("logistic", "lda", "knn", "svm", "forest", "boosting", "elastic-net")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    learners: Sequence[str] = PAPER_LEARNERS
    splits: int = 10
    tuning: Tuning = field(default_factory=Tuning)
    correlation: float = 0.9
    seed: int = 2018


@dataclass(frozen=True, kw_only=True)
class Judge:
    """`score` and `predicted` are shaped (splits, rows), and mean something only in each split's test rows."""

    name: str
    label: str
    learner: str = ""  # the baseline has no learner and no features
    features: str = ""
    score: Floats
    predicted: NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    cases: Cases
    sets: Sequence[FeatureSet]
    protocol: Protocol
    tested: NDArray[np.bool_]
    models: list[Judge]
    baseline: Judge | None
    settings: pd.DataFrame  # judge, split, setting, value
    selected: pd.DataFrame  # features, split, predictor


@dataclass(frozen=True)
class _Trial:
    """One feature set in one split: its predictors, and each learner's scores, verdicts and settings."""

    predictors: list[str]
    results: dict[str, tuple[Floats, NDArray[np.bool_], dict[str, Any]]]


def compare(cases: Cases, sets: Sequence[FeatureSet], protocol: Protocol, *, jobs: int | None = None) -> Comparison:
    learners = {learner.name: learner for learner in map(find_learner, protocol.learners)}
    require_both_outcomes(cases.outcome, cases.person, where=cases.table.name)
    tested = held_out(strata=cases.outcome, person=cases.person, splits=protocol.splits, seed=protocol.seed)
    data = cases.predictors, cases.outcome, cases.person
    tasks = [(*data, mask, sets, list(learners), protocol, split) for split, mask in enumerate(tested)]
    quick = set(learners) <= {"logistic", "lda"}  # too quick to be worth starting processes for
    trials = run_all(_run_split, tasks, "Training and testing", jobs=jobs, threads=quick)

    models = []
    settings = []
    selected = []
    for features, column in zip(sets, zip(*trials, strict=True), strict=True):
        if features.select:
            selected += [(features.name, n, name) for n, trial in enumerate(column, 1) for name in trial.predictors]
        for key, learner in learners.items():
            name = f"{key} ({features.name})" if len(sets) > 1 else key
            scores, verdicts, chosen = zip(*(trial.results[key] for trial in column), strict=True)
            score = np.zeros(tested.shape)
            predicted = np.zeros_like(tested)
            score[tested] = np.concatenate(scores)
            predicted[tested] = np.concatenate(verdicts)
            judgements: dict[str, Any] = {"score": score, "predicted": predicted}
            models.append(Judge(name=name, label=learner.label, learner=key, features=features.name, **judgements))
            settings += [(name, split, *pair) for split, each in enumerate(chosen, 1) for pair in each.items()]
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
            results[name] = (*judge(model, unseen), settings)
        trials.append(_Trial(names, results))
    return trials


def _baseline(cases: Cases, tested: NDArray[np.bool_], taken: Sequence[str]) -> Judge | None:
    """The existing score ranks the cases as it stands. For a yes or no, it is recalibrated on the training rows."""
    score = cases.baseline
    if score is None:
        return None
    name = str(cases.columns.baseline)
    name = f"{name} (baseline)" if name in taken else name
    odds = fit_logistic(score[:, None], cases.outcome, weights=~tested).log_odds(score[:, None])
    return Judge(name=name, label=name, score=np.broadcast_to(score, tested.shape), predicted=odds > 0)
