"""Every registered metric for every judge and group, and the accuracy of individuals."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.crossed import Mean, crossed_mean
from analysis.crowds.evidence import Evidence
from analysis.crowds.judges import ENOUGH_BLOCKS, individual_accuracy, individual_accuracy_per_block
from analysis.crowds.rows import Row, estimate_row, mean_row
from analysis.crowds.voters import RATES, influences, with_voters
from analysis.inference import Estimate, mean_interval
from analysis.metrics import METRICS


def reported() -> list[str]:
    return [name for name, metric in METRICS.items() if not metric.probabilities]


def estimates(evidence: Evidence) -> Iterator[Row]:
    votes = {crowd.name: influences(evidence.answers_of(crowd)) for crowd in evidence.answered}
    metrics = evidence.meaningful(reported())
    for method in ("pooled", "blocks"):
        for row in evidence.evaluation.estimates(metrics, method=method).assign(versus="").to_dict("records"):
            if row["judge"] in votes and row["metric"] in RATES:
                over_cases = Estimate(row["value"], row["low"], row["high"])
                crowd = evidence.evaluation.judge(row["judge"], row["group"])
                row |= vars(with_voters(over_cases, row["metric"], crowd, votes[crowd.name]))
            yield row
    for crowd in evidence.of_people:
        answers = evidence.answers_of(crowd)
        split = evidence.resampler.mean(crowd.right.astype(float).mask(crowd.cases["tied"], 0.5))
        yield estimate_row(split.estimate(), crowd.name, "accuracy_with_ties_split", cases=len(crowd.cases))
        for averaging, equal in [("pooled", "participant"), ("blocks", "block")]:
            mean = crossed_mean(answers["correct"], answers, equal=equal)
            yield mean_row(mean, crowd.name, "individual_mean_accuracy", method=averaging)
            median = median_accuracy(answers, mean, averaging)
            yield estimate_row(median, crowd.name, "individual_median_accuracy", cases=mean.cases, method=averaging)


def median_accuracy(answers: pd.DataFrame, mean: Mean, method: str) -> Estimate:
    """Block medians get t over blocks. Otherwise the variance is the mean's, plus what a median of people adds."""
    each = individual_accuracy(answers)
    medians = individual_accuracy_per_block(answers, "median")
    value = float(each.median() if method == "pooled" else medians.mean())
    if method == "blocks" and len(medians) >= ENOUGH_BLOCKS and medians.nunique() > 1:
        variance = medians.sem() ** 2
        df = len(medians) - 1.0
    else:
        variance, df = mean.variance()
        step = len(each) / len(answers)  # accuracies move by whole answers, so a median is rounded to this
        variance += (math.pi / 2 - 1) * each.var() / len(each) + step**2 / 12
    if math.isnan(variance):
        return Estimate(value)
    interval = mean_interval(value, error=math.sqrt(variance), df=df)
    return Estimate(value, max(interval.low, 0), min(interval.high, 1))
