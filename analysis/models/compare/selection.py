"""Feature selection on training rows: a correlation filter, and then recursive feature elimination."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2

from analysis.metrics import auc
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.logistic import fit_logistic
from analysis.models.training import Rows, Tuning

PENALTY = 1.0  # keeps separated and collinear predictors rankable


def select(encoding: Encoding, rows: Rows, tuning: Tuning, *, correlation: float, seed: int) -> list[str]:
    """The predictors to keep. All of a predictor's terms stay or go together."""
    if not encoding.terms:
        return []
    kept = filter_correlated(encoding, rows.matrix, correlation)
    columns = np.isin(encoding.sources, kept)
    narrowed = Rows(rows.matrix[:, columns], rows.outcome, rows.person)
    return eliminate(encoding.only(kept).sources, narrowed, narrowed.folds(tuning, seed))


def filter_correlated(encoding: Encoding, matrix: Floats, limit: float) -> list[str]:
    """While two predictors correlate above `limit`, drop the one that correlates more with the rest.

    A predictor with three or more categories is left to the elimination, since one shared category does not make
    its others redundant.
    """
    names = list(dict.fromkeys(encoding.sources))
    terms = {
        name: [i for i, t in enumerate(encoding.terms) if t.predictor == name and t.test != "missing"] for name in names
    }
    single = [name for name in names if len(terms[name]) == 1]
    if len(single) < 2:
        return names
    links = np.abs(np.corrcoef(matrix[:, [terms[name][0] for name in single]], rowvar=False)).round(12)
    np.fill_diagonal(links, 0)
    while links.max() > limit:
        first, second = sorted(np.unravel_index(links.argmax(), links.shape))
        worse = first if links[first].sum() > links[second].sum() + 1e-9 else second
        links[worse] = 0
        links[:, worse] = 0
        names.remove(single[worse])
    return names


def eliminate(sources: Sequence[str], rows: Rows, folds: NDArray[np.bool_]) -> list[str]:
    """Drop the weakest predictors of a logistic regression, step by step, and stop where the folds' AUC is best.

    Each fold ranks the predictors for itself, so that its held-out rows judge the elimination and not only the fit.
    """
    names = list(dict.fromkeys(sources))
    members = np.array([[source == name for source in sources] for name in names])
    weights = np.vstack([np.ones(len(rows.outcome), dtype=bool), ~folds])
    kept = np.ones((len(weights), len(names)), dtype=bool)
    size = len(names)
    best = -np.inf
    chosen = kept[0].copy()
    while size and len(folds):
        columns = kept @ members
        used = columns.any(axis=0)
        matrix = rows.matrix[:, used]
        fits = fit_logistic(matrix, rows.outcome, weights=weights, columns=columns[:, used], penalty=PENALTY)
        mean = auc(score=fits.log_odds(matrix)[1:], outcome=rows.outcome, weights=folds).mean()
        if mean >= best:
            best = mean
            chosen = kept[0].copy()
        wald = np.nan_to_num(fits.coefficients / fits.standard_errors) ** 2 @ members[:, used].T
        terms = members.sum(1)
        strength = np.where(kept, -np.maximum(chi2.logsf(wald, terms), -1e3 - wald), np.inf)
        dropped = max(1, size // 10)
        np.put_along_axis(kept, np.argsort(strength, axis=1, kind="stable")[:, :dropped], False, axis=1)
        size -= dropped
    return [name for name, keep in zip(names, chosen, strict=True) if keep]
