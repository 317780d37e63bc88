"""`effect` at the paper's size, and its AIPW against EconML's on the same folds and learners.

python benchmarks/effect_speed.py
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from analysis.effects.estimators import average_effects
from analysis.effects.fitting import Candidate, CrossFitter, Target
from analysis.models.splits import fold_numbers
from tests.analysis.effects.worlds import econml_effect

ROWS, PREDICTORS, OUTCOMES, EFFECT = 12_250, 220, 8, -0.5  # the effect is on the log odds


def invented(rows: int, predictors: int, outcomes: int) -> pd.DataFrame:
    """Correlated predictors, a third each of scores, flags and counts. The last half of the outcomes are rare."""
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 10)) @ random.normal(size=(10, predictors)) / 4 + random.normal(
        size=(rows, predictors)
    )
    x[:, 1::3], x[:, 2::3] = x[:, 1::3] > 1, np.exp(x[:, 2::3] / 2).round()
    danger = (x - x.mean(axis=0)) @ (random.normal(size=predictors) * 0.97 ** np.arange(predictors))
    danger /= danger.std()
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    treated = random.random(rows) < expit(-0.8 - danger)
    drawn = {
        f"y{each}": random.random(rows) < expit(danger + EFFECT * treated - (1.3 if 2 * each < outcomes else 3))
        for each in range(outcomes)
    }
    return frame.join(pd.DataFrame({"t": treated, **drawn}).astype(int))


def whole_command(*options: str) -> None:
    with TemporaryDirectory() as folder:
        invented(ROWS, PREDICTORS, OUTCOMES).to_csv(table := Path(folder) / "table.csv", index=False)
        command = ["effect", str(table), "--treatment", "t", "--outcome", "y*", "--out", f"{folder}/out", *options]
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-m", "flask", *command], cwd=ROOT, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
    assert status == 0
    print(
        f"{ROWS:,} x {PREDICTORS}, {OUTCOMES} outcomes, {' '.join(options) or 'with conditional effects'}: "
        f"{time.perf_counter() - start:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU s, {used.ru_maxrss / 1e6:.2f} GB"
    )


def ours(frame: pd.DataFrame, folds: np.ndarray, candidate: Candidate) -> np.ndarray:
    treated, outcomes = frame["t"].to_numpy() == 1, frame.filter(regex="^y").astype(float)
    rows = {("t", None): np.ones_like(treated)} | {(name, arm): treated == arm for name in outcomes for arm in (0, 1)}
    targets = {
        key: Target(values=frame[key[0]].to_numpy(float), rows=mask, binary=True, candidates=[candidate])
        for key, mask in rows.items()
    }
    fits = CrossFitter(frame.filter(regex="^x"), folds, seed=1, jobs=1).fit(targets, "Laybench")
    found = [
        average_effects(
            outcome=values,
            treated=treated,
            propensity=fits["t", None].predicted,
            if_untreated=fits[name, 0].predicted,
            if_treated=fits[name, 1].predicted,
        ).iloc[-1]
        for name, values in outcomes.items()
    ]
    return pd.DataFrame(found)[["value", "error", "left_out"]].to_numpy()


def theirs(frame: pd.DataFrame, folds: np.ndarray, model: Any) -> np.ndarray:
    matrix, treated = frame.filter(regex="^x").to_numpy(), frame["t"].to_numpy()
    outcomes = frame.filter(regex="^y").to_numpy(float).T
    return np.array([econml_effect(matrix, treated, y, folds, propensity=model, regression=model) for y in outcomes])


def timed(function: Callable[..., np.ndarray], *arguments: Any) -> tuple[np.ndarray, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def side_by_side(learner: str, rows: int, predictors: int, outcomes: int) -> None:
    frame, candidate = invented(rows, predictors, outcomes), Candidate(learner, penalty=10)
    folds = fold_numbers(strata=frame["t"], person=np.arange(rows), folds=5, seed=1)[0]
    model = candidate.make(binary=True, rows=rows, seed=1)
    if learner == "logistic":
        model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / candidate.penalty, max_iter=1000))
    else:
        model[-1].set_params(max_samples=None)  # each tree draws as many rows as its arm has
    (mine, seconds), (other, peer) = timed(ours, frame, folds, candidate), timed(theirs, frame, folds, model)
    gap, error_gap = np.abs(mine[:, :2] - other).max(axis=0)
    print(
        f"{learner}, {rows:,} x {predictors}, {outcomes} outcomes: {seconds:.2f} against EconML's {peer:.2f} CPU s "
        f"({peer / seconds:.1f}x). Largest gaps: {gap:.1e} in effect, {error_gap:.1e} in error; "
        f"{mine[:, 2].max():.0f} rows trimmed."
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        side_by_side("logistic", 500, 5, 1)  # the first run also imports EconML
        print("(That one includes imports.)")
        for size in ((7000, 10, 1), (7000, 10, 8), (ROWS, PREDICTORS, 1), (ROWS, PREDICTORS, OUTCOMES)):
            side_by_side("logistic", *size)
        for size in ((2000, 10, 1), (2000, 10, OUTCOMES)):
            side_by_side("forest", *size)
    whole_command("--no-conditional")
    whole_command()
