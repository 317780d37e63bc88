"""Intervals from resampling cases. Judges measured by one `Resampler` meet the same resamples, so they are paired."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from analysis.errors import InputError
from analysis.inference import ALPHA, ROUNDING, Estimate, Test, Untestable, auc_interval, t_test
from analysis.metrics import METRICS, Metric, Values, find_metric

RESAMPLES = 2000
MOST_DRAWS = 10**9  # cases times resamples, at a byte each
SMALLEST_GROUP = 10  # cases, for any estimate
FEWEST_CASES = 5  # behind each of a group's estimates
TOO_FEW = "there are too few cases to estimate it"
SPARSE = 10  # with fewer cases on one side of a rate, resampling understates its uncertainty
BATCH = 500_000  # weights given to a metric at once


@dataclass(frozen=True)
class Draws:
    """`values[0]` is a statistic of the data, and the rest are the same statistic of each resample."""

    values: Values
    problem: str = ""  # why there is no value
    df: float = np.inf  # one less than the fewest cases behind any part of it

    @property
    def value(self) -> float:
        return float(self.values[0])

    def __sub__(self, other: "Draws") -> "Draws":
        return Draws(self.values - other.values, self.problem or other.problem, min(self.df, other.df))

    def estimate(self) -> Estimate:
        """The percentile interval, over the resamples in which the statistic is defined."""
        if np.isnan(self.value) or not self._error() >= ROUNDING:
            return Estimate(self.value)
        low, high = np.quantile(self._defined(), [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(self.value, min(float(low), self.value), max(float(high), self.value))

    def test(self) -> Test:
        """A t-test against 0 with the bootstrap's standard error, so that its interval and its p-value agree."""
        if np.isnan(self.value):
            raise Untestable(self.problem or "it is undefined on these cases")
        return t_test(self.value, error=self._error(), df=self.df)

    def _defined(self) -> Values:
        return self.values[1:][~np.isnan(self.values[1:])]

    def _error(self) -> float:
        defined = self._defined()
        return float(defined.std(ddof=1)) if defined.size > 1 else np.nan


