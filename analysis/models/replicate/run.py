"""From the release to the paper's figures."""

import math
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.crowds import Results, analyze
from analysis.errors import InputError
from analysis.evaluation import ESTIMATE_COLUMNS, Evaluation, Judge
from analysis.export.format import ALL
from analysis.export.reader import read_export
from analysis.imports.cells import decoded, keys, require, whole_numbers
from analysis.imports.dressel_farid import RACES, SETTINGS, import_dressel_farid
from analysis.imports.release import read_release
from analysis.inference import wilson
from analysis.metrics import confusion
from analysis.models.design import Floats
from analysis.models.logistic import balanced, fit_logistic
from analysis.models.replicate.svm import svm_margins
from analysis.models.results import REPORTED
from analysis.models.splits import fold_masks, require_both_outcomes
from analysis.models.subsets import search_subsets
from analysis.progress import progress
from analysis.tables import Table

EVERYONE = "BROWARD_CLEAN.csv"
MOST_DEFENDANTS = 10_000  # the release has 7,214, and the SVM's kernel matrix grows with their square
FEATURES = {
    "age": "age",
    "sex": "sex",
    "juvenile_misdemeanors": "juv_misd_count",
    "juvenile_felonies": "juv_fel_count",
    "priors": "priors_count",
    "degree": "charge_degree (misd/fel)",
    "charge": "charge_id",
}
TWO_FEATURES = ["age", "priors"]
GAMMA = 0.05
SAMPLES = 10_000
SAMPLE_SIZE = 1_000


@dataclass(frozen=True, kw_only=True)
class Defendants:
    features: pd.DataFrame
    outcome: Floats
    race: pd.Series
    decile: Floats

    @property
    def flagged(self) -> NDArray[np.bool_]:
        return self.decile >= SETTINGS.scores["COMPAS"].cutoff


@dataclass(frozen=True, kw_only=True)
class Replication:
    """`models` and `compas` are rows of estimates: over the splits, and COMPAS's on all the defendants at once."""

    crowds: Results
    defendants: int
    splits: int
    seed: int
    models: pd.DataFrame
    compas: pd.DataFrame
    subsets: pd.DataFrame
    samples: pd.DataFrame


def replicate(
    path: Path, *, splits: int = 1000, seed: int = 2018, encoding: str = "utf-8", jobs: int | None = None
) -> Replication:
    with progress("Analysing the crowds"), TemporaryDirectory() as folder:
        import_dressel_farid(path, Path(folder, "export"), encoding=encoding)
        everyone = read_defendants(read_release(path, [EVERYONE], encoding=encoding)[EVERYONE])
        crowds = analyze(read_export(Path(folder, "export")), seed=seed)
    features = everyone.features
    outcome = everyone.outcome
    tested = paper_splits(len(outcome), splits=splits, seed=seed)

    def rows(judge: str, score: Floats, predicted: NDArray[np.bool_]) -> pd.DataFrame:
        given = Judge.from_arrays(
            judge, outcome=outcome, group=everyone.race, tested=tested, score=score, predicted=predicted
        )
        return Evaluation([given], groups=SETTINGS.groups).estimates(REPORTED, method="splits")

    margins = svm_margins(features.to_numpy(), outcome, tested, gamma=GAMMA, jobs=jobs)
    with progress("Fitting logistic regressions", total=3) as advance:
        weights = balanced(~tested, outcome)
        parts = []
        for name, matrix in (("LR7", features), ("LR2", features[TWO_FEATURES])):
            odds = fit_logistic(matrix, outcome, weights=weights, inference=False).log_odds(matrix)
            parts.append(rows(name, odds, odds > 0))
            advance()
        parts += [rows("NL-SVM", margins, margins > 0), rows("COMPAS", everyone.decile, everyone.flagged)]
    return Replication(
        crowds=crowds,
        defendants=len(outcome),
        splits=splits,
        seed=seed,
        models=pd.concat(parts, ignore_index=True),
        compas=compas_on_everyone(everyone),
        subsets=search_subsets(features, outcome, tested, metrics=["accuracy"], balance=True, jobs=jobs),
        samples=random_samples(everyone, seed=seed),
    )


def read_defendants(table: Table) -> Defendants:
    if not SAMPLE_SIZE <= len(table) <= MOST_DEFENDANTS:
        raise InputError(
            f"{table.name} has {len(table):,} rows, and the release's has 7,214. Use the file as published."
        )
    keys(table, "id")
    outcome = table.binary("two_year_recid")
    race = decoded(table, "race", RACES)
    require(table, "two_year_recid", outcome.notna(), "is no outcome. Use 1 or 0.")
    require_both_outcomes(outcome, np.arange(len(table)), where=table.name)
    features = {name: whole_numbers(table, header, 0, 9999) for name, header in FEATURES.items()}
    return Defendants(
        features=pd.DataFrame(features, dtype=float),
        outcome=outcome.to_numpy(),
        race=race,
        decile=whole_numbers(table, "compas_decile_score", 1, 10).to_numpy(dtype=float),
    )


def paper_splits(rows: int, *, splits: int, seed: int) -> NDArray[np.bool_]:
    """Plain random 80/20 splits, dealt five at a time so that every defendant is tested equally often."""
    masks = fold_masks(strata=np.zeros(rows), person=np.arange(rows), folds=5, repeats=math.ceil(splits / 5), seed=seed)
    return masks[:splits]


def compas_on_everyone(everyone: Defendants) -> pd.DataFrame:
    """COMPAS needs no training, so Table 2 gives its exact rates, with binomial intervals."""
    rows = []
    for group in (ALL, *SETTINGS.groups):
        members = None if group == ALL else everyone.race == group
        counts = confusion(predicted=everyone.flagged, outcome=everyone.outcome, weights=members)
        for metric, (part, whole) in _rates(*counts).items():
            low, high = wilson(count=part, total=whole)
            rows.append(("COMPAS", group, metric, "pooled", part / whole, low, high, int(whole)))
    return pd.DataFrame(rows, columns=ESTIMATE_COLUMNS)


def random_samples(everyone: Defendants, *, seed: int) -> pd.DataFrame:
    """COMPAS's rates in random samples of defendants. Only a sample's four counts matter, so those are drawn."""
    counts = np.array(confusion(predicted=everyone.flagged, outcome=everyone.outcome), dtype=int)
    drawn = np.random.default_rng(seed).multivariate_hypergeometric(counts, SAMPLE_SIZE, size=SAMPLES)
    return pd.DataFrame({metric: part / whole for metric, (part, whole) in _rates(*drawn.T).items()})


def _rates(hits: Floats, misses: Floats, alarms: Floats, rejections: Floats) -> dict[str, tuple[Floats, Floats]]:
    """Each rate's numerator and denominator."""
    return {
        "accuracy": (hits + rejections, hits + misses + alarms + rejections),
        "false_positive_rate": (alarms, alarms + rejections),
        "false_negative_rate": (misses, hits + misses),
    }
