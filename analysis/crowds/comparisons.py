"""The rows of tests.csv: the paper's four kinds of test, for any conditions, scores and groups."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import combinations, product

import pandas as pd

from analysis.crowds.judges import Judge, individual_accuracy_per_block
from analysis.crowds.ttests import Alternative, TTest, Untestable, paired_t, unpaired_t
from analysis.export.format import ALL
from analysis.metrics import METRICS

COLUMNS = [
    *("test", "judge", "versus", "metric", "statistic", "df", "p"),
    *("group", "versus_group", "difference", "alternative"),
]
BY_GROUP = ["accuracy", "false_positive_rate", "false_negative_rate"]
ACCURACY = METRICS["accuracy"]

Planned = tuple[dict[str, str], Callable[[], TTest]]


def compare(
    *, crowds: Sequence[Judge], scores: Sequence[Judge], answers: pd.DataFrame, groups: Sequence[str]
) -> pd.DataFrame:
    """Every test. One that the data cannot support has no figures, and says why in a further column, `problem`."""
    rows = []
    for names, run in (*_between_judges(crowds, scores, answers), *_between_groups([*crowds, *scores], groups)):
        try:
            rows.append({**names, **asdict(run()), "problem": ""})
        except Untestable as problem:
            rows.append({**names, "problem": str(problem)})
    return pd.DataFrame(rows, columns=[*COLUMNS, "problem"]).astype({"df": "Int64"})


def _between_judges(crowds: Sequence[Judge], scores: Sequence[Judge], answers: pd.DataFrame) -> Iterator[Planned]:
    for crowd, score in product(crowds, scores):
        yield _names("individuals_below_algorithm", crowd, score.name), partial(_individuals, crowd, score, answers)
    for crowd, score in product(crowds, scores):
        yield _names("crowd_below_algorithm", crowd, score.name), partial(_paired, crowd, score, "less")
    for crowd, other in combinations(crowds, 2):
        yield _names("between_conditions", crowd, other.name), partial(_paired, crowd, other, "two-sided")


def _between_groups(judges: Sequence[Judge], groups: Sequence[str]) -> Iterator[Planned]:
    for judge, metric in product(judges, BY_GROUP):
        rates = {group: judge.within(group).per_block(METRICS[metric]) for group in groups}
        for first, second in combinations(groups, 2):
            names = _names("between_groups", judge, "") | {"metric": metric, "group": first, "versus_group": second}
            yield names, partial(unpaired_t, first=rates[first], second=rates[second])


def _names(test: str, judge: Judge, versus: str) -> dict[str, str]:
    return {"test": test, "judge": judge.name, "versus": versus, "metric": "accuracy", "group": ALL, "versus_group": ""}


def _paired(judge: Judge, other: Judge, alternative: Alternative) -> TTest:
    ours, theirs = judge.shared_with(other).per_block(ACCURACY), other.shared_with(judge).per_block(ACCURACY)
    return paired_t(first=ours, second=theirs.loc[ours.index], alternative=alternative)


def _individuals(crowd: Judge, score: Judge, answers: pd.DataFrame) -> TTest:
    shared = answers[(answers["condition"] == crowd.name) & answers["case"].isin(score.cases.index)]
    medians = individual_accuracy_per_block(shared, "median")
    theirs = score.shared_with(crowd).per_block(ACCURACY)
    return paired_t(first=medians, second=theirs.loc[medians.index], alternative="less")
