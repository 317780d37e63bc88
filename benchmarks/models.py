"""Repeated logistic fits and Table 2's SVM, against scikit-learn and statsmodels.

Each side gets one core and the same rows. Times are CPU seconds a fit, and the peer is the fastest of those tried whose
probabilities are right to 0.001. Bootstraps also need
standard errors, for Wald tests. The last column is the largest difference between the two sides' results.
"""

import sys
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from analysis.models.cases import load_cases
from analysis.models.columns import Columns
from analysis.models.encoding import Encoding
from analysis.models.logistic import fit_logistic
from analysis.models.replicate.run import GAMMA
from analysis.models.replicate.svm import svm_margins
from analysis.models.splits import bootstrap_weights, held_out
from analysis.tables import read_table

DEFENDANTS = Path(__file__).parents[1] / "stimuli" / "defendants.csv"
PEER_FITS = 20
SVM_SPLITS = 40


def timed(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def with_sklearn(solver, x, y, counts, inference):
    rows = counts > 0
    model = LogisticRegression(C=np.inf, solver=solver, tol=1e-4 if solver == "newton-cholesky" else 1e-5, max_iter=500)
    chance = model.fit(x[rows], y[rows], sample_weight=counts[rows]).predict_proba(x)[:, 1]
    if inference:  # which scikit-learn leaves to its users
        scaled = np.column_stack([np.ones(len(x)), x])[rows] * np.sqrt(counts * chance * (1 - chance))[rows, None]
        np.linalg.pinv(scaled.T @ scaled, hermitian=True)
    return chance


def with_statsmodels(x, y, counts, inference):
    rows = np.repeat(np.arange(len(y)), counts)
    x = sm.add_constant(x)
    return sm.Logit(y[rows], x[rows]).fit(disp=0).predict(x)


PEERS = {
    "scikit-learn lbfgs": partial(with_sklearn, "lbfgs"),
    "scikit-learn newton": partial(with_sklearn, "newton-cholesky"),
    "statsmodels": with_statsmodels,
}


def logistic(label, x, y, weights, masks=None, inference=False):
    """Fit every weight vector on every mask of columns. The peers fit an even sample of the pairs."""
    x = (x - x.mean(axis=0)) / x.std(axis=0)  # which the peers need, and are not charged for
    masks = [np.ones(x.shape[1], dtype=bool)] if masks is None else masks
    seconds, fits = timed(lambda: [fit_logistic(x[:, mask], y, weights=weights, inference=inference) for mask in masks])
    picks = np.linspace(0, len(masks) * len(weights) - 1, PEER_FITS).astype(int)
    pairs = [divmod(pick, len(weights)) for pick in picks]
    ours = np.array([fits[m].probabilities(x[:, masks[m]])[w] for m, w in pairs])
    results = []
    for name, peer in PEERS.items():
        taken, theirs = timed(
            lambda peer=peer: [peer(x[:, masks[m]], y, weights[w].astype(int), inference) for m, w in pairs]
        )
        gap = np.abs(ours - theirs).max()
        results.append((not gap < 1e-3, taken / len(pairs), name, gap))
    show(label, seconds / len(masks) / len(weights), *min(results)[1:])


def svm(x, y, tested):
    seconds, ours = timed(lambda: svm_margins(x, y, tested, gamma=GAMMA, jobs=1))
    some = tested[:4]
    taken, theirs = timed(lambda: [SVC(gamma=GAMMA).fit(x[~m], y[~m]).decision_function(x[m]) for m in some])
    gap = max(np.abs(ours[split][mask] - theirs[split]).max() for split, mask in enumerate(some))
    show(f"SVM, {len(tested)} splits, 7,214 x 7", seconds / len(tested), taken / len(some), "scikit-learn SVC", gap)


def show(label, ours, theirs, peer, gap):
    print(f"{label:<38}{ours * 1e3:9.2f} ms{theirs * 1e3:9.2f} ms  {peer:<21}{theirs / ours:6.1f}x{gap:9.0e}")
    sys.stdout.flush()


def invented(rows, columns):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1)) / 2
    return x, (random.logistic(size=rows) < x @ random.normal(size=columns) / columns**0.5 - 1).astype(float)


def main():
    columns = Columns(outcomes=["rearrested"], exclude=["race", "compas_decile"])
    cases = load_cases(read_table(DEFENDANTS), columns)
    y = cases.outcome
    person = cases.person
    coded = cases.predictors.apply(lambda column: column if column.dtype == float else column.cat.codes)
    seven = coded.to_numpy(dtype=float)
    wide = Encoding.fit(cases.predictors).transform(cases.predictors)
    tested = held_out(strata=y, person=person, splits=1000, seed=1)
    draws = bootstrap_weights(person=person, samples=1000, seed=1)
    subsets = [np.array(mask) for mask in product([False, True], repeat=7) if any(mask)]

    print(f"{'':<38}{'Laybench':>12}{'Peer':>12}")
    logistic("1,000 splits, 7,214 x 7", seven, y, ~tested)
    logistic("127 subsets x 200 splits, 7,214 x 7", seven, y, ~tested[:200], subsets)
    logistic("1,000 bootstraps, 7,214 x 7", seven, y, draws, inference=True)
    logistic(f"1,000 bootstraps, 7,214 x {wide.shape[1]}", wide, y, draws, inference=True)
    for rows, width, samples in ((700, 25, 1000), (10_000, 30, 500), (100_000, 10, 200)):
        draws = bootstrap_weights(person=np.arange(rows), samples=samples, seed=1)
        logistic(f"{samples:,} bootstraps, {rows:,} x {width} (normal)", *invented(rows, width), draws, inference=True)
        x, outcome = invented(rows, width)
        training = ~held_out(strata=outcome, person=np.arange(rows), splits=samples, seed=1)
        logistic(f"{samples:,} splits, {rows:,} x {width} (normal)", x, outcome, training)
    svm(seven, y, tested[:SVM_SPLITS])


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
