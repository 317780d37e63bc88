"""The tidy tables and tests of a shortening."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.inference import Untestable, auc_interval, delong, holm, t_test
from analysis.metrics import auc
from analysis.models.design import Floats
from analysis.models.results import TEST_COLUMNS
from analysis.models.shorten.run import Instrument, Shortening

AS_GOOD = "as good"
WORSE = "worse"
NOT_SHOWN = "not shown"
NO_CLAIM = "no claim"
RANDOM_FORMS = 200


def beats_chance(judge: Instrument) -> bool:
    cases = judge.cases
    estimate = auc_interval(score=cases["score"], outcome=cases["outcome"], person=cases.index)
    return estimate.low > 0.5 or estimate.value == 1


def comparison_table(found: Shortening) -> pd.DataFrame:
    """DeLong's test of each short score against each reference and, with a margin, the test that it is no worse."""
    rows = [_comparison(found, judge, reference) for reference in found.references for judge in found.short]
    table = pd.DataFrame(rows, columns=[*TEST_COLUMNS, "margin", "p_margin", "verdict"])
    return table.assign(df=math.nan, p_holm=table.groupby("versus")["p"].transform(holm))


def _comparison(found: Shortening, judge: Instrument, reference: Instrument) -> dict[str, object]:
    """Matching a reference that does not beat chance proves nothing, and a model without items is no instrument."""
    margin = found.protocol.margin if judge.items and beats_chance(reference) else None
    row = {"test": "delong", "judge": judge.name, "versus": reference.name, "metric": "auc", "verdict": NO_CLAIM}
    try:
        test = found.evaluation.auc_test(judge, reference)
    except Untestable:
        ours, theirs = auc(score=[judge.cases["score"], reference.cases["score"]], outcome=found.test.outcome)
        if margin and ours == theirs:  # the two rank the cases alike
            row["verdict"] = AS_GOOD
        return {**row, "difference": ours - theirs}
    if not margin:
        return row | vars(test)
    p = t_test(test.difference + margin, error=test.error, alternative="greater").p
    return row | vars(test) | {"margin": margin, "p_margin": p, "verdict": verdict(test.low, test.high, margin)}


def verdict(low: float, high: float, margin: float) -> str:
    """Judge the interval of a difference in AUC against the largest loss that would not matter.

    >>> verdict(-0.02, 0.01, 0.03), verdict(-0.05, 0.01, 0.03), verdict(-0.09, -0.04, 0.03)
    ('as good', 'not shown', 'worse')
    """
    if low > -margin:
        return AS_GOOD
    if high < -margin:
        return WORSE
    return NOT_SHOWN


def random_forms(found: Shortening, total: Floats, size: int) -> tuple[float, float]:
    """For sums of `size` random items: the mean test AUC, and the share not significantly worse than the total."""
    matrix = found.items.encoding.transform(found.test.predictors)
    random = np.random.default_rng(found.protocol.seed)
    rated = np.flatnonzero(total)
    whole = matrix @ total
    outcome = found.test.outcome
    differences = []
    worse = 0
    for _ in range(RANDOM_FORMS):
        terms = random.choice(rated, size, replace=False)
        with suppress(Untestable):
            test = delong(
                first=matrix[:, terms] @ total[terms], second=whole, outcome=outcome, person=found.test.person
            )
            differences.append(test.difference)
            worse += test.high < 0
    return float(auc(score=whole, outcome=outcome)) + sum(differences) / RANDOM_FORMS, 1 - worse / RANDOM_FORMS


def coefficient_table(found: Shortening) -> pd.DataFrame:
    encoding = found.items.encoding
    columns = {name: choice.coefficients for name, choice in found.choices.items()}
    table = pd.DataFrame({"item": encoding.sources, "term": encoding.names, **columns})
    return table.assign(sheet=found.sheet.weights) if found.sheet else table


def stability_table(found: Shortening) -> pd.DataFrame:
    table = found.stability.melt(var_name="judge", value_name="share", ignore_index=False).reset_index()
    chosen = np.concatenate([found.items.kept(choice.coefficients) for choice in found.choices.values()])
    return table.assign(chosen=chosen.astype(int))[["judge", "item", "chosen", "share"]]


def path_table(found: Shortening) -> pd.DataFrame:
    """A row for each penalty and each term."""
    names = found.items.encoding.names
    parts = []
    for name, choice in found.choices.items():
        path = choice.path
        if path:
            steps = {"judge": name, "l1_ratio": path.l1_ratio, "penalty": path.penalties}
            steps |= {"chosen": (np.arange(len(path.penalties)) == choice.at).astype(int)}
            steps |= {"items": found.items.kept(path.coefficients).sum(axis=1)}
            frame = pd.DataFrame(steps | {"deviance": path.deviances, "deviance_error": path.errors})
            terms = frame.merge(pd.DataFrame({"term": names}), how="cross")
            parts.append(terms.assign(coefficient=path.coefficients.ravel()))
    return pd.concat(parts, ignore_index=True)


def prediction_table(found: Shortening) -> pd.DataFrame:
    """Every judge's score for each test row, from which another program can repeat the tests."""
    test = found.test
    table = pd.DataFrame({"line": test.table.lines[test.rows]})
    if test.columns.id:
        table["id"] = test.align(test.table.ids(test.columns.id))
    if test.columns.group:
        table["group"] = test.group
    table["outcome"] = test.outcome.astype(int)
    for judge in found.evaluation.judges:
        table[judge.name] = judge.cases["score"].to_numpy()
    return table
