"""The tidy tables of a comparison."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.inference import Test, Untestable, holm, t_test
from analysis.metrics import auc
from analysis.models.compare.run import Comparison, Judge
from analysis.models.design import Floats
from analysis.models.results import TEST_COLUMNS, estimates, roc_curve


def judges(comparison: Comparison) -> list[Judge]:
    return [*comparison.models, *([comparison.baseline] if comparison.baseline else [])]


def estimate_table(comparison: Comparison) -> pd.DataFrame:
    shared = {"outcome": comparison.cases.outcome, "groups": comparison.cases.groups, "tested": comparison.tested}
    parts = [
        estimates(judge.name, score=judge.score, predicted=judge.predicted, **shared).assign(  # type: ignore[arg-type]
            learner=judge.learner, features=judge.features
        )
        for judge in judges(comparison)
    ]
    return pd.concat(parts, ignore_index=True)


def split_aucs(comparison: Comparison) -> pd.DataFrame:
    """A column for each judge, and a row for each split."""
    shared = {"outcome": comparison.cases.outcome, "weights": comparison.tested}
    return pd.DataFrame({judge.name: auc(score=judge.score, **shared) for judge in judges(comparison)})


def difference_table(comparison: Comparison, aucs: pd.DataFrame) -> pd.DataFrame:
    """Each model's AUC against the baseline's or, without one, against the first model's."""
    versus = (comparison.baseline or comparison.models[0]).name
    share = comparison.tested.mean()
    rows = []
    for name in aucs.columns.drop(versus):
        with suppress(Untestable):
            test = corrected_t_test((aucs[name] - aucs[versus]).dropna().to_numpy(), test_share=share)
            rows.append(
                {"test": "corrected_resampled_t", "judge": name, "versus": versus, "metric": "auc"} | vars(test)
            )
    table = pd.DataFrame(rows, columns=TEST_COLUMNS)
    return table.assign(p_holm=holm(table["p"]))


def corrected_t_test(differences: Floats, *, test_share: float) -> Test:
    """Nadeau and Bengio's test of paired differences over splits, whose error does not shrink to 0 as splits are added.

    error² = variance × (1 / splits + test rows / training rows)
    """
    if len(differences) < 2:
        raise Untestable("there is only one split")
    error = math.sqrt(differences.var(ddof=1) * (1 / len(differences) + test_share / (1 - test_share)))
    return t_test(differences.mean(), error=error, df=len(differences) - 1)


def mean_curve(comparison: Comparison, judge: Judge) -> Floats:
    outcome = comparison.cases.outcome
    pairs = [(score[mask], outcome[mask]) for score, mask in zip(judge.score, comparison.tested, strict=True)]
    return np.mean([roc_curve(score=score, outcome=truth) for score, truth in pairs if np.ptp(truth)], axis=0)
