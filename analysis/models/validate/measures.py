"""The measures by which Duwe judges an assessment. Each needs cases with both outcomes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import betainc, logit

from analysis.metrics import accuracy, auc, brier
from analysis.models.design import Floats
from analysis.models.logistic import fit_logistic
from analysis.models.results import counts_by_score


def h_measure(*, score: ArrayLike, outcome: ArrayLike, severity: float) -> float:
    """Hand's H: the share of the loss of knowing nothing that the score saves, at the best cut-off for each cost.

    A false positive costs c and a false negative 1 - c, with c drawn from Beta(2, 1 + 1 / `severity`).

    >>> [round(h_measure(score=score, outcome=[0, 0, 1, 1], severity=1), 3) for score in ([1, 2, 3, 4], [1, 3, 2, 4])]
    [1.0, 0.5]
    """
    a = 2
    b = 1 + 1 / severity

    def loss(yes: Floats, size: Floats) -> float:
        """Cases whose rate is r are best called "yes" whenever c is below r."""
        rate = isotonic_regression(yes / size, weights=size, increasing=False).x.clip(0, 1)
        return float(a * (size - yes) @ betainc(a + 1, b, rate) + b * yes @ betainc(b + 1, a, 1 - rate))

    yes, size = counts_by_score(score, outcome)
    return max(0.0, 1 - loss(yes, size) / loss(yes.sum(keepdims=True), size.sum(keepdims=True)))


def average_precision(*, score: ArrayLike, outcome: ArrayLike) -> float:
    """The area under the precision-recall curve, in steps and without interpolation.

    >>> round(average_precision(score=[1, 3, 2, 4], outcome=[0, 0, 1, 1]), 3)
    0.833
    """
    yes, size = counts_by_score(score, outcome)
    return float(yes @ (yes.cumsum() / size.cumsum()) / yes.sum())


def top_places(score: ArrayLike, share: float) -> Floats:
    """How much of each case is in the highest `share` of scores. Those tied at the cut-off share the places left.

    >>> top_places([3, 2, 2, 1], 0.5).tolist()
    [1.0, 0.5, 0.5, 0.0]
    """
    _, ranks, size = np.unique(-np.asarray(score, dtype=float), return_inverse=True, return_counts=True)
    return ((share * len(ranks) - size.cumsum() + size) / size).clip(0, 1)[ranks]


def top_measures(*, top: Floats, outcome: Floats) -> dict[str, float]:
    """How the cases from `top_places` fare. Give a group its part of everyone's, so that all meet one cut-off."""
    places = float(top.sum())
    hits = float(top @ outcome)
    rate = hits / places if places else np.nan
    return {
        "top_share": places / len(top),
        "top_cases": places,
        "top_hits": hits,
        "top_hit_rate": rate,
        "top_capture_rate": hits / float(outcome.sum()),
        "top_lift": rate / float(outcome.mean()),
    }


def calibration_slope(*, probability: Floats, outcome: Floats) -> float:
    """The slope of the outcome's log odds on the predicted log odds: below 1 if risks are spread too widely."""
    fit = fit_logistic(logit(probability.clip(1e-9, 1 - 1e-9))[:, None], outcome)
    return np.nan if np.isnan(fit.standard_errors[0, 0]) else float(fit.coefficients[0, 0])


def measure(*, score: Floats, probability: Floats, outcome: Floats, severity: float, top: Floats) -> dict[str, float]:
    """All of them. Those of ranking read `score`, and the others `probability`."""
    area = float(auc(score=score, outcome=outcome))
    right = float(accuracy(predicted=probability > 0.5, outcome=outcome))
    h = h_measure(score=score, outcome=outcome, severity=severity)
    precision = average_precision(score=score, outcome=outcome)
    rmse = float(brier(score=probability, outcome=outcome)) ** 0.5
    return {
        "auc": area,
        "h": h,
        "average_precision": precision,
        "accuracy": right,
        "rmse": rmse,
        "sar": (right + area + 1 - rmse) / 3,
        "sharp": (h + area + precision + right + 1 - rmse) / 5,
        "base_rate": float(outcome.mean()),
        "mean_probability": float(probability.mean()),
        "calibration_slope": calibration_slope(probability=probability, outcome=outcome),
        **top_measures(top=top, outcome=outcome),
    }
