"""Which way a score runs, and the guard against a score or crowd that was read the wrong way round."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from analysis.errors import InputError
from analysis.metrics import auc

HigherMeans = Literal["yes", "no"]  # the outcome that a higher score points to

FAR_BELOW = 0.4  # an AUC
BY_LUCK = 0.025  # the most often that a judge who only guesses is stopped


def oriented(score: pd.Series, higher_means: HigherMeans | None) -> pd.Series:
    """The score so that higher means yes. One that runs the other way is negated, and so must its cut-off be.

    >>> oriented(pd.Series([0.0, 9.0]), "no").tolist()
    [0.0, -9.0]
    """
    if higher_means not in ("yes", "no", None):
        raise InputError(f'A higher score cannot mean "{higher_means}". Use "yes" or "no".')
    if higher_means == "no":
        return 0 - score
    return score


def is_far_below_chance(*, score: ArrayLike, outcome: ArrayLike) -> bool:
    """Whether an AUC is under 0.4, and under 0.5 beyond chance by Mann and Whitney's one-sided test.

    Give one value for each case: a score, or a crowd's share of yes answers. Cases that lack either are left out.
    """
    cases = _known(score, outcome)
    if cases.nunique().min() < 2:
        return False
    z = cases["score"].rank().corr(cases["outcome"]) * np.sqrt(len(cases) - 1)
    return bool(auc(score=cases["score"], outcome=cases["outcome"]) < FAR_BELOW and ndtr(z) < BY_LUCK)


def refuse_far_below_chance(subject: str, *, score: ArrayLike, outcome: ArrayLike, remedy: str) -> None:
    """Call this unless the user has said which way the judge runs, and tell them in `remedy` how to say so."""
    if is_far_below_chance(score=score, outcome=outcome):
        cases = _known(score, outcome)
        area = auc(score=cases["score"], outcome=cases["outcome"])
        raise InputError(
            f"{subject} is far below chance, with an AUC of {area:.2f}, so it or the outcome was probably read the "
            f"wrong way round. {remedy}"
        )


def _known(score: ArrayLike, outcome: ArrayLike) -> pd.DataFrame:
    cases = pd.DataFrame({"score": np.asarray(score, dtype=float), "outcome": np.asarray(outcome, dtype=float)})
    return cases.dropna()
