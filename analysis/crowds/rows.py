"""One row of estimates.csv or tests.csv."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any

import pandas as pd

from analysis.crossed import Mean
from analysis.export.format import ALL
from analysis.inference import Estimate, Test, Untestable, holm

Row = dict[str, Any]

ESTIMATE_COLUMNS = ["judge", "group", "metric", "method", "value", "low", "high", "versus", "cases"]
TEST_COLUMNS = [
    "test", "judge", "versus", "metric", "statistic", "df", "p",
    "group", "versus_group", "difference", "alternative", "low", "high", "family", "p_holm",
    "first", "second", "phase",
]  # fmt: skip
# What estimates.csv can hold beside the metrics of `analysis.metrics`.
STUDY_METRICS = [
    "individual_mean_accuracy", "individual_median_accuracy", "dropout_rate", "exclusion_rate",
    "agreement_with_algorithm", "accuracy_when_agreeing", "accuracy_when_disagreeing", "says_yes_when_disagreeing",
    "individual_mean_brier", "individual_mean_auc", "individual_mean_overestimate",
    "mean_probability_brier", "mean_probability_auc",
    "agreed_with_advice", "agreed_with_wrong_advice", "went_against_right_advice",
    "first_answer_accuracy", "accuracy_with_advice", "answers_changed", "probability_moved",
    "switched_to_advice", "probability_moved_to_advice", "over_reliance", "under_reliance",
    "base_rate", "baseline_accuracy", "baseline_brier", "together_auc", "accuracy_with_ties_split", "advice_accuracy",
]  # fmt: skip


def estimate_row(
    estimate: Estimate,
    judge: str,
    metric: str,
    *,
    cases: int,
    group: str = ALL,
    method: str = "pooled",
    versus: str = "",
) -> Row:
    place = {"judge": judge, "group": group, "metric": metric, "method": method, "versus": versus}
    return {**place, **vars(estimate), "cases": cases}


def mean_row(mean: Mean, judge: str, metric: str, *, share: bool = True, method: str = "pooled") -> Row:
    return estimate_row(mean.estimate(share=share), judge, metric, cases=mean.cases, method=method)


def attempt(run: Callable[[], Test], *, reach: float = 1) -> Row:
    """A test's figures, or the `problem` that prevents it. The interval stops at ±`reach`, as the difference must."""
    try:
        test = run()
    except Untestable as problem:
        return {"problem": str(problem)}
    df = test.df if math.isfinite(test.df) else math.nan
    return vars(test) | {"low": max(test.low, -reach), "high": min(test.high, reach), "df": df, "problem": ""}


def tested(
    run: Callable[[], Test],
    test: str,
    judge: str,
    versus: str = "",
    *,
    family: str,
    metric: str = "accuracy",
    groups: tuple[str, str] = (ALL, ""),
    reach: float = 1,
    first: float = math.nan,
    phase: str = "",
) -> Row:
    """`first` is the first side's value on what was compared, from which the `second` follows."""
    names = {"test": test, "judge": judge, "versus": versus, "metric": metric, "family": family, "phase": phase}
    row: Row = names | {"group": groups[0], "versus_group": groups[1]} | attempt(run, reach=reach)
    return row | {"first": first, "second": first - row.get("difference", math.nan)}


def estimates_table(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=ESTIMATE_COLUMNS).dropna(subset="value").reset_index(drop=True)


def tests_table(rows: Iterable[Row], *, models: Collection[str] = ()) -> pd.DataFrame:
    """Every test, with Holm's adjustment within its family. One that could not be run has a `problem`.

    Tests of `models` form families of their own, so that adding a model changes no conclusion about people.
    """
    tests = pd.DataFrame(list(rows), columns=[*TEST_COLUMNS, "problem"]).astype({"p": float})
    of_model = tests[["judge", "versus"]].isin(list(models)).any(axis="columns")
    families = [family.replace("people ", "").replace("crowds ", "") for family in tests["family"][of_model]]
    tests.loc[of_model, "family"] = [f"{family}, with a model" for family in families]
    return tests.assign(p_holm=tests.groupby("family")["p"].transform(holm))
