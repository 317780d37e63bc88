"""Whether a crowd and a score together rank the cases better than either does alone."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, estimate_row, tested
from analysis.evaluation import Judge
from analysis.inference import auc_interval, delong
from analysis.metrics import Values, auc

COLUMNS = ["judge", "versus", "case", "fold", "outcome", "crowd", "score", "together"]
FOLDS = 10
FEWEST_OF_EACH = 20  # cases with each outcome


def held_out(evidence: Evidence) -> pd.DataFrame:
    """For each crowd, score and case, the two `together`, weighted on the other folds' cases."""
    tables = []
    for crowd, score in evidence.against_scores():
        cases = _side_by_side(crowd, score)
        if min(cases["outcome"].sum(), (1 - cases["outcome"]).sum()) < FEWEST_OF_EACH:
            continue
        cases["fold"] = _folds(cases["outcome"].to_numpy(), evidence.resampler.seed)
        tables.append(cases.assign(judge=crowd.name, versus=score.name, together=_combined(cases)).reset_index())
    return pd.concat(tables or [pd.DataFrame()], ignore_index=True).reindex(columns=COLUMNS)


def estimates(table: pd.DataFrame) -> Iterator[Row]:
    for (crowd, score), cases in table.groupby(["judge", "versus"], sort=False):
        area = auc_interval(score=cases["together"], outcome=cases["outcome"])
        yield estimate_row(area, crowd, "together_auc", cases=len(cases), versus=score)


def tests(table: pd.DataFrame) -> Iterator[Row]:
    """Neither side alone is fitted to anything, so each has the AUC that it has elsewhere in the report."""
    for (crowd, score), cases in table.groupby(["judge", "versus"], sort=False):
        together = float(auc(score=cases["together"], outcome=cases["outcome"]))
        for alone in ("crowd", "score"):
            run = partial(delong, first=cases["together"], second=cases[alone], outcome=cases["outcome"])
            yield tested(run, f"together_versus_{alone}", crowd, score, family="together", metric="auc", first=together)


def _side_by_side(crowd: Judge, score: Judge) -> pd.DataFrame:
    votes = crowd.cases[["outcome", "score"]].rename(columns={"score": "crowd"})
    return votes.join(score.cases["score"], how="inner").astype({"outcome": int}).sort_index()


def _folds(outcome: Values, seed: int) -> np.ndarray:
    """Deal the shuffled cases of each outcome in turn, so that every fold has the same base rate."""
    shuffled = np.random.default_rng(seed).permutation(len(outcome))
    order = shuffled[np.argsort(outcome[shuffled], kind="stable")]
    return np.argsort(order) % FOLDS + 1


def _combined(cases: pd.DataFrame) -> Values:
    """Least squares, which weights the two as Fisher's discriminant does, and cannot fail to converge."""
    terms = np.column_stack([np.ones(len(cases)), cases["crowd"], cases["score"]])
    outcome = cases["outcome"].to_numpy(float)
    combined = np.empty(len(cases))
    for fold in range(1, FOLDS + 1):
        held = cases["fold"].to_numpy() == fold
        weights = np.linalg.lstsq(terms[~held], outcome[~held])[0]
        combined[held] = terms[held] @ weights
    return combined
