"""The tidy tables of a comparison."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.evaluation import Judge
from analysis.inference import Test, Untestable, holm, t_test
from analysis.models.compare.run import Comparison
from analysis.models.design import Floats
from analysis.models.results import REPORTED, TEST_COLUMNS, evaluate, roc_curve


def estimate_table(comparison: Comparison) -> pd.DataFrame:
    judges = comparison.judges
    evaluation = evaluate(judges, groups=comparison.cases.group_names, seed=comparison.protocol.seed)
    table = evaluation.estimates(REPORTED, method="splits")
    return table.assign(
        learner=table["judge"].map({judge.name: judge.learner for judge in judges}),
        features=table["judge"].map({judge.name: judge.features for judge in judges}),
    )


def split_aucs(comparison: Comparison) -> pd.DataFrame:
    """A column for each judge, and a row for each split."""
    aucs = {judge.name: judge.per("split", "auc") for judge in comparison.judges}
    return pd.DataFrame(aucs, index=range(len(comparison.tested)))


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


def mean_curve(judge: Judge) -> Floats:
    curves = [
        roc_curve(score=cases["score"], outcome=cases["outcome"])
        for _, cases in judge.cases.groupby("split")
        if cases["outcome"].nunique() == 2
    ]
    return np.mean(curves, axis=0)
