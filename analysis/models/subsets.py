"""Dressel and Farid's search: a logistic regression on every subset of the predictors, over the same splits."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from analysis.errors import InputError, option
from analysis.evaluation import spread
from analysis.metrics import METRICS
from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.logistic import balanced, fit_logistic
from analysis.models.parallel import run_all
from analysis.report import Report, Table, new_figure
from analysis.report.figures import COLOURS
from analysis.report.words import count, number, percent

MOST_PREDICTORS = 12
SPLITS_AT_ONCE = 250


def check_size(predictors: Sequence[str]) -> None:
    if len(predictors) > MOST_PREDICTORS:
        raise InputError(
            f"{option('subsets', True)} searches up to {MOST_PREDICTORS} predictors, and there are {len(predictors)}. "
            f"Name fewer with {option('predictors')}."
        )


def search_subsets(
    predictors: pd.DataFrame,
    outcome: Floats,
    tested: NDArray[np.bool_],
    *,
    metrics: Sequence[str] = ("auc", "accuracy"),
    balance: bool = False,
    jobs: int | None = None,
) -> pd.DataFrame:
    """A row for each subset, with each metric's mean and spread over the splits. The best by the first comes first."""
    names = list(predictors.columns)
    check_size(names)
    encodings = _encodings(predictors, tested)
    weights = balanced(~tested, outcome) if balance else ~tested
    rows = np.argsort(~tested, axis=1, kind="stable")[:, : tested.sum(axis=1).max()]  # test rows first, then padding
    counted = np.take_along_axis(tested, rows, axis=1)
    truth = outcome[rows] == 1

    def evaluate(*subset: str) -> dict[str, object]:
        alike: dict[Encoding, list[int]] = {}
        for encoding, splits in encodings.items():
            alike.setdefault(encoding.only(subset), []).extend(splits)
        values = np.empty((len(metrics), len(tested)))
        for encoding, splits in alike.items():
            matrix = encoding.transform(predictors)
            for at in np.array_split(splits, math.ceil(len(splits) / SPLITS_AT_ONCE)):
                fits = fit_logistic(matrix, outcome, weights=weights[at], inference=False)
                score = np.take_along_axis(fits.log_odds(matrix), rows[at], axis=1)
                given = {"outcome": truth[at], "weights": counted[at], "score": score, "predicted": score > 0}
                values[:, at] = [METRICS[name](**given) for name in metrics]
        row: dict[str, object] = {"predictors": " + ".join(subset), "size": len(subset)}
        for name, each in zip(metrics, values, strict=True):
            over_splits = spread(each)
            row |= {name: over_splits.value, f"{name}_low": over_splits.low, f"{name}_high": over_splits.high}
        return row

    subsets = [subset for size in range(len(names)) for subset in combinations(names, size + 1)]
    found = pd.DataFrame(run_all(evaluate, subsets, "Searching subsets", jobs=jobs, threads=len(subsets) < 256))
    return found.sort_values(metrics[0], ascending=False, kind="stable", ignore_index=True)


def add_subsets_section(report: Report, subsets: pd.DataFrame, metric: str) -> None:
    label = METRICS[metric].label
    show = percent if METRICS[metric].percent else partial(number, digits=3)
    best = subsets.drop_duplicates("size").sort_values("size")
    shown = best[["size", "predictors", metric, f"{metric}_low", f"{metric}_high"]]
    report.data("subsets", subsets)
    report.section("Every subset of the predictors")
    report.table(
        Table(
            title=f"The best of {count(len(subsets), 'subset')}, at each size",
            columns=["Size", "Predictors", label, "Spread over splits"],
            labels=2,
            rows=[
                [str(size), names, show(value), f"{show(low)} to {show(high)}"]
                for size, names, value, low, high in shown.itertuples(index=False)
            ],
            footnote="Each is a logistic regression. The best were picked by these same test rows, so their figures "
            "are a little flattering. subsets.csv has every subset.",
            headline=True,
        )
    )
    report.figure(
        _figure(subsets, best, metric),
        name="subsets",
        title=f"{label} of every subset.",
        alt=f"{label} against the number of predictors, with a dot for each subset and a line through the best.",
    )


def _encodings(predictors: pd.DataFrame, tested: NDArray[np.bool_]) -> dict[Encoding, list[int]]:
    """Each split's encoding. Splits that share one can be fitted together, so a fill that is never used is dropped."""
    complete = predictors.notna().all().to_dict()
    found: dict[Encoding, list[int]] = {}
    for split, mask in enumerate(tested):
        terms = Encoding.fit(predictors[~mask]).terms
        encoding = Encoding(tuple(replace(term, fill=None) if complete[term.predictor] else term for term in terms))
        found.setdefault(encoding, []).append(split)
    return found


def _figure(subsets: pd.DataFrame, best: pd.DataFrame, metric: str) -> Figure:
    jitter = np.random.default_rng(0).uniform(-0.12, 0.12, len(subsets))
    jitter[best.index] = 0
    with new_figure(height=3.2) as figure:
        panel = figure.subplots()
        panel.scatter(subsets["size"] + jitter, subsets[metric], s=9, alpha=0.5, linewidths=0, label="A subset")
        panel.plot(best["size"], best[metric], color=COLOURS[1], marker="o", markersize=4, label="The best of its size")
        panel.set(xlabel="Predictors", ylabel=f"{METRICS[metric].label}, mean over splits")
        panel.set_xticks(best["size"])
        panel.grid(axis="y")
        if METRICS[metric].percent:
            panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.legend(loc="lower right")
    return figure
