"""How two sets of rows differ in their predictors."""

import numpy as np
import pandas as pd

from analysis.effects.overlap import Flags, Floats
from analysis.models.encoding import Encoding
from analysis.report.words import amount, percent, series

BALANCED = 0.1  # the usual limit for a standardised difference


def balance(predictors: pd.DataFrame, marked: Flags, weight: Floats | None = None) -> pd.DataFrame:
    """A row per term, the most different first: its means in the `marked` rows ("treated") and in the rest.

    `before` and `after` weighting, the difference is over the same unweighted, pooled standard deviation.
    """
    encoding = Encoding.fit(predictors)
    matrix = encoding.transform(predictors)
    spread = np.sqrt((matrix[marked].var(axis=0) + matrix[~marked].var(axis=0)) / 2)
    spread = np.where(spread > 0, spread, matrix.std(axis=0))
    table = pd.DataFrame({"term": encoding.names, "is_share": np.isin(matrix, (0, 1)).all(axis=0)})
    stages = {"before": np.ones(len(marked))}
    if weight is not None:
        stages["after"] = weight
    for stage, stage_weight in stages.items():
        treated = stage_weight * marked @ matrix / (stage_weight @ marked)
        untreated = stage_weight * ~marked @ matrix / (stage_weight @ ~marked)
        table[f"treated_{stage}"] = treated
        table[f"untreated_{stage}"] = untreated
        table[stage] = (treated - untreated) / spread
    return table.sort_values("before", key=abs, ascending=False, kind="stable", ignore_index=True)


def mean_text(value: float, is_share: bool) -> str:
    return percent(value) if is_share else amount(value)


def main_differences(predictors: pd.DataFrame, marked: Flags) -> str:
    """The three terms in which the `marked` rows differ most from the rest, in words."""
    words = []
    for row in balance(predictors, marked).head(3).to_records():
        ours = mean_text(row.treated_before, row.is_share)
        rest = mean_text(row.untreated_before, row.is_share)
        words.append(f"{row.term} ({ours} against {rest})")
    return series(words or ["nothing that was recorded"])
