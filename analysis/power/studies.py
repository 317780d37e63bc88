"""Draw blocks from a population, put them together as studies, and test each as the report would."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.inference import ROUNDING, mean_interval, smallest_margin
from analysis.power.population import Floats, Population, Side

POOL_CASES = 200_000  # in the pool of blocks from which studies are drawn
MIN_POOL = 1000
MAX_POOL = 10_000
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, kw_only=True)
class Blocks:
    """A pool of blocks: the mean over each one's cases of the difference in accuracy, and of its square."""

    means: Floats
    squares: Floats
    size: int


@dataclass(frozen=True, kw_only=True)
class Studies:
    """Each study's estimate less the true difference, and its standard error."""

    noise: Floats
    error: Floats
    df: float

    def rejected(self, *, difference: float, margin: float | None = None) -> NDArray[np.bool_]:
        """Whether `inference.t_test`, or with a margin `inference.equivalence`, gives each study p < 0.05."""
        estimate = np.abs(difference + self.noise)
        if margin is None:
            passed = estimate > self.error * mean_interval(0, error=1, df=self.df).high
        else:
            passed = estimate + self.error * smallest_margin(0, error=1, df=self.df) < margin
        return passed & (self.error >= ROUNDING)


def draw_blocks(population: Population, *, size: int, people: int, random: Generator) -> dict[str, Blocks]:
    """Draw new cases and new people for every block, and compare both their "crowd" and their "individuals"."""
    parts: dict[str, list[Floats]] = {"crowd": [], "individuals": []}
    total = int(np.clip(POOL_CASES // size, MIN_POOL, MAX_POOL))
    cases = random.spawn(1)[0]  # the same for every number of people, so that chance does not reorder designs
    for count in _batches(total, size * people):
        kinds = cases.choice(len(population.shares), (count, size), p=population.shares / population.shares.sum())
        judged = [_judge(side, kinds, people, random) for side in population.sides]
        for unit, found in parts.items():
            gaps = judged[0][unit] - (judged[1][unit] if population.score is None else population.score[kinds])
            found.append(np.stack([gaps.mean(axis=1), (gaps**2).mean(axis=1)]))
    stacked = {unit: np.hstack(found) for unit, found in parts.items()}
    return {unit: Blocks(means=means, squares=squares, size=size) for unit, (means, squares) in stacked.items()}


def draw_studies(pool: Blocks, *, blocks: int, runs: int, over: str, random: Generator) -> Studies:
    """Resample the pool's blocks. `over` is as in `measure`."""
    picks = (random.integers(len(pool.means), size=(count, blocks)) for count in _batches(runs, blocks))
    measured = [measure(Blocks(means=pool.means[p], squares=pool.squares[p], size=pool.size), over) for p in picks]
    estimates, errors, dfs = zip(*measured, strict=True)
    return Studies(noise=np.concatenate(estimates) - pool.means.mean(), error=np.concatenate(errors), df=dfs[0])


def measure(study: Blocks, over: str) -> tuple[Floats, Floats, int]:
    """The estimate, its standard error over "blocks" or over "cases", and the degrees of freedom.

    A study's blocks lie on the last axis. The error over cases is what resampling them converges to.
    """
    estimate = study.means.mean(axis=-1)
    units = study.means.shape[-1]
    squares = study.means**2
    if over == "cases":
        units *= study.size
        squares = study.squares
    variance = (squares.mean(axis=-1) - estimate**2).round(15).clip(0)
    return estimate, np.sqrt(variance / (units - 1)), units - 1


def _judge(side: Side, kinds: NDArray[np.int64], people: int, random: Generator) -> dict[str, Floats]:
    """For each case, whether the crowd is right, and the share of individuals who are. A tied vote is "no"."""
    outcome = side.outcome[kinds]
    shifts = random.multivariate_normal([0, 0], side.people, (len(kinds), people), method="eigh").astype(np.float32)
    doubt = random.standard_normal((*kinds.shape, people), dtype=np.float32)
    doubt *= np.sqrt(1 - side.people.diagonal(), dtype=np.float32)[outcome][..., None]
    doubt += shifts[np.arange(len(kinds))[:, None], :, outcome]
    right = np.count_nonzero(doubt < side.ease[kinds][..., None], axis=-1)
    return {"crowd": (2 * right >= people + outcome).astype(float), "individuals": right / people}


def _batches(total: int, cells_each: int) -> Iterator[int]:
    step = max(1, CELLS_AT_ONCE // cells_each)
    return (min(step, total - start) for start in range(0, total, step))