class Resampler:
    """Resamples of a fixed list of cases. Its methods take a DataFrame indexed by any subset of them."""

    def __init__(self, cases: pd.Index, *, resamples: int = RESAMPLES, seed: int = 2018) -> None:
        size = len(cases)
        if size * resamples > MOST_DRAWS:
            raise InputError(
                f"{resamples:,} resamples of {size:,} cases need too much memory. "
                f"Ask for {MOST_DRAWS // size:,} resamples or fewer."
            )
        self.cases = cases
        self.resamples = resamples
        self.seed = seed
        random = np.random.default_rng(seed)
        self._counts = np.ones((size, 1 + resamples), dtype=np.uint8)
        for column in range(1, 1 + resamples):
            self._counts[:, column] = np.bincount(random.integers(size, size=size), minlength=size)

    def undefined(self, problem: str = "") -> Draws:
        return Draws(np.full(1 + self.resamples, np.nan), problem)

    def apply(self, function: Callable[..., Values], cases: pd.DataFrame) -> Values:
        """Call `function(weights=..., **columns)` on the data and on every resample. Draws lie on the last axis."""
        columns = {name: cases[name].to_numpy() for name in cases}
        return self._apply(function, self.cases.get_indexer(cases.index), columns)

    def mean(self, values: pd.Series) -> Draws:
        return Draws(self.apply(_mean, values.to_frame("values")))

    def estimates(
        self, metrics: Sequence[Metric], cases: pd.DataFrame, *, of_group: bool = False
    ) -> dict[str, Estimate]:
        """Each metric over `cases` with its interval, which is DeLong's for an AUC and from resamples for the rest."""
        resampled = self.pooled([metric for metric in metrics if metric.name != "auc"], cases, of_group=of_group)
        found = {}
        for metric in metrics:
            if metric.name in resampled:
                found[metric.name] = resampled[metric.name].estimate()
            elif of_group and too_few(metric, cases):
                found[metric.name] = Estimate()
            else:
                found[metric.name] = auc_interval(score=cases["score"], outcome=cases["outcome"], person=cases.index)
        return found

    def pooled(self, metrics: Sequence[Metric], cases: pd.DataFrame, *, of_group: bool = False) -> dict[str, Draws]:
        """Each metric over `cases`, which has an `outcome` column and the columns that the metrics read."""
        rows = self.cases.get_indexer(cases.index)
        found = {}
        for reads, alike in _by_column(metrics):
            columns = {name: cases[name].to_numpy() for name in (reads, "outcome")}
            for metric, values in zip(alike, self._apply(_stacked(alike), rows, columns), strict=True):
                found[metric.name] = self._guard(metric, values, cases, of_group)
        return found

    def over_blocks(
        self, metrics: Sequence[Metric], cases: pd.DataFrame, *, of_group: bool = False
    ) -> dict[str, Draws]:
        """Each metric's mean over the values of a `block` column, in those where it is defined."""
        averaged = [METRICS["false_negative_rate"], METRICS["false_positive_rate"]]
        averaged += [metric for metric in metrics if not metric.from_rates and metric not in averaged]
        found = self._block_means(averaged, cases)

        missed = found["false_negative_rate"]
        alarmed = found["false_positive_rate"]
        yes = cases["outcome"].sum()
        no = len(cases) - yes
        cells = np.nan_to_num(np.stack([yes * (1 - missed), yes * missed, no * alarmed, no * (1 - alarmed)], axis=-1))
        for metric in metrics:
            if metric.from_rates:
                found[metric.name] = metric(predicted=[1, 0, 1, 0], outcome=[1, 1, 0, 0], weights=cells)
        return {metric.name: self._guard(metric, found[metric.name], cases, of_group) for metric in metrics}

    def _block_means(self, metrics: Sequence[Metric], cases: pd.DataFrame) -> dict[str, Values]:
        rows = self.cases.get_indexer(cases.index)
        means: dict[str, Values] = {}
        for reads, alike in _by_column(metrics):
            columns = {name: cases[name].to_numpy() for name in (reads, "outcome")}
            total = np.zeros((len(alike), 1 + self.resamples))
            blocks = np.zeros_like(total)
            for block in cases.groupby("block").indices.values():
                in_block = {name: column[block] for name, column in columns.items()}
                values = self._apply(_stacked(alike), rows[block], in_block)
                total += np.nan_to_num(values)
                blocks += ~np.isnan(values)
            with np.errstate(invalid="ignore"):
                means.update(zip((metric.name for metric in alike), total / blocks, strict=True))
        return means

    def _apply(self, function: Callable[..., Values], rows: NDArray[np.intp], columns: dict[str, NDArray]) -> Values:
        """Cases that are alike in every column become one, with their counts summed, which is what makes this fast."""
        order = np.lexsort(list(columns.values()))
        ranked = {name: column[order] for name, column in columns.items()}
        new = np.any([column[1:] != column[:-1] for column in ranked.values()], axis=0)
        starts = np.flatnonzero(np.concatenate([[True], new])[: order.size])
        weights = np.zeros((starts.size, 1 + self.resamples), dtype=np.min_scalar_type(2 * len(self.cases) + 255))
        for summed, alike in zip(weights, np.split(rows[order], starts[1:]), strict=False):
            self._counts[alike].sum(axis=0, out=summed)
        kinds = {name: column[starts] for name, column in ranked.items()}
        batches = np.array_split(weights.T, 1 + min(weights.size // BATCH, self.resamples))
        return np.concatenate([function(weights=batch.astype(float), **kinds) for batch in batches], axis=-1)

    def _guard(self, metric: Metric, values: Values, cases: pd.DataFrame, of_group: bool) -> Draws:
        """Refuse an estimate from too few cases, and spread a sparse rate's draws as Jeffreys' interval would.

        The draws keep their order, and so their pairing. Without this, 0 errors in 8 cases would be known exactly.
        """
        if np.isnan(values[0]) or (of_group and too_few(metric, cases)):
            return self.undefined(TOO_FEW)
        size = int(behind(metric, cases).sum())
        count = values[0] * size
        if metric.among and min(count, size - count) < SPARSE:
            which = zlib.crc32(self.cases.get_indexer(cases.index).tobytes() + values.tobytes() + metric.name.encode())
            ties = np.random.default_rng([self.seed, which]).random(self.resamples)
            shares = (np.arange(self.resamples) + 0.5) / self.resamples
            values = values.copy()
            values[1 + np.lexsort([ties, values[1:]])] = betaincinv(count + 0.5, size - count + 0.5, shares)
        return Draws(values, df=max(size - 1, 1))


def behind(metric: Metric, cases: pd.DataFrame) -> NDArray[np.bool_]:
    """Mark the cases on which the metric rests."""
    predicted = cases["predicted"].to_numpy() if metric.among.startswith("predicted") else ()
    return metric.behind(predicted=predicted, outcome=cases["outcome"].to_numpy())


def count_behind(metric: Metric, cases: pd.DataFrame) -> int:
    """The count that is reported beside a figure: a rate's denominator, or else all the cases."""
    return int(behind(metric, cases).sum()) if metric.among else len(cases)


def too_few(metric: Metric, cases: pd.DataFrame) -> bool:
    """Whether a group is too small for an estimate of the metric. Rows that share an index count once."""
    units = cases.index
    counted = behind(metric, cases)
    if units.is_unique:
        return len(units) < SMALLEST_GROUP or counted.sum() < FEWEST_CASES
    return units.nunique() < SMALLEST_GROUP or units[counted].nunique() < FEWEST_CASES


def by_group(
    *,
    metrics: Sequence[str],
    outcome: ArrayLike,
    group: ArrayLike,
    resamples: int = RESAMPLES,
    seed: int = 2018,
    **judgements: ArrayLike,
) -> pd.DataFrame:
    """Each metric in each group, with a 95% interval and the number of `cases` behind it.

    Give `predicted`, `score` or both, with one value per case. An estimate is NaN where the group is too small for it.

    >>> by_group(metrics=["accuracy"], predicted=[1] * 12, outcome=[0] + [1] * 11, group=[*"a" * 10, *"bb"])["value"]
    0    0.9
    1    NaN
    Name: value, dtype: float64
    """
    columns = {"outcome": outcome, "group": group, **judgements}
    cases = pd.DataFrame({name: np.asarray(column) for name, column in columns.items()})
    wanted = [find_metric(name) for name in metrics]
    resampler = Resampler(cases.index, resamples=resamples, seed=seed)
    return pd.DataFrame(
        {"group": name, "metric": metric, **vars(estimate), "cases": count_behind(METRICS[metric], members)}
        for name, members in cases.groupby("group")
        for metric, estimate in resampler.estimates(wanted, members, of_group=True).items()
    )


def _by_column(metrics: Iterable[Metric]) -> Iterable[tuple[str, list[Metric]]]:
    alike: dict[str, list[Metric]] = {}
    for metric in metrics:
        alike.setdefault(metric.reads, []).append(metric)
    return alike.items()


def _stacked(metrics: Sequence[Metric]) -> Callable[..., Values]:
    return lambda **arguments: np.stack([metric(**arguments) for metric in metrics])


def _mean(*, values: Values, weights: Values) -> Values:
    with np.errstate(invalid="ignore"):
        return weights @ values / weights.sum(axis=-1)
