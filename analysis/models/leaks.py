"""The refusal of a predictor that gives the outcome away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.errors import InputError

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
        remedy = "A predictor must be known before the outcome. Add these to --exclude, or take them off --predictors."
        raise InputError.listing(source, problems, remedy)


def one_sided(predictors: pd.DataFrame, outcome: pd.Series) -> Iterator[str]:
    """Name the two-valued or partly missing predictors that mark a tenth of the "yes" cases, and no other case."""
    yes = (outcome == 1).to_numpy()
    no = (outcome == 0).to_numpy()
    for name, values in predictors.items():
        codes = pd.factorize(values)[0]
        sides = [codes < 0, codes >= 0, *([codes == 0, codes == 1] if codes.max() == 1 else [])]
        marked = max((side[yes].sum() for side in sides if not side[no].any()), default=0)
        if marked >= max(30, yes.sum() / 10) and (1 - marked / (yes | no).sum()) ** no.sum() < BY_LUCK:
            yield str(name)


def _leaks(values: pd.Series, outcome: NDArray[np.float64], person: NDArray) -> bool:
    numeric = values.dtype == float
    if not np.isin(outcome, (0, 1)).all():
        pair = pd.DataFrame({"value": values.to_numpy(), "outcome": outcome}).dropna()
        return numeric and len(pair) >= 2 * FEWEST and abs(pair.corr("spearman").iloc[0, 1]) >= CORRELATION
    codes = pd.factorize(values, sort=True)[0] + 1  # 0 is missing
    once = ~pd.Index((person * (codes.max() + 1) + codes) * 2 + (outcome == 1)).duplicated()  # repeats prove nothing
    codes = codes[once]
    outcome = outcome[once]
    if min(outcome.sum(), (1 - outcome).sum()) < FEWEST:
        return False
    yes = np.bincount(codes, outcome)
    no = np.bincount(codes, 1 - outcome)
    gaps = yes / yes.sum() - no / no.sum()
    if numeric:  # the best cut-off, with missing values on either side of it
        below = np.append(0, gaps[1:].cumsum())
        if (1 + max(np.abs(below).max(), np.abs(below + gaps[0]).max())) / 2 >= SORTED_RIGHTLY:
            return True
    # Each case goes by the other cases that share its value, and the values that occur once count as one.
    lone = yes + no == 1
    yes, no = (np.append(each[~lone], each[lone].sum()) for each in (yes, no))
    caught = yes[(yes - 1) / yes.sum() > no / no.sum()].sum() / yes.sum()
    cleared = no[(no - 1) / no.sum() > yes / yes.sum()].sum() / no.sum()
    return bool((caught + cleared) / 2 >= SORTED_RIGHTLY)
