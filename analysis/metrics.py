"""How good a set of predictions is.

Cases lie along the last axis of every argument, and the other axes broadcast. `weights` say how many times each case
counts, so a mask picks out a group, and a matrix of counts scores every resample or split in one call:

>>> accuracy(predicted=[1, 0, 1], outcome=[1, 0, 0], weights=[[1, 1, 1], [2, 0, 2], [0, 0, 0]]).round(2).tolist()
[0.67, 0.5, nan]

A metric is NaN where it is undefined, so that one empty resample does not stop the rest. Missing values are refused.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from analysis.errors import InputError, suggest

Values = NDArray[np.float64]  # a single float where no argument has leading axes
Function = TypeVar("Function", bound=Callable[..., Values])


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    function: Callable[..., Values]
    reads: Literal["predicted", "score"] = "predicted"
    percent: bool = False
    from_rates: bool = False  # over blocks, average the hit and false-alarm rates and not the metric itself
    among: Literal["", "all", "outcome_yes", "outcome_no", "predicted_yes", "predicted_no"] = ""  # if it is a rate
    probabilities: bool = False  # its scores must be probabilities, so it is not reported for votes or risk scores

    def __call__(self, *, outcome: ArrayLike, weights: ArrayLike | None = None, **judgements: ArrayLike) -> Values:
        """Give `predicted` and `score`, and the metric takes the one that it reads."""
        return self.function(outcome=outcome, weights=weights, **{self.reads: judgements[self.reads]})

    def behind(self, *, predicted: ArrayLike, outcome: ArrayLike) -> NDArray[np.bool_]:
        """Mark the cases in a rate's denominator. Any other metric rests on the cases with the rarer outcome."""
        yes = np.asarray(outcome, dtype=bool)
        match self.among:
            case "all":
                return np.ones_like(yes)
            case "outcome_yes":
                return yes
            case "outcome_no":
                return ~yes
            case "predicted_yes":
                return np.asarray(predicted, dtype=bool)
            case "predicted_no":
                return ~np.asarray(predicted, dtype=bool)
        return yes if 2 * yes.sum() <= yes.size else ~yes


METRICS: dict[str, Metric] = {}


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f'"{name}" is not a metric. {suggest(name, METRICS)}')
    return METRICS[name]


def metric(label: str, **traits: Any) -> Callable[[Function], Function]:
    """Register a function in `METRICS` under its own name. `traits` are fields of `Metric`."""

    def register(function: Function) -> Function:
        METRICS[function.__name__] = Metric(name=function.__name__, label=label, function=function, **traits)
        return function

    return register


