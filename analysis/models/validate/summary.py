"""The tidy tables of a validation: estimates.csv and tests.csv."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from analysis.evaluation import ESTIMATE_COLUMNS, Evaluation
from analysis.export.format import ALL
from analysis.inference import Untestable, holm
from analysis.models.results import REPORTED, TEST_COLUMNS, evaluate
from analysis.models.validate.measures import measure
from analysis.models.validate.run import BASELINE, MODEL, Validation
from analysis.progress import track

Row = dict[str, Any]


def result_tables(validation: Validation) -> tuple[pd.DataFrame, pd.DataFrame]:
    estimates: list[Row] = []
    tests: list[Row] = []
    for stratum in track(validation.judged, "Testing"):
        judges = [validation.judge(role, stratum) for role in validation.roles]
        evaluation = evaluate(judges, groups=validation.groups, seed=validation.protocol.seed)
        estimates += _estimates(validation, stratum, evaluation)
        tests += _tests(validation, stratum, evaluation)
    tested = pd.DataFrame(tests, columns=[*TEST_COLUMNS, "stratum", "role", "group", "versus_group"])
    tested["df"] = np.nan
    tested["p_holm"] = tested.groupby("test")["p"].transform(holm)
    return pd.DataFrame(estimates, columns=[*ESTIMATE_COLUMNS, "stratum", "role"]), tested


def _estimates(validation: Validation, stratum: str, evaluation: Evaluation) -> Iterator[Row]:
    """The measures that every command reports, and Duwe's others for each group that is large enough for an AUC."""
    roles = {validation.judge_name(role, stratum): role for role in validation.roles}
    for (judge, group), reported in evaluation.estimates(REPORTED).groupby(["judge", "group"], sort=False):
        cases = evaluation.judge(judge, group).cases
        place = {"judge": judge, "group": group, "method": "pooled", "stratum": stratum, "role": roles[judge]}
        values = {"cases": float(len(cases))}
        if reported.loc[reported["metric"] == "auc", "value"].notna().all():
            columns = {name: cases[name].to_numpy() for name in ("score", "probability", "outcome", "top")}
            values |= measure(**columns, severity=validation.severity_in(stratum))
        for row in reported.to_dict("records"):
            yield place | row
        for metric, value in values.items():
            if metric not in REPORTED:
                yield place | {"metric": metric, "value": value, "cases": len(cases)}


def _tests(validation: Validation, stratum: str, evaluation: Evaluation) -> Iterator[Row]:
    """The model against the baseline, and each group against the largest."""
    names = {role: validation.judge_name(role, stratum) for role in validation.roles}
    if BASELINE in names:
        with suppress(Untestable):
            test = evaluation.auc_test(names[MODEL], names[BASELINE])
            what = {"test": "auc_against_baseline", "metric": "auc", "judge": names[MODEL], "versus": names[BASELINE]}
            yield what | {"stratum": stratum, "role": MODEL, "group": ALL, "versus_group": ALL} | vars(test)
    groups = [group for group in validation.groups if len(evaluation.judge(names[MODEL], group).cases)]
    pairs = [(group, groups[0]) for group in groups[1:]]
    for role, name in names.items():
        for (metric, (group, largest)), gap in evaluation.gaps(name, REPORTED, pairs).items():
            with suppress(Untestable):
                what = {"test": "group_gap", "metric": metric, "judge": name, "versus": name}
                yield (
                    what
                    | {"stratum": stratum, "role": role, "group": group, "versus_group": largest}
                    | vars(gap.test())
                )
