"""One stratum's model. Everything here is given training rows only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.metrics import auc, brier
from analysis.models.cases import Cases
from analysis.models.encoding import Encoding
from analysis.models.logistic import fit_logistic
from analysis.models.saved import LinearModel
from analysis.models.splits import fold_masks
from analysis.models.validate.measures import calibration_slope
from analysis.models.validate.selection import bootstrap_rounds, forward

PENALTIES = (1e-8, 1e-4, 0.01, 0.1, 1, 2, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True, kw_only=True)
class Protocol:
    enter: float = 0.10
    stay: float = 0.05
    keep: float = 0.70
    samples: int = 1000
    folds: int = 10
    seed: int = 2018


@dataclass(frozen=True, kw_only=True)
class Fitted:
    model: LinearModel
    candidates: int
    shrinkage: float  # the calibration slope in the training rows, which is 1 without a penalty
    selection: pd.DataFrame  # term, entry_p, round, share, kept
    tuning: pd.DataFrame  # penalty, auc, brier, chosen

    @property
    def penalty(self) -> float:
        return float(self.tuning["penalty"][self.tuning["chosen"]].iloc[0]) if self.model.terms else np.nan


def fit_model(
    training: Cases, protocol: Protocol, *, description: str = "", advance: Callable[[int], None] = lambda _: None
) -> Fitted:
    """Select terms, tune the ridge and fit. With no term left, the model gives everyone the base rate."""
    candidates = Encoding.fit(training.predictors)
    outcome = training.outcome
    matrix = candidates.transform(training.predictors)
    names = candidates.names
    entered = forward(matrix, outcome, enter=protocol.enter)
    kept, rounds = bootstrap_rounds(
        matrix,
        outcome,
        training.person,
        list(entered),
        samples=protocol.samples,
        stay=protocol.stay,
        keep=protocol.keep,
        seed=protocol.seed,
        advance=advance,
    )
    selection = [
        (names[column], entered[column], number, share, int(column in kept))
        for number, shares in enumerate(rounds, 1)
        for column, share in shares.items()
    ]
    tuning = tune(matrix[:, kept], outcome, training.person, folds=protocol.folds, seed=protocol.seed)
    final = fit_logistic(matrix[:, kept], outcome, penalty=tuning["penalty"][tuning["chosen"]])
    return Fitted(
        model=LinearModel.build(
            encoding=Encoding(tuple(candidates.terms[column] for column in kept)),
            kinds=training.kinds,
            intercept=final.intercepts[0],
            coefficients=final.coefficients[0],
            outcome=training.columns.outcomes[0],
            description=description,
        ),
        candidates=len(names),
        shrinkage=calibration_slope(probability=final.probabilities(matrix[:, kept])[0], outcome=outcome),
        selection=pd.DataFrame(selection, columns=["term", "entry_p", "round", "share", "kept"]),
        tuning=tuning,
    )


def tune(matrix: np.ndarray, outcome: np.ndarray, person: np.ndarray, *, folds: int, seed: int) -> pd.DataFrame:
    """Each penalty's mean AUC over folds. Those that rank the cases alike are told apart by their Brier scores."""
    held = fold_masks(strata=outcome, person=person, folds=min(folds, len(np.unique(person))), seed=seed)
    rows = []
    for penalty in PENALTIES:
        chances = fit_logistic(matrix, outcome, weights=~held, penalty=penalty, inference=False).probabilities(matrix)
        pairs = [{"score": chance[mask], "outcome": outcome[mask]} for chance, mask in zip(chances, held, strict=True)]
        rows.append((penalty, np.nanmean([auc(**pair) for pair in pairs]), np.mean([brier(**pair) for pair in pairs])))
    table = pd.DataFrame(rows, columns=["penalty", "auc", "brier"])
    best = table["brier"][~(table["auc"] < table["auc"].max() - 1e-12)].idxmin()
    return table.assign(chosen=table.index == best)
