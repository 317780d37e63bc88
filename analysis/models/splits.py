"""Test splits, folds and bootstrap samples. All of a person's rows go the same way.

`strata` has one value per row, usually the outcome. Each part gets its share of every stratum, as near as whole
people allow. Values of a continuous outcome are cut into tenths.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.errors import InputError

Seed = int | Sequence[int]  # [seed, split] gives each split a stream of its own


def held_out(*, strata: ArrayLike, person: ArrayLike, splits: int, share: float = 0.2, seed: Seed) -> NDArray[np.bool_]:
    """A mask of the test rows of each split, shaped (splits, rows).

    >>> held_out(strata=[0] * 5 + [1] * 5, person=range(10), splits=3, seed=1).sum(axis=1).tolist()
    [2, 2, 2]
    """
    places = _places(strata, person, splits, seed)
    return np.array([np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5) for place in places])


def fold_numbers(*, strata: ArrayLike, person: ArrayLike, folds: int, repeats: int = 1, seed: Seed) -> NDArray[np.intp]:
    """Each row's fold, from 0, shaped (repeats, rows)."""
    people = len(np.unique(person))
    if people < folds:
        raise InputError(f"{people} people are too few for {folds} folds. Use more cases or fewer folds.")
    return np.array([place % folds for place in _places(strata, person, repeats, seed)])


def fold_masks(*, strata: ArrayLike, person: ArrayLike, folds: int, repeats: int = 1, seed: Seed) -> NDArray[np.bool_]:
    """A mask of the held-out rows of each fold, shaped (repeats × folds, rows)."""
    numbers = fold_numbers(strata=strata, person=person, folds=folds, repeats=repeats, seed=seed)
    return (numbers[:, None, :] == np.arange(folds)[:, None]).reshape(repeats * folds, -1)


def bootstrap_weights(*, person: ArrayLike, samples: int, seed: Seed) -> NDArray[np.int16]:
    """How often each row is drawn when people are drawn with replacement, shaped (samples, rows)."""
    people, codes = np.unique(person, return_inverse=True)
    random = np.random.default_rng(seed)
    size = len(people)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(samples))
    return np.array([draw.astype(np.int16)[codes] for draw in draws])


def require_both_outcomes(outcome: ArrayLike, person: ArrayLike, *, fewest: int = 10, where: str) -> None:
    """Refuse cases with too few people of either outcome to be split. `where` names them."""
    for value, word in ((1, "yes"), (0, "no")):
        found = len(np.unique(np.asarray(person)[np.asarray(outcome) == value]))
        if found < fewest:
            raise InputError(
                f'{where}: the outcome is "{word}" for only {found} of the people. Training and testing a model takes '
                f"at least {fewest} with each outcome."
            )


def _places(strata: ArrayLike, person: ArrayLike, draws: int, seed: Seed) -> Iterator[NDArray[np.intp]]:
    """Line people up by stratum, at random within each, and give each row its person's place."""
    codes = np.unique(person, return_inverse=True)[1]
    levels = np.unique(strata, return_inverse=True)[1]
    if levels.max() >= 20:
        levels = levels * 10 // (levels.max() + 1)
    sizes = np.bincount(codes)
    kinds = np.unique(np.bincount(codes, levels) / sizes, return_inverse=True)[1]
    members = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
    random = np.random.default_rng(seed)
    places = np.empty(len(sizes), dtype=np.intp)
    for _ in range(draws):
        places[np.concatenate([random.permutation(those) for those in members])] = np.arange(len(sizes))
        yield places[codes]
