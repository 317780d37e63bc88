"""The rows of estimates.csv."""

from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.crowds.judges import Judge, individual_accuracy, individual_accuracy_per_block
from analysis.export.format import ALL
from analysis.metrics import METRICS, accuracy

COLUMNS = ["judge", "group", "metric", "method", "value", "low", "high", "versus"]
REPORTED = ["accuracy", "auc", "d_prime", "beta", "false_positive_rate", "false_negative_rate"]

Row = tuple[str, str, str, str, float, str]


def estimate(
    *, crowds: Sequence[Judge], scores: Sequence[Judge], answers: pd.DataFrame, groups: Sequence[str]
) -> pd.DataFrame:
    """Every estimate that is defined."""
    rows = [row for judge in (*crowds, *scores) for group in (ALL, *groups) for row in _metrics(judge, group)]
    for crowd in crowds:
        rows += _individuals(crowd.name, answers[answers["condition"] == crowd.name])
        rows += (_agreement(crowd, score) for score in scores)
    table = pd.DataFrame(rows, columns=["judge", "group", "metric", "method", "value", "versus"])
    return table.dropna(subset="value").reindex(columns=COLUMNS).reset_index(drop=True)


def _metrics(judge: Judge, group: str) -> Iterator[Row]:
    judge = judge.within(group)
    for name in REPORTED:
        yield judge.name, group, name, "pooled", judge.pooled(METRICS[name]), ""
        yield judge.name, group, name, "blocks", judge.block_mean(METRICS[name]), ""


def _individuals(name: str, answers: pd.DataFrame) -> Iterator[Row]:
    each = individual_accuracy(answers)
    for average in ("mean", "median"):
        metric = f"individual_{average}_accuracy"
        yield name, ALL, metric, "pooled", each.agg(average), ""
        yield name, ALL, metric, "blocks", individual_accuracy_per_block(answers, average).mean(), ""


def _agreement(crowd: Judge, score: Judge) -> Row:
    ours = crowd.shared_with(score).cases["predicted"]
    share = accuracy(predicted=ours, outcome=score.cases["predicted"].loc[ours.index])
    return crowd.name, ALL, "agreement_with_algorithm", "pooled", float(share), score.name
