"""The refusal of a predictor that gives the outcome away."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError, option
from analysis.report.words import series

SORTED_RIGHTLY = 0.95  # the mean of sensitivity and specificity. Good risk scores reach about 0.7.
CORRELATION = 0.999
BY_LUCK = 1e-6  # the chance that a harmless predictor marks no "no" case
FEWEST = 5  # with fewer cases of either outcome, chance alone can sort them


def refuse_leaks(predictors: pd.DataFrame, outcome: pd.Series, source: str, person: NDArray | None = None) -> None:
    """Refuse each predictor that alone all but settles the outcome, by its value or by being missing."""
    known = outcome.notna()
    truth = outcome[known].to_numpy(dtype=float)
    people = (np.arange(len(known)) if person is None else person)[known]
    leaking = [name for name, values in predictors[known].items() if _leaks(values, truth, people)]
    if leaking:
        problems = [
            f'"{name}" gives away the outcome "{outcome.name}": alone, it all but settles it.' for name in leaking
        ]
        remedy = (
            f"A predictor must be known before the outcome. Add these to {option('exclude')}, or take them off "
            f"{option('predictors')}. If they were known, give {option('expect_near_perfect', True)}."
        )
        raise InputError.listing(source, problems, remedy)


def check_one_sided(predictors: pd.DataFrame, outcome: pd.Series, source: str, *, named: bool) -> list[str]:
    """Refuse the predictors that mark many "yes" cases and no other or, if the user `named` them, give a note."""
    if outcome.nunique() != 2:
        return []
    suspects = [str(name) for name, values in predictors.items() if _is_one_sided(values, outcome)]
    if not suspects:
        return []
    doubt = (
        f"Check that these were known before the outcome: {series(suspects)}. Each marks many cases, "
        f'and "{outcome.name}" is yes in all of them.'
    )
    if not named:
        raise InputError(
            f"{source}: {doubt} Add them to {option('exclude')} or, if they were, give {option('predictors')}."
        )
    return [doubt]


def _is_one_sided(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether being missing, being present, or one of two values marks a tenth of the "yes" cases and no other."""
    yes = (outcome == 1).to_numpy()
    no = (outcome == 0).to_numpy()
    codes = pd.factorize(values)[0]
    marks = [codes < 0, codes >= 0]
    if codes.max() == 1:
        marks += [codes == 0, codes == 1]
    marked = max((mark[yes].sum() for mark in marks if not mark[no].any()), default=0)
    luck = (1 - marked / (yes | no).sum()) ** no.sum()
    return marked >= max(30, yes.sum() / 10) and luck < BY_LUCK


def _leaks(values: pd.Series, outcome: NDArray[np.float64], person: NDArray) -> bool:
    numeric = values.dtype == float
    if not np.isin(outcome, (0, 1)).all():
        pair = pd.DataFrame({"value": values.to_numpy(), "outcome": outcome}).dropna()
        return numeric and len(pair) >= 2 * FEWEST and abs(pair.corr("spearman").iloc[0, 1]) >= CORRELATION
    codes = pd.factorize(values, sort=True)[0] + 1  # 0 is missing
    row_keys = (person * (codes.max() + 1) + codes) * 2 + (outcome == 1)
    once = ~pd.Index(row_keys).duplicated()  # a person's repeated rows prove nothing
    yes = np.bincount(codes[once], outcome[once])
    no = np.bincount(codes[once], 1 - outcome[once])
    if min(yes.sum(), no.sum()) < FEWEST:
        return False
    if numeric and _sorted_by_cutoff(yes, no) >= SORTED_RIGHTLY:
        return True
    return _sorted_by_value(yes, no) >= SORTED_RIGHTLY


def _sorted_by_cutoff(yes: NDArray, no: NDArray) -> float:
    """How well the best cut-off does, with missing values on either side. The counts are by value, missing first."""
    gaps = yes / yes.sum() - no / no.sum()
    below = np.append(0, gaps[1:].cumsum())
    widest = max(np.abs(below).max(), np.abs(below + gaps[0]).max())
    return float((1 + widest) / 2)


def _sorted_by_value(yes: NDArray, no: NDArray) -> float:
    """How well each case is told from the others that share its value. The values that occur once count as one."""
    lone = yes + no == 1
    yes = np.append(yes[~lone], yes[lone].sum())
    no = np.append(no[~lone], no[lone].sum())
    caught = yes[(yes - 1) / yes.sum() > no / no.sum()].sum() / yes.sum()
    cleared = no[(no - 1) / no.sum() > yes / yes.sum()].sum() / no.sum()
    return float((caught + cleared) / 2)