@metric("Accuracy", percent=True, among="all")
def accuracy(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Share of cases where the prediction is the outcome.

    >>> float(accuracy(predicted=[1, 0, 1, 1], outcome=[1, 0, 0, 1]))
    0.75
    """
    hits, misses, false_alarms, rejections = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return _share(hits + rejections, misses + false_alarms)


@metric("AUC", reads="score")
def auc(*, score: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Area under the ROC curve: the chance that a "yes" case outscores a "no" case, with ties counting half.

    >>> float(auc(score=[1, 2, 2, 3], outcome=[0, 0, 1, 1]))
    0.875
    """
    scores = np.asarray(score, dtype=float)
    happened = _binary(outcome, "outcome")
    counts = _weights(weights, scores, happened)
    if np.isnan(scores).any():
        raise InputError("score has missing values. Leave those cases out.")
    order = np.argsort(scores, axis=-1)
    first, after = _tie_bounds(_take(scores, order))
    happened = _take(happened, order)
    counts = _take(counts, order)
    yes = counts * happened
    no = counts * ~happened
    below = np.concatenate([np.zeros((*no.shape[:-1], 1)), no.cumsum(axis=-1)], axis=-1)
    wins = np.vecdot(yes, _take(below, first) + _take(below, after)) / 2
    return _share(wins, yes.sum(axis=-1) * below[..., -1] - wins)


@metric("Sensitivity d′", from_rates=True)
def d_prime(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """z(hit rate) - z(false-alarm rate). A rate of 0 or 1 out of N cases counts as 1/(2N) or 1 - 1/(2N).

    >>> float(d_prime(predicted=[1, 1, 0, 0], outcome=[1, 1, 0, 0]).round(3))
    1.349
    """
    hit, false_alarm = _z_rates(predicted, outcome, weights)
    return hit - false_alarm


@metric("Bias β", from_rates=True)
def beta(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """exp((z(false-alarm rate)² - z(hit rate)²) / 2), with rates of 0 and 1 treated as in `d_prime`.

    For a judge who beats chance, a value above 1 is a leaning towards "no".

    >>> float(beta(predicted=[1, 0, 0, 0], outcome=[1, 1, 0, 0]).round(3))
    1.255
    """
    hit, false_alarm = _z_rates(predicted, outcome, weights)
    return np.exp((false_alarm**2 - hit**2) / 2)


@metric("False positive rate", percent=True, among="outcome_no")
def false_positive_rate(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Share of the cases whose outcome was "no" that were predicted "yes".

    >>> float(false_positive_rate(predicted=[1, 0, 1], outcome=[0, 0, 1]))
    0.5
    """
    _, _, false_alarms, rejections = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return _share(false_alarms, rejections)


@metric("False negative rate", percent=True, among="outcome_yes")
def false_negative_rate(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Share of the cases whose outcome was "yes" that were predicted "no".

    >>> float(false_negative_rate(predicted=[1, 0, 1], outcome=[0, 1, 1]))
    0.5
    """
    hits, misses, _, _ = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return _share(misses, hits)


@metric("Positive predictive value", percent=True, among="predicted_yes")
def positive_predictive_value(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Share of the cases predicted "yes" whose outcome was "yes". Predictive parity asks that groups share it.

    >>> float(positive_predictive_value(predicted=[1, 1, 0], outcome=[1, 0, 1]))
    0.5
    """
    hits, _, false_alarms, _ = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return _share(hits, false_alarms)


@metric("Negative predictive value", percent=True, among="predicted_no")
def negative_predictive_value(*, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Share of the cases predicted "no" whose outcome was "no".

    >>> float(negative_predictive_value(predicted=[0, 0, 1], outcome=[1, 0, 1]))
    0.5
    """
    _, misses, _, rejections = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return _share(rejections, misses)


@metric("Brier score", reads="score", probabilities=True)
def brier(*, score: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None) -> Values:
    """Mean squared gap between a probability and the outcome. Lower is better, and always saying 50% scores 0.25.

    >>> float(brier(score=[0.5, 1], outcome=[0, 1]))
    0.125
    """
    chances = np.asarray(score, dtype=float)
    happened = _binary(outcome, "outcome")
    counts = _weights(weights, chances, happened)
    if not ((chances >= 0) & (chances <= 1)).all():
        raise InputError("score has values that are missing or outside 0 to 1. The Brier score needs probabilities.")
    squares = (chances - happened) ** 2
    return _share(np.vecdot(counts, squares), np.vecdot(counts, 1 - squares))


def confusion(
    *, predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None = None
) -> tuple[Values, Values, Values, Values]:
    """Count the hits, misses, false alarms and correct rejections.

    >>> [int(count) for count in confusion(predicted=[1, 1, 1, 0], outcome=[1, 1, 0, 0])]
    [2, 0, 1, 1]
    """
    said = _binary(predicted, "predicted")
    happened = _binary(outcome, "outcome")
    counts = _weights(weights, said, happened)
    return (
        np.vecdot(counts, said & happened),
        np.vecdot(counts, ~said & happened),
        np.vecdot(counts, said & ~happened),
        np.vecdot(counts, ~said & ~happened),
    )


def _share(part: Values, rest: Values) -> Values:
    with np.errstate(invalid="ignore"):
        return part / (part + rest)


def _z_rates(predicted: ArrayLike, outcome: ArrayLike, weights: ArrayLike | None) -> tuple[Values, Values]:
    def z(yes: Values, no: Values) -> Values:
        rate = _share(yes, no)
        edge = 0.5 / np.maximum(yes + no, 1)
        return ndtri(np.where(rate == 0, edge, np.where(rate == 1, 1 - edge, rate)))

    hits, misses, false_alarms, rejections = confusion(predicted=predicted, outcome=outcome, weights=weights)
    return z(hits, misses), z(false_alarms, rejections)


def _binary(values: ArrayLike, name: str) -> NDArray[np.bool_]:
    array = np.asarray(values)
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise InputError(f"{name} has values other than 0 and 1. Apply a cut-off, and leave out missing cases.")
    return array.astype(bool, copy=False)


def _weights(weights: ArrayLike | None, *others: NDArray[Any]) -> Values:
    counts = np.ones(others[0].shape[-1:]) if weights is None else np.asarray(weights, dtype=float)
    if len({array.shape[-1:] for array in (counts, *others)}) > 1 or counts.ndim == 0:
        raise InputError("The arguments differ in length. Give each one value per case, along its last axis.")
    if not (counts >= 0).all():
        raise InputError("weights has negative or missing values. Give a case 0 to leave it out.")
    return counts


def _take(array: NDArray[Any], index: NDArray[np.intp]) -> NDArray[Any]:
    """Index the last axis, broadcasting the others."""
    if index.ndim == 1:
        return array.take(index, axis=-1)
    axes = max(array.ndim, index.ndim)
    array = np.array(array, ndmin=axes, copy=None)
    index = np.array(index, ndmin=axes, copy=None)
    return np.take_along_axis(array, index, axis=-1)


def _tie_bounds(ranked: Values) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each of the sorted scores, where its run of equal scores starts, and where the next one does."""

    def starts(values: Values) -> NDArray[np.intp]:
        new = values != np.roll(values, 1, axis=-1)
        return np.maximum.accumulate(new * np.arange(values.shape[-1]), axis=-1)

    return starts(ranked), ranked.shape[-1] - starts(ranked[..., ::-1])[..., ::-1]
