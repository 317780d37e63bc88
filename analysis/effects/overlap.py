"""Who can be compared, and with what weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.inference import Untestable
from analysis.report.words import percent

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
People = NDArray[np.intp]

ARMS = ("untreated", "treated")
RARITIES = (20, 10, 5)  # a row is left out if an arm is this many times rarer for it than overall
LEAST_KEPT = 0.5
UNSEEN = 5  # with a right propensity, a tail lacks this many expected rows of an arm in under 1% of tables
FEWEST_PEOPLE = 10
ENOUGH_PEOPLE = 30  # an arm that is worth fewer must not have lost half of its worth to the weights
WEIGHT_SLACK = 1.5  # an arm's weights should add up to the rows that it stands for, within this factor


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """The rows `kept` have a propensity from `low` to `high`."""

    low: float
    high: float
    kept: Flags


def targeted(treated: Flags, estimand: str) -> Flags:
    """The rows over which the estimand averages."""
    return treated if estimand == "att" else np.ones_like(treated)


def weights(treated: Flags, propensity: Floats, estimand: str) -> Floats:
    """How many of the targeted rows each row stands for in its own arm.

    >>> [weights(np.array([True, False]), np.array([0.2, 0.2]), each).tolist() for each in ("ate", "att")]
    [[5.0, 1.25], [1.0, 0.25]]
    """
    own = np.where(treated, propensity, 1 - propensity)
    if estimand == "att":
        return np.divide(propensity, own, out=np.ones(len(own)), where=~treated)
    return 1 / own


def effective_size(weight: Floats, person: People) -> float:
    """Kish's number of equally weighted people that these rows are worth.

    >>> effective_size(np.array([1.0, 1.0, 2.0]), np.array([0, 0, 1]))
    2.0
    """
    totals = np.bincount(person, weight)
    return float(totals.sum() ** 2 / (totals @ totals)) if totals.any() else 0.0


def supported_sizes(treated: Flags, weight: Floats, person: People) -> list[float]:
    """The effective size of the untreated and of the treated. Refuses an arm that rests on a few people."""
    sizes = []
    for name, arm in zip(ARMS, (~treated, treated), strict=True):
        people = np.count_nonzero(np.bincount(person[arm]))
        if people < FEWEST_PEOPLE:
            raise Untestable(f"the {name} number only {people}, and it takes {FEWEST_PEOPLE} people in each arm")
        size = effective_size(weight[arm], person[arm])
        unweighted = effective_size(np.ones(arm.sum()), person[arm])
        if size < FEWEST_PEOPLE / 2 or size < min(ENOUGH_PEOPLE, unweighted / 2):
            raise Untestable(f"a few huge weights would make the {people:,} {name} people worth only {size:.0f}")
        sizes.append(size)
    return sizes


def check_weights(treated: Flags, propensity: Floats, person: People, estimand: str) -> None:
    """Refuse weights that are huge, or too small for an arm to stand for the targeted rows."""
    weight = weights(treated, propensity, estimand)
    supported_sizes(treated, weight, person)
    for name, arm in zip(ARMS, (~treated, treated), strict=True):
        share = weight[arm].sum() / targeted(treated, estimand).sum()
        if not 1 / WEIGHT_SLACK <= share <= WEIGHT_SLACK:
            raise Untestable(f"the weighted {name} would stand for {percent(share)} of those whom they should match")


def trim(propensity: Floats, *, share: float, rarity: float = RARITIES[0], estimand: str = "ate") -> Overlap:
    """Bounds follow the `share` treated, since a treatment that is rare for everyone alike has perfect overlap.

    The effect on the treated needs no treated match for the untreated, so it has no lower bound.
    """
    low = 0.0 if estimand == "att" else share / rarity
    high = 1 - (1 - share) / rarity
    return Overlap(low=low, high=high, kept=(propensity >= low) & (propensity <= high))


def _without_empty_tails(found: Overlap, treated: Flags, propensity: Floats, estimand: str) -> Overlap:
    """A smooth model gives some chance to people who had none. It shows as a tail where an arm never appears."""
    if len(np.unique(treated[found.kept])) < 2:
        return found
    low = propensity[found.kept & treated].min()
    high = propensity[found.kept & ~treated].max()
    if estimand == "att" or propensity[found.kept & (propensity < low)].sum() < UNSEEN:
        low = found.low
    if (1 - propensity[found.kept & (propensity > high)]).sum() < UNSEEN:
        high = found.high
    return Overlap(low=low, high=high, kept=(propensity >= low) & (propensity <= high))


def find_overlap(treated: Flags, propensity: Floats, person: People, estimand: str) -> Overlap:
    """The widest bounds within which the weights are sound. Refuses if they leave out over half of those targeted."""
    supported_sizes(treated, np.ones(len(treated)), person)
    target = targeted(treated, estimand)
    problems = []
    for rarity in RARITIES:
        found = trim(propensity, share=float(treated.mean()), rarity=rarity, estimand=estimand)
        found = _without_empty_tails(found, treated, propensity, estimand)
        if found.kept[target].mean() < LEAST_KEPT:
            rows = "treated rows" if estimand == "att" else "rows"
            share = f"{(target & ~found.kept).sum():,} of the {target.sum():,} {rows}"
            problems.append(f"{share} have almost no chance of being in the other arm")
            break
        try:
            check_weights(treated[found.kept], propensity[found.kept], person[found.kept], estimand)
        except Untestable as reason:
            problems.append(str(reason))
        else:
            return found
    raise Untestable(f"overlap is too poor: {problems[0]}")
