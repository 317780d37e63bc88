"""Time `model validate`'s bootstrap selection against statsmodels, and check the method over many splits.

    python benchmarks/validate.py [--samples 1000] [--seeds 10]

Both sides fit the same samples on one thread, and are timed by the processor's clock. With REFERENCE_DATA set, the
Georgia parolees are included, and their models are compared with Georgia's score on `--seeds` random splits.
"""

import argparse
import os
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.stats import chi2
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1]))

from analysis.metrics import auc
from analysis.models.cases import Cases
from analysis.models.columns import Columns
from analysis.models.encoding import Encoding
from analysis.models.splits import bootstrap_weights
from analysis.models.validate.fitting import Protocol
from analysis.models.validate.holdout import Division, Holdout, divide
from analysis.models.validate.run import validate
from analysis.models.validate.selection import bootstrap_p_values, forward
from analysis.tables import read_table


def race(name: str, training: Cases, samples: int) -> None:
    """The first round of the bootstrap, on the terms that forward entry chose."""
    matrix = Encoding.fit(training.predictors).transform(training.predictors)
    outcome = training.outcome
    matrix = matrix[:, list(forward(matrix, outcome, enter=0.1))]
    weights = bootstrap_weights(person=training.person, samples=samples, seed=1)
    start = time.process_time()
    ours = bootstrap_p_values(matrix, outcome, weights)
    middle = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        design = sm.add_constant(matrix)
        theirs = np.array([peer_p_values(design.repeat(each, axis=0), outcome.repeat(each)) for each in weights])
    mine = middle - start
    peer = time.process_time() - middle
    both = ~np.isnan(theirs)
    gap = np.abs(ours - theirs)[both].max()
    differing = ((ours < 0.05) != (theirs < 0.05))[both].sum()
    print(
        f"{name}, {len(outcome):,} rows × {matrix.shape[1]} terms: {mine:.2f} s against {peer:.2f} s, "
        f"{peer / mine:.1f}x. Of {ours.size:,} p-values statsmodels gives {both.sum():,}. They differ by at most "
        f"{gap:.0e}, and {differing} verdicts differ.",
        flush=True,
    )


def peer_p_values(design: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Wald's tests, and the likelihood ratio for a term whose standard error runs away because it separates."""
    p = np.full(design.shape[1], np.nan)
    with suppress(np.linalg.LinAlgError):
        fit = sm.Logit(outcome, design).fit(disp=False)
        finite = fit.bse * design.std(axis=0) < 10
        p[finite] = fit.pvalues[finite]
        for column in np.flatnonzero(~finite[1:]) + 1:
            without = sm.Logit(outcome, np.delete(design, column, axis=1)).fit(disp=False)
            p[column] = chi2.sf(2 * (fit.llf - without.llf), 1)
    return p[1:]


def georgia(path: Path, seed: int) -> Division:
    columns = Columns(
        outcomes=["rearrested"],
        id="ID",
        group="Race",
        baseline="Supervision_Risk_Score_First",
        exclude=["Residence_PUMA"],
    )
    return divide(read_table(path), columns, Holdout(seed=seed), by=["Gender", "period"])


def against_georgia(path: Path, seeds: int, samples: int) -> None:
    rows = []
    for seed in range(seeds):
        validation = validate(georgia(path, seed), Protocol(seed=seed, samples=samples))
        for name in validation.fitted:
            test = validation.judged[name]
            rows.append((name, *auc(score=test[["model_score", "baseline_score"]].T, outcome=test["outcome"])))
    for name, each in pd.DataFrame(rows, columns=["stratum", "model", "georgia"]).groupby("stratum"):
        print(
            f"{name}: mean AUC {each['model'].mean():.3f} against Georgia's {each['georgia'].mean():.3f}, "
            f"ahead in {(each['model'] > each['georgia']).sum()} of {seeds} splits."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    table = read_table(Path(__file__).parents[1] / "stimuli/defendants.csv")
    for name, exclude in (("Defendants", []), ("Defendants without charge", ["charge"])):
        columns = Columns(outcomes=["rearrested"], group="race", baseline="compas_decile", exclude=exclude)
        race(name, divide(table, columns, Holdout()).strata[0].training, given.samples)
    folder = os.environ.get("REFERENCE_DATA")
    if folder:
        path = Path(folder) / "nij-2021/parole_years.csv"
        for stratum in georgia(path, 2018).strata:
            race(f"Georgia, {stratum.name}", stratum.training, given.samples)
        against_georgia(path, given.seeds, given.samples)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
