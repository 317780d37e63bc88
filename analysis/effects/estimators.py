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
    pulls: Floats  # each row's influence on it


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

    >>> treated, half = np.arange(40) % 2, np.full(40, 0.5)
    >>> given = {"treated": treated, "propensity": half, "if_untreated": half, "if_treated": half}
    >>> average_effects(outcome=np.arange(40) // 2 + 3 * treated, **given)["value"].round(6).tolist()
    [3.0, 3.0, 3.0, 3.0]
    """
    check_estimand(estimand)
    y, t, e, y0, y1 = arrays = [np.asarray(a, float) for a in (outcome, treated, propensity, if_untreated, if_treated)]
    people = np.arange(y.size) if person is None else np.unique(person, return_inverse=True)[1]
    if any(each.shape != (y.size,) or not np.isfinite(each).all() for each in (*arrays, people)):
        raise InputError("Give one finite number per row for the outcome, the treatment and each prediction.")
    if not np.isin(t, (0, 1)).all() or ((e < 0) | (e > 1)).any():
        raise InputError("The treatment must be 0 or 1, and the propensity from 0 to 1.")
    kept = find_overlap(t == 1, e, people, estimand).kept
    rows = Scored(outcome=y, treated=t == 1, propensity=e, if_untreated=y0, if_treated=y1, person=people, kept=kept)
    return pd.DataFrame(effects_of(rows, estimand, binary=bool(np.isin(y, (0, 1)).all())), columns=EFFECT_COLUMNS)


def effects_of(rows: Scored, estimand: str, *, binary: bool) -> list[dict[str, Any]]:
    """Where the rows cannot support a method, `withheld` says why, and it has no value."""
    found = []
    for name, method in METHODS.items():
        used = rows if name == "naive" else rows.take(rows.kept)
        record = {"method": name, "estimand": estimand, **_counts(used), "left_out": len(rows.kept) - len(used.kept)}
        try:
            if name != "naive":
                if (target := targeted(rows.treated, estimand)).sum() > 2 * rows.kept[target].sum():
                    raise Untestable("most of its rows lie outside the overlap")
                check_weights(used.treated, used.propensity, used.person, estimand)
            record |= _contrast(used, *method(used, estimand), binary=binary, sensitivity=name == "aipw")
        except Untestable as reason:
            record["withheld"] = str(reason)
        found.append(record)
    return found


def bucket_effects(rows: Scored, estimand: str, *, binary: bool) -> list[dict[str, Any]]:
    """The plain difference within each bucket of the propensity."""
    rows = rows.take(rows.kept)
    buckets, found = _buckets(rows, estimand), []
    for bucket in np.unique(buckets[buckets >= 0]):
        part = rows.take(buckets == bucket)
        span = {"propensity_from": part.propensity.min(), "propensity_to": part.propensity.max()}
        record = {"bucket": bucket + 1, "estimand": estimand, **span, **_counts(part)}
        try:
            record |= _contrast(part, *_naive(part, estimand), binary=binary)
        except Untestable as reason:
            record["withheld"] = str(reason)
        found.append(record)
    return found


Arms = tuple[Mean, Mean, Floats]  # the mean if untreated, the mean if treated, and the rows' weights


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
    cells = 2 * (_buckets(rows, estimand) + 1) + rows.treated
    sizes, sums = (np.bincount(cells, each, 2 * BUCKETS + 2).reshape(-1, 2) for each in (None, rows.outcome))
    sizes[0] = 0  # below every bucket, a row gets no weight
    if (sizes[sizes.any(axis=1)] < FEWEST_IN_BUCKET).any():
        raise Untestable(f"a bucket has fewer than {FEWEST_IN_BUCKET} rows of one arm")
    shares, means = sizes[:, 1] / sizes.sum(axis=1).clip(1), sums / sizes.clip(1)
    return _augmented(rows, estimand, shares[cells // 2], *means[cells // 2].T)


METHODS: dict[str, Callable[[Scored, str], Arms]] = {"naive": _naive, "strata": _strata, "ipw": _ipw, "aipw": _aipw}


def _buckets(rows: Scored, estimand: str) -> NDArray[np.intp]:
    """Quarters of the targeted rows, from 0. A row whose propensity is below all of theirs gets -1."""
    if not (own := rows.propensity[targeted(rows.treated, estimand)]).size:
        return np.full(len(rows.propensity), -1)
    return np.unique(np.quantile(own, np.arange(BUCKETS) / BUCKETS)).searchsorted(rows.propensity, "right") - 1


def _weighted(rows: Scored, weight: Floats) -> Arms:
    untreated, treated = (_ratio(weight * arm * rows.outcome, weight * arm) for arm in (~rows.treated, rows.treated))
    return untreated, treated, weight


def _augmented(rows: Scored, estimand: str, propensity: Floats, if_untreated: Floats, if_treated: Floats) -> Arms:
    weight, target = weights(rows.treated, propensity, estimand), targeted(rows.treated, estimand).astype(float)
    untreated, treated = (
        _ratio(target * predicted + weight * arm * (rows.outcome - predicted), target)
        for arm, predicted in ((~rows.treated, if_untreated), (rows.treated, if_treated))
    )
    return untreated, treated, weight


def _ratio(above: Floats, below: Floats) -> Mean:
    total = below.sum() or math.nan
    value = float(above.sum() / total)
    return Mean(value, (above - value * below) / total)


def _counts(rows: Scored) -> dict[str, Any]:
    return {"treated": int(rows.treated.sum()), "untreated": int((~rows.treated).sum())}


def _contrast(
    rows: Scored, untreated: Mean, treated: Mean, weight: Floats, *, binary: bool, sensitivity: bool = False
) -> dict[str, float]:
    """Student's interval, with the degrees of freedom of the arm that is worth fewer people."""
    sizes = supported_sizes(rows.treated, weight, rows.person)
    if np.ptp(rows.outcome) < ROUNDING:
        raise Untestable("the outcome never varies")
    people = np.count_nonzero(np.bincount(rows.person))
    # With few events an arm's own variance is near 0, so it is given that of two more.
    events = [rows.outcome[arm] for arm in (~rows.treated, rows.treated)]
    doubt = [
        2 / size**2 if binary and min(each.sum(), (1 - each).sum()) < FEW_EVENTS else 0
        for size, each in zip(sizes, events, strict=True)
    ]

    def error(slopes: tuple[float, float]) -> float:
        totals = np.bincount(rows.person, slopes[1] * treated.pulls - slopes[0] * untreated.pulls)
        return math.sqrt(totals @ totals * people / (people - 1) + np.square(slopes) @ doubt)

    df = min(sizes) - 1
    effect = mean_interval(treated.value - untreated.value, error=(spread := error((1, 1))), df=df)
    found = vars(effect) | {"error": spread, "mean_treated": treated.value, "mean_untreated": untreated.value}
    found |= {"effective_untreated": sizes[0], "effective_treated": sizes[1]}
    if not sensitivity:
        return found
    if not binary:
        scale = LOG_RATIO_PER_DEVIATION / _deviation(rows, weight)
        log_ratio = mean_interval(effect.value * scale, error=spread * scale, df=df)
    elif min(treated.value, untreated.value) > 0 and all(each.any() for each in events):
        slopes = 1 / untreated.value, 1 / treated.value
        log_ratio = mean_interval(math.log(treated.value / untreated.value), error=error(slopes), df=df)
    else:
        log_ratio = Estimate()
    return found | e_values(log_ratio, effect=effect)


def _deviation(rows: Scored, weight: Floats) -> float:
    """The outcome's standard deviation over both weighted arms, so that it is that of the people compared."""
    return math.sqrt(np.cov(rows.outcome, aweights=weight, ddof=0)) or math.nan
