"""Average effects by four methods, from held-out predictions, with intervals clustered by person."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.effects.overlap import (
    Flags,
    Floats,
    People,
    check_weights,
    find_overlap,
    supported_sizes,
    targeted,
    weights,
)
from analysis.effects.plan import check_estimand
from analysis.effects.sensitivity import LOG_RATIO_PER_DEVIATION, e_values
from analysis.errors import InputError
from analysis.inference import ROUNDING, Estimate, Untestable, mean_interval

BUCKETS = 4
FEWEST_IN_BUCKET = 5
FEW_EVENTS = 5
EFFECT_COLUMNS = [
    *("method", "value", "low", "high", "estimand", "error", "mean_treated", "mean_untreated", "treated", "untreated"),
    *("left_out", "effective_treated", "effective_untreated", "risk_ratio", "e_value", "e_value_interval", "withheld"),
]


@dataclass(frozen=True, kw_only=True)
class Scored:
    """Rows with their held-out predictions. Those not `kept` lie outside the overlap."""

    outcome: Floats
    treated: Flags
    propensity: Floats
    if_untreated: Floats
    if_treated: Floats
    person: People
    kept: Flags

    def take(self, which: Flags) -> "Scored":
        return Scored(**{field.name: getattr(self, field.name)[which] for field in fields(self)})


class Mean(NamedTuple):
    value: float
    influence: Floats  # each row's, on the value


class Arms(NamedTuple):
    """The mean outcome in each arm as one method adjusts it, and the weight that the method gives each row."""

    untreated: Mean
    treated: Mean
    weight: Floats


def average_effects(
    *,
    outcome: ArrayLike,
    treated: ArrayLike,
    propensity: ArrayLike,
    if_untreated: ArrayLike,
    if_treated: ArrayLike,
    person: ArrayLike | None = None,
    estimand: str = "ate",
) -> pd.DataFrame:
    """A row for each method, from your own predictions. No row's predictions may have been learnt from its person.

    Args:
        outcome: Each row's outcome, as 0 or 1 or as a number.
        treated: 1 for a treated row, otherwise 0.
        propensity: The predicted chance of treatment.
        if_untreated: The predicted outcome without the treatment.
        if_treated: The predicted outcome with it.
        person: Who each row belongs to, by which the intervals are clustered. By default, a person has one row.
        estimand: "ate" for the effect on everyone, or "att" for that on the treated.

    >>> treated, half = np.arange(40) % 2, np.full(40, 0.5)
    >>> given = {"treated": treated, "propensity": half, "if_untreated": half, "if_treated": half}
    >>> average_effects(outcome=np.arange(40) // 2 + 3 * treated, **given)["value"].round(6).tolist()
    [3.0, 3.0, 3.0, 3.0]
    """
    check_estimand(estimand)
    outcome = np.asarray(outcome, float)
    treated = np.asarray(treated, float)
    propensity = np.asarray(propensity, float)
    if_untreated = np.asarray(if_untreated, float)
    if_treated = np.asarray(if_treated, float)
    people = np.arange(outcome.size) if person is None else np.unique(person, return_inverse=True)[1]
    for values in (outcome, treated, propensity, if_untreated, if_treated, people):
        if values.shape != (outcome.size,) or not np.isfinite(values).all():
            raise InputError("Give one finite number per row for the outcome, the treatment and each prediction.")
    if not np.isin(treated, (0, 1)).all() or ((propensity < 0) | (propensity > 1)).any():
        raise InputError("The treatment must be 0 or 1, and the propensity from 0 to 1.")
    rows = Scored(
        outcome=outcome,
        treated=treated == 1,
        propensity=propensity,
        if_untreated=if_untreated,
        if_treated=if_treated,
        person=people,
        kept=find_overlap(treated == 1, propensity, people, estimand).kept,
    )
    binary = bool(np.isin(outcome, (0, 1)).all())
    return pd.DataFrame(effects_of(rows, estimand, binary=binary), columns=EFFECT_COLUMNS)


def effects_of(rows: Scored, estimand: str, *, binary: bool) -> list[dict[str, Any]]:
    """Where the rows cannot support a method, `withheld` says why, and it has no value."""
    found = []
    for name, method in METHODS.items():
        used = rows if name == "naive" else rows.take(rows.kept)
        record = {"method": name, "estimand": estimand, **_counts(used), "left_out": len(rows.kept) - len(used.kept)}
        try:
            if name != "naive":
                target = targeted(rows.treated, estimand)
                if target.sum() > 2 * rows.kept[target].sum():
                    raise Untestable("most of its rows lie outside the overlap")
                check_weights(used.treated, used.propensity, used.person, estimand)
            record |= _contrast(used, method(used, estimand), binary=binary, sensitivity=name == "aipw")
        except Untestable as reason:
            record["withheld"] = str(reason)
        found.append(record)
    return found


def bucket_effects(rows: Scored, estimand: str, *, binary: bool) -> list[dict[str, Any]]:
    """The plain difference within each bucket of the propensity."""
    rows = rows.take(rows.kept)
    buckets = _buckets(rows, estimand)
    found = []
    for bucket in np.unique(buckets[buckets >= 0]):
        part = rows.take(buckets == bucket)
        span = {"propensity_from": part.propensity.min(), "propensity_to": part.propensity.max()}
        record = {"bucket": bucket + 1, "estimand": estimand, **span, **_counts(part)}
        try:
            record |= _contrast(part, _naive(part, estimand), binary=binary)
        except Untestable as reason:
            record["withheld"] = str(reason)
        found.append(record)
    return found


def _naive(rows: Scored, estimand: str) -> Arms:
    return _weighted(rows, np.ones(len(rows.outcome)))


def _ipw(rows: Scored, estimand: str) -> Arms:
    """Each arm's weights are scaled to add up to 1, so that shifting the outcome cannot move the estimate."""
    return _weighted(rows, weights(rows.treated, rows.propensity, estimand))


def _aipw(rows: Scored, estimand: str) -> Arms:
    """For the ATE, the mean of m₁ - m₀ + T (Y - m₁) / e - (1 - T) (Y - m₀) / (1 - e)."""
    return _augmented(rows, estimand, rows.propensity, rows.if_untreated, rows.if_treated)


def _strata(rows: Scored, estimand: str) -> Arms:
    """The buckets' differences, weighted by their targeted rows. That is AIPW with the buckets as both models."""
    bucket = _buckets(rows, estimand) + 1  # 0 is below every bucket, where a row gets no weight
    cell = 2 * bucket + rows.treated
    shape = (BUCKETS + 1, 2)  # a row for each bucket, and a column for each arm
    sizes = np.bincount(cell, minlength=math.prod(shape)).reshape(shape)
    sums = np.bincount(cell, rows.outcome, minlength=math.prod(shape)).reshape(shape)
    sizes[0] = 0
    if (sizes[sizes.any(axis=1)] < FEWEST_IN_BUCKET).any():
        raise Untestable(f"a bucket has fewer than {FEWEST_IN_BUCKET} rows of one arm")
    shares_treated = sizes[:, 1] / sizes.sum(axis=1).clip(1)
    means = sums / sizes.clip(1)
    return _augmented(rows, estimand, shares_treated[bucket], means[bucket, 0], means[bucket, 1])


METHODS: dict[str, Callable[[Scored, str], Arms]] = {"naive": _naive, "strata": _strata, "ipw": _ipw, "aipw": _aipw}


def _buckets(rows: Scored, estimand: str) -> NDArray[np.intp]:
    """Quarters of the targeted rows, from 0. A row whose propensity is below all of theirs gets -1."""
    propensities = rows.propensity[targeted(rows.treated, estimand)]
    if not propensities.size:
        return np.full(len(rows.propensity), -1)
    starts = np.unique(np.quantile(propensities, np.arange(BUCKETS) / BUCKETS))
    return starts.searchsorted(rows.propensity, "right") - 1


def _weighted(rows: Scored, weight: Floats) -> Arms:
    def mean(arm: Flags) -> Mean:
        return _ratio(weight * arm * rows.outcome, weight * arm)

    return Arms(mean(~rows.treated), mean(rows.treated), weight)


def _augmented(rows: Scored, estimand: str, propensity: Floats, if_untreated: Floats, if_treated: Floats) -> Arms:
    weight = weights(rows.treated, propensity, estimand)
    target = targeted(rows.treated, estimand).astype(float)

    def mean(arm: Flags, predicted: Floats) -> Mean:
        return _ratio(target * predicted + weight * arm * (rows.outcome - predicted), target)

    return Arms(mean(~rows.treated, if_untreated), mean(rows.treated, if_treated), weight)


def _ratio(numerators: Floats, denominators: Floats) -> Mean:
    total = denominators.sum() or math.nan
    value = float(numerators.sum() / total)
    return Mean(value, (numerators - value * denominators) / total)


def _counts(rows: Scored) -> dict[str, Any]:
    return {"treated": int(rows.treated.sum()), "untreated": int((~rows.treated).sum())}


def _contrast(rows: Scored, arms: Arms, *, binary: bool, sensitivity: bool = False) -> dict[str, float]:
    """Student's interval, with the degrees of freedom of the arm that is worth fewer people."""
    untreated, treated, weight = arms
    sizes = supported_sizes(rows.treated, weight, rows.person)
    if np.ptp(rows.outcome) < ROUNDING:
        raise Untestable("the outcome never varies")
    people = np.count_nonzero(np.bincount(rows.person))
    outcomes = [rows.outcome[~rows.treated], rows.outcome[rows.treated]]
    # With few events an arm's own variance is near 0, so it is given that of two more.
    added_variances = [
        2 / size**2 if binary and min(events.sum(), (1 - events).sum()) < FEW_EVENTS else 0
        for size, events in zip(sizes, outcomes, strict=True)
    ]

    def standard_error(untreated_slope: float, treated_slope: float) -> float:
        """By the delta method, for a function of the two means that has these slopes."""
        totals = np.bincount(rows.person, treated_slope * treated.influence - untreated_slope * untreated.influence)
        added = np.square([untreated_slope, treated_slope]) @ added_variances
        return math.sqrt(totals @ totals * people / (people - 1) + added)

    df = min(sizes) - 1
    error = standard_error(1, 1)
    effect = mean_interval(treated.value - untreated.value, error=error, df=df)
    found = {
        "value": effect.value,
        "low": effect.low,
        "high": effect.high,
        "error": error,
        "mean_treated": treated.value,
        "mean_untreated": untreated.value,
        "effective_untreated": sizes[0],
        "effective_treated": sizes[1],
    }
    if not sensitivity:
        return found
    if not binary:
        scale = LOG_RATIO_PER_DEVIATION / _deviation(rows, weight)
        log_ratio = mean_interval(effect.value * scale, error=error * scale, df=df)
    elif min(treated.value, untreated.value) > 0 and all(events.any() for events in outcomes):
        log_error = standard_error(1 / untreated.value, 1 / treated.value)
        log_ratio = mean_interval(math.log(treated.value / untreated.value), error=log_error, df=df)
    else:
        log_ratio = Estimate()
    return found | e_values(log_ratio, effect=effect)


def _deviation(rows: Scored, weight: Floats) -> float:
    """The outcome's standard deviation over both weighted arms, so that it is that of the people compared."""
    return math.sqrt(np.cov(rows.outcome, aweights=weight, ddof=0)) or math.nan
