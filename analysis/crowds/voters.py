"""What the sampling of voters adds to the uncertainty of a crowd's rates.

Resampling the cases keeps each one's votes, so it misses the voters' own leanings towards yes or no, which move all
their cases together. That matters most where a case has few votes.
"""

import math

import numpy as np
import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.crowd_size import log_ways
from analysis.evaluation import Judge
from analysis.inference import Estimate, mean_interval
from analysis.metrics import METRICS
from analysis.resampling import behind

RATES = ("accuracy", "false_positive_rate", "false_negative_rate")


def influences(answers: pd.DataFrame) -> pd.DataFrame:
    """Each vote's `influence` on whether the majority is right: its surprise, times the chance that it decides."""
    by_case = answers.groupby("case")["answer"]
    others = by_case.transform("size").to_numpy() - 1
    others_yes = (by_case.transform("sum") - answers["answer"]).to_numpy()
    chance = (others_yes + 0.5) / (others + 1)
    deciding = (others + 1) // 2  # so many yes votes leave the majority to this one
    decides = np.exp(log_ways(others, deciding) + deciding * np.log(chance) + (others - deciding) * np.log1p(-chance))
    towards_yes = (others + 1) * decides * (answers["answer"] - chance)
    return answers[["participant", "case"]].assign(influence=towards_yes * (2 * answers["outcome"] - 1))


def with_voters(estimate: Estimate, metric: str, crowd: Judge, votes: pd.DataFrame) -> Estimate:
    """Widen the interval of one of a crowd's `RATES`. `votes` are the `influences` of its answers."""
    counted = votes[votes["case"].isin(crowd.cases.index[behind(METRICS[metric], crowd.cases)])]
    added = crossed_mean(counted["influence"], counted, equal="case").added_by_people()
    reach = mean_interval(0, error=math.sqrt(added)).high
    low = estimate.value - math.hypot(estimate.value - estimate.low, reach)
    high = estimate.value + math.hypot(estimate.high - estimate.value, reach)
    return Estimate(estimate.value, float(np.clip(low, 0, 1)), float(np.clip(high, 0, 1)))
