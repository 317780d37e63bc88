"""Whether planted traits come back, through the whole battery, `export` and `model compare`, at the AUC they imply.

python benchmarks/battery_traits.py [--participants 2000] [--learners logistic,lda]

Each simulated player's liability is a sum of five of their traits, and luck. The top 17.3% are rearrested, as in
Haarsma and colleagues' sample. The traits set a ceiling, which is known by integration. Features measure traits with
error, which lowers it. A model of the six features that show those traits should come close to the lower figure, and
one that must find them among all 28 a little under it. Each command's time is printed too.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

sys.path.insert(0, str(Path(__file__).parents[1]))

from analysis.export.format import table_file
from tests.battery.studies import write_battery
from tests.support.server import LAYBENCH, ROOT
from webapp.battery.player import Player

WEIGHTS = {"risk_taking": 1, "impulsivity": 1, "aggression": 1, "planning": -1, "empathy": -1}
THEIR_FEATURES = (
    "balloon_adjusted_pumps,go_no_go_commission_rate,point_subtraction_punish_share,tower_planning_ms,"
    "tower_excess_moves,eyes_errors"
)
CORRELATION, BASE_RATE, SEED = 0.5, 0.173, 1


def implied_auc(correlation: float) -> float:
    """The AUC of a normal score that has this correlation with the liability."""
    score = np.linspace(-7, 7, 20_001)
    chance = norm.sf((norm.isf(BASE_RATE) - correlation * score) / np.sqrt(1 - correlation**2))
    yes, no = norm.pdf(score) * chance, norm.pdf(score) * (1 - chance)
    return float(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))


def run(*arguments: object) -> None:
    started, before = time.perf_counter(), sum(getrusage(RUSAGE_CHILDREN)[:2])
    subprocess.run([*LAYBENCH, *map(str, arguments)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    cpu = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
    print(f"{arguments[0]}: {time.perf_counter() - started:.1f} s, {cpu:.1f} CPU s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--participants", type=int, default=2000)
    parser.add_argument("--learners", default="logistic,lda")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        study, table = (
            write_battery(folder, base={}, target=options.participants),
            folder / "bots" / table_file("features"),
        )
        run("simulate", study, "--participants", options.participants, "--seed", SEED, "--out", folder / "bots")
        run("analyze", folder / "bots", "--out", folder / "report")

        features = pd.read_csv(table, index_col="participant")
        features = features[features["tower_planning_ms"].notna()]  # only finishers are followed up
        players = [Player(SEED, name) for name in features.index]
        traits = (
            np.array([sum(w * p.trait(name) for name, w in WEIGHTS.items()) for p in players]) / len(WEIGHTS) ** 0.5
        )
        luck = np.array([player.trait("luck") for player in players])
        outcome = CORRELATION * traits + np.sqrt(1 - CORRELATION**2) * luck > norm.isf(BASE_RATE)
        pd.Series(outcome.astype(int), index=features.index, name="rearrested").to_csv(folder / "later.csv")
        joining = ["--join", folder / "later.csv", "--id", "participant", "--outcome", "rearrested"]
        sets = ["--set", f"all={','.join(features)}", "--set", f"planted={THEIR_FEATURES}"]
        protocol = ["--learners", options.learners, "--splits", 50]
        run("model", "compare", table, *joining, *sets, *protocol, "--out", folder / "out")
        estimates = pd.read_csv(folder / "out" / "estimates.csv").query("metric == 'auc' and group == 'all'")

    measured = cross_val_predict(LinearRegression(), features.fillna(features.median()), traits)
    validity = np.corrcoef(measured, traits)[0, 1]
    print(
        f"{len(players):,} finishers, {outcome.sum():,} rearrested. Features correlate {validity:.2f} with the traits."
    )
    for name, correlation, score in [("The traits", 1, traits), ("The traits as measured", validity, measured)]:
        implied = implied_auc(CORRELATION * correlation)
        print(f"{name} imply an AUC of {implied:.3f}, and give {roc_auc_score(outcome, score):.3f} in this sample.")
    for row in estimates.itertuples():
        print(f"model compare, {row.judge}: {row.value:.3f}")


if __name__ == "__main__":
    main()
