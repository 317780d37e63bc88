"""Choose the items on training rows, and score the held-out ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from analysis.errors import InputError, option
from analysis.evaluation import Evaluation, Judge
from analysis.metrics import auc
from analysis.models.cases import Cases
from analysis.models.design import Floats
from analysis.models.logistic import recalibrate
from analysis.models.near_perfect import refuse_near_perfect
from analysis.models.newton import Flags
from analysis.models.parallel import run_all
from analysis.models.results import evaluate
from analysis.models.saved import LinearModel
from analysis.models.shorten.items import Choice, Items
from analysis.models.shorten.penalised import L1_RATIOS, first_to_enter, least_deviance, tune
from analysis.models.shorten.sheet import Sheet
from analysis.models.shorten.stepwise import first_forward, stepwise
from analysis.models.shorten.total import refuse_stray_text, refuse_total_as_item, total_weights
from analysis.models.splits import bootstrap_weights, fold_masks, held_out, require_both_outcomes
from analysis.progress import progress
from analysis.report.words import count

METHODS = {"lasso": "LASSO", "elastic-net": "Elastic net", "stepwise": "Stepwise"}
SHEET = "sheet"
MOST_TERMS = 500
BATCH = 20  # bootstrap samples at a time


@dataclass(frozen=True, kw_only=True)
class Protocol:
    items: int | None = None
    one_error: bool = False
    sheet: str = "lasso"  # the method whose model becomes the scoring sheet
    margin: float | None = None
    cutoff: float = 0.5
    test_share: float = 0.5
    folds: int = 10
    resamples: int = 100
    seed: int = 2018


@dataclass(frozen=True, kw_only=True)
class Instrument(Judge):
    """A score of the test rows, made from a number of `items`. An existing score has no such number."""

    items: int | None = None


@dataclass(frozen=True, kw_only=True)
class Shortening:
    cases: Cases
    protocol: Protocol
    test: Cases
    items: Items
    choices: dict[str, Choice]
    stability: pd.DataFrame  # by item and method, the share of bootstrap samples that chose it
    sheet: Sheet | None
    total: Floats | None  # each term's weight in the full total
    short: list[Instrument]
    references: list[Instrument]  # the full instrument, and then any baseline
    models: dict[str, LinearModel]
    notes: list[str]

    @cached_property
    def evaluation(self) -> Evaluation:
        return evaluate([*self.short, *self.references], groups=self.cases.group_names, seed=self.protocol.seed)


def shorten(cases: Cases, protocol: Protocol, *, jobs: int | None = None) -> Shortening:
    refuse_stray_text(cases)
    training, test = _split(cases, protocol)
    items = Items.encode(training.predictors, training.outcome)
    _check_size(items, protocol, cases.table.name)
    refuse_total_as_item(training)
    total, notes = total_weights(items)
    choices, full = _choose(items, training.person, protocol, ridge=total is None, jobs=jobs)
    source = choices[protocol.sheet].coefficients
    sheet = Sheet.build(items, source) if source.any() else None

    scorer = _Scorer(items, test, protocol.cutoff)
    short = [scorer.model(name, METHODS[name], choice) for name, choice in choices.items()]
    saved = dict(choices)
    if sheet:
        short.append(scorer.sheet(sheet))
        saved[SHEET] = Choice(intercept=sheet.intercept, coefficients=sheet.slope * sheet.weights)
    references = []
    if full:
        references.append(scorer.model("full-model", "Full model", full))
    if total is not None:
        references.append(scorer.total(total))
    best = max(auc(score=judge.cases["score"], outcome=test.outcome) for judge in [*short, *references])
    refuse_near_perfect(training, area=float(best), judged=test)
    if cases.columns.baseline:
        references.append(scorer.baseline(training, taken=references[0].name))
    models = {
        judge.name: LinearModel.build(
            encoding=items.encoding,
            kinds=cases.kinds,
            intercept=saved[judge.name].intercept,
            coefficients=saved[judge.name].coefficients,
            outcome=cases.columns.outcomes[0],
            description=f"{judge.label}: {count(judge.items or 0, 'item')}, from {len(training):,} training rows.",
        )
        for judge in short
    }
    return Shortening(
        cases=cases,
        protocol=protocol,
        test=test,
        items=items,
        choices=choices,
        stability=_stability(items, choices, training.person, protocol, jobs),
        sheet=sheet,
        total=total,
        short=short,
        references=references,
        models=models,
        notes=notes,
    )


class _Scorer:
    """Scores the test rows by each kind of instrument."""

    def __init__(self, items: Items, test: Cases, cutoff: float) -> None:
        self._items = items
        self._test = test
        self._cutoff = cutoff
        self._matrix = items.encoding.transform(test.predictors)

    def model(self, name: str, label: str, choice: Choice) -> Instrument:
        chance = expit(self._matrix @ choice.coefficients + choice.intercept).round(14)  # so that equal cases tie
        return self._judge(name, label, chance, chance, choice.coefficients)

    def sheet(self, sheet: Sheet) -> Instrument:
        points = sheet.totals(self._matrix)
        return self._judge(SHEET, "Scoring sheet", points, sheet.probabilities(points), sheet.points)

    def total(self, weights: Floats) -> Instrument:
        score = self._matrix @ weights
        chance = recalibrate(score, training=self._items.matrix @ weights, outcome=self._items.outcome)
        return self._judge("total", "Full total", score, chance, weights)

    def baseline(self, training: Cases, *, taken: str) -> Instrument:
        name = str(training.columns.baseline)
        if name in {*METHODS, SHEET, taken, "line", "id", "group", "outcome"}:  # the columns of predictions.csv
            name += " (baseline)"
        score = self._test.baseline
        assert score is not None and training.baseline is not None
        chance = recalibrate(score, training=training.baseline, outcome=training.outcome)
        return self._judge(name, name, score, chance, None)

    def _judge(self, name: str, label: str, score: Floats, chance: Floats, weights: Floats | None) -> Instrument:
        size = None if weights is None else int(self._items.kept(weights).sum())
        return self._test.judge(
            Instrument, name, label=label, items=size, score=score, probability=chance, predicted=chance > self._cutoff
        )


def _split(cases: Cases, protocol: Protocol) -> tuple[Cases, Cases]:
    share = protocol.test_share
    name = cases.table.name
    tested = held_out(strata=cases.outcome, person=cases.person, splits=1, share=share, seed=protocol.seed)[0]
    training = cases.take(~tested)
    test = cases.take(tested)
    require_both_outcomes(training.outcome, training.person, where=f"{name}, training rows")
    require_both_outcomes(test.outcome, test.person, where=f"{name}, test rows")
    return training, test


def _check_size(items: Items, protocol: Protocol, source: str) -> None:
    found = len(items.names)
    if found < 2:
        raise InputError(f"{source} has fewer than 2 items that vary, so there is nothing to shorten. Name more.")
    if protocol.items and protocol.items >= found:
        raise InputError(f"{option('items')}: {source} has {found} items that vary, so ask for {found - 1} or fewer.")
    terms = items.matrix.shape[1]
    if terms > MOST_TERMS:
        raise InputError(
            f"{source}: the items and their categories make {terms:,} terms, and the limit is {MOST_TERMS}. "
            f"Narrow them with {option('predictors')} or {option('exclude')}."
        )


def _choose(
    items: Items, person: NDArray[np.intp], protocol: Protocol, *, ridge: bool, jobs: int | None
) -> tuple[dict[str, Choice], Choice | None]:
    """Each method's choice and, with `ridge`, the best model that may use every item, be it a ridge model or not."""
    folds = fold_masks(strata=items.outcome, person=person, folds=protocol.folds, seed=[protocol.seed, 1])
    size = protocol.items
    one_error = protocol.one_error
    tasks = [(items, folds, ratio, size, one_error) for ratio in (1.0, *L1_RATIOS)]
    if ridge:
        tasks.append((items, folds, 0.0, None, False))
    lasso, *nets = run_all(tune, tasks, "Tuning", jobs=jobs, threads=True)
    full = least_deviance([lasso, *nets]) if ridge else None

    def merit(net: Choice) -> tuple[int, float]:
        assert net.path
        if size:
            return abs(size - items.kept(net.coefficients).sum()), net.path.deviances[net.at]
        return 0, net.path.deviances.min()

    best_net = min(nets[: len(L1_RATIOS)], key=merit)
    with progress("Selecting stepwise"):
        return {"lasso": lasso, "elastic-net": best_net, "stepwise": stepwise(items, size)}, full


def _stability(
    items: Items, choices: dict[str, Choice], person: NDArray[np.intp], protocol: Protocol, jobs: int | None
) -> pd.DataFrame:
    """Each method picks as many items again, in each bootstrap sample of the people that it was trained on."""
    weights = bootstrap_weights(person=person, samples=protocol.resamples, seed=[protocol.seed, 2])
    weights = weights[weights[:, items.outcome == 1].any(axis=1) & weights[:, items.outcome == 0].any(axis=1)]

    def pick(choice: Choice, batch: NDArray) -> Flags:
        size = items.kept(choice.coefficients).sum()
        if size in (0, len(items.names)):
            return np.full((len(batch), len(items.names)), size > 0)
        if choice.path:
            return first_to_enter(items, batch, choice.path.l1_ratio, size)
        return first_forward(items, batch, size)

    tasks = [(each, weights[at : at + BATCH]) for each in choices.values() for at in range(0, len(weights), BATCH)]
    picks = np.concatenate(run_all(pick, tasks, "Resampling", jobs=jobs, threads=True))
    shares = picks.reshape(len(choices), len(weights), -1).mean(axis=1)
    return pd.DataFrame(shares.T, index=pd.Index(items.names, name="item"), columns=list(choices))
