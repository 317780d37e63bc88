"""Choose the items on training rows, and score the held-out ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from analysis.errors import InputError
from analysis.models.cases import Cases
from analysis.models.design import Floats
from analysis.models.logistic import fit_logistic
from analysis.models.newton import Flags
from analysis.models.parallel import run_all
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
class Judge:
    """`score` ranks the test rows, and `chance` is its probability. An existing score has no count of `items`."""

    name: str
    label: str
    items: int | None
    score: Floats
    chance: Floats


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
    short: list[Judge]
    references: list[Judge]  # the full instrument, and then any baseline
    models: dict[str, LinearModel]
    notes: list[str]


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
    unseen = items.encoding.transform(test.predictors)

    def judge(name: str, label: str, choice: Choice) -> Judge:
        chance = expit(unseen @ choice.coefficients + choice.intercept).round(14)  # so that equal cases tie
        return Judge(name=name, label=label, items=items.kept(choice.coefficients).sum(), score=chance, chance=chance)

    def recalibrated(name: str, label: str, size: int | None, known: Floats, score: Floats) -> Judge:
        chance = fit_logistic(known[:, None], items.outcome).probabilities(score[:, None])[0]
        return Judge(name=name, label=label, items=size, score=score, chance=chance)

    short = [judge(name, METHODS[name], choice) for name, choice in choices.items()]
    saved = dict(choices)
    if sheet:
        points = sheet.totals(unseen)
        size = items.kept(sheet.points).sum()
        short += [
            Judge(name=SHEET, label="Scoring sheet", items=size, score=points, chance=sheet.probabilities(points))
        ]
        saved[SHEET] = Choice(intercept=sheet.intercept, coefficients=sheet.slope * sheet.weights)
    references = [judge("full-model", "Full model", full)] if full else []
    if total is not None:
        references += [
            recalibrated("total", "Full total", items.kept(total).sum(), items.matrix @ total, unseen @ total)
        ]
    known = training.baseline
    if known is not None and (score := test.baseline) is not None:
        name = str(cases.columns.baseline)
        taken = {*METHODS, SHEET, references[0].name, "line", "id", "group", "outcome"}
        name = f"{name} (baseline)" if name in taken else name
        references.append(recalibrated(name, name, None, known, score))
    models = {
        each.name: LinearModel.build(
            encoding=items.encoding,
            kinds=cases.kinds,
            intercept=saved[each.name].intercept,
            coefficients=saved[each.name].coefficients,
            outcome=cases.columns.outcomes[0],
            description=f"{each.label}: {count(each.items or 0, 'item')}, from {len(training):,} training rows.",
        )
        for each in short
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
        raise InputError(f"--items: {source} has {found} items that vary, so ask for {found - 1} or fewer.")
    terms = items.matrix.shape[1]
    if terms > MOST_TERMS:
        raise InputError(
            f"{source}: the items and their categories make {terms:,} terms, and the limit is {MOST_TERMS}. "
            "Narrow them with --predictors or --exclude."
        )


def _choose(
    items: Items, person: NDArray[np.intp], protocol: Protocol, *, ridge: bool, jobs: int | None
) -> tuple[dict[str, Choice], Choice | None]:
    """Each method's choice and, with `ridge`, the best model that may use every item, be it a ridge model or not."""
    folds = fold_masks(strata=items.outcome, person=person, folds=protocol.folds, seed=[protocol.seed, 1])
    size = protocol.items
    one_error = protocol.one_error
    tasks = [(items, folds, ratio, size, one_error) for ratio in (1.0, *L1_RATIOS)]
    lasso, *nets = run_all(tune, tasks + [(items, folds, 0.0, None, False)] * ridge, "Tuning", jobs=jobs, threads=True)
    full = least_deviance([lasso, *nets]) if ridge else None

    def merit(net: Choice) -> tuple[int, float]:
        assert net.path
        if size:
            return abs(size - items.kept(net.coefficients).sum()), net.path.deviances[net.at]
        return 0, net.path.deviances.min()

    with progress("Selecting stepwise"):
        return dict(
            zip(METHODS, (lasso, min(nets[: len(L1_RATIOS)], key=merit), stepwise(items, size)), strict=True)
        ), full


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
