"""The tidy tables and tests of a shortening."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.export.format import ALL
from analysis.inference import Estimate, Untestable, auc_interval, delong, holm, t_test
from analysis.metrics import METRICS, auc
from analysis.models.compare.summary import TEST_COLUMNS
from analysis.models.design import Floats
from analysis.models.results import ESTIMATE_COLUMNS, REPORTED
from analysis.models.shorten.run import Judge, Shortening
from analysis.resampling import Resampler, too_few

AS_GOOD = "as good"
WORSE = "worse"
NOT_SHOWN = "not shown"
NO_CLAIM = "no claim"
RANDOM_FORMS = 200
RATE_RESAMPLES = 1000


def estimate_table(found: Shortening) -> pd.DataFrame:
    """AUCs have DeLong's interval, and rates a bootstrap interval over the people in the test rows."""
    test = found.test
    rows = []
    resampler = Resampler(pd.Index(np.unique(test.person)), resamples=RATE_RESAMPLES, seed=found.protocol.seed)
    rates = [METRICS[name] for name in REPORTED if name != "auc"]
    groups = test.groups
    for judge in [*found.short, *found.references]:
        columns = {"outcome": test.outcome, "score": judge.score, "predicted": judge.chance > found.protocol.cutoff}
        for group, members in groups.items():
            cases = pd.DataFrame(columns, index=test.person)[members]
            if not len(cases):
                continue
            estimates = {"auc": Estimate()}
            if group == ALL or not too_few(METRICS["auc"], cases):
                with suppress(Untestable):
                    estimates["auc"] = auc_interval(score=cases["score"], outcome=cases["outcome"], person=cases.index)
            draws = resampler.pooled(rates, cases, of_group=group != ALL)
            estimates |= {name: each.estimate() for name, each in draws.items()}
            rows += [(judge.name, group, name, "pooled", e.value, e.low, e.high) for name, e in estimates.items()]
    return pd.DataFrame(rows, columns=ESTIMATE_COLUMNS).dropna(subset="value").reset_index(drop=True)


def beats_chance(found: Shortening, judge: Judge) -> bool:
    estimate = auc_interval(score=judge.score, outcome=found.test.outcome, person=found.test.person)
    return estimate.low > 0.5 or estimate.value == 1


def comparison_table(found: Shortening) -> pd.DataFrame:
    """DeLong's test of each short score against each reference and, with a margin, the test that it is no worse.

    Matching a reference that does not beat chance proves nothing, and a model without items is no instrument.
    """
    margin = found.protocol.margin
    outcome = found.test.outcome
    rows = []
    for reference in found.references:
        for judge in found.short:
            row = {"test": "delong", "judge": judge.name, "versus": reference.name, "metric": "auc"}
            claimable = margin and judge.items and beats_chance(found, reference)
            try:
                test = delong(first=judge.score, second=reference.score, outcome=outcome, person=found.test.person)
            except Untestable:
                difference = auc(score=judge.score, outcome=outcome) - auc(score=reference.score, outcome=outcome)
                same = claimable and not difference  # the two rank the cases alike
                rows.append(row | {"difference": difference, "verdict": AS_GOOD if same else NO_CLAIM})
                continue
            result = row | vars(test) | {"df": math.nan, "verdict": NO_CLAIM}
            if margin and claimable:
                p = t_test(test.difference + margin, error=test.error, alternative="greater").p
                result |= {"margin": margin, "p_margin": p, "verdict": verdict(test.low, test.high, margin)}
            rows.append(result)
    table = pd.DataFrame(rows, columns=[*TEST_COLUMNS, "margin", "p_margin", "verdict"])
    return table.assign(p_holm=table.groupby("versus")["p"].transform(holm))


def verdict(low: float, high: float, margin: float) -> str:
    """Judge the interval of a difference in AUC against the largest loss that would not matter.

    >>> verdict(-0.02, 0.01, 0.03), verdict(-0.05, 0.01, 0.03), verdict(-0.09, -0.04, 0.03)
    ('as good', 'not shown', 'worse')
    """
    return AS_GOOD if low > -margin else WORSE if high < -margin else NOT_SHOWN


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
    named = {"id": test.columns.id, "group": test.columns.group}
    labels = {key: test.align(test.table.categories(name)) for key, name in named.items() if name}
    scores = {judge.name: judge.score for judge in [*found.short, *found.references]}
    return pd.DataFrame({"line": test.table.lines[test.rows], **labels, "outcome": test.outcome.astype(int), **scores})
