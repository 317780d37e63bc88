"""A simulated player, whose traits are planted so that a check can look for them in the features."""

from random import Random
from statistics import NormalDist
from typing import NamedTuple

_NORMAL = NormalDist()


class Play(NamedTuple):
    """The presses of one trial, and the times of the first and the last."""

    presses: list[str]
    rt_ms: float | None = None
    duration_ms: float | None = None


class Player:
    """`name` is the participant's code in the export."""

    def __init__(self, seed: int, name: str) -> None:
        self._key = f"{seed}:player:{name}"
        self._traits: dict[str, float] = {}
        self.random = Random(self._key)

    def trait(self, name: str) -> float:
        """A standard normal value, fixed by the seed and the player, and independent of every other trait."""
        if name not in self._traits:
            self._traits[name] = Random(f"{self._key}:{name}").gauss()
        return self._traits[name]

    def does(self, probit: float) -> bool:
        return self.random.random() < _NORMAL.cdf(probit)

    def time(self, typical_ms: float) -> float:
        """A skewed response time, at this player's pace."""
        return typical_ms * self.random.lognormvariate(0.12 * self.trait("slowness"), 0.15)

    def series(self, presses: list[str], *, first_ms: float, each_ms: float) -> Play:
        first = self.time(first_ms)
        return Play(presses, first, first + (len(presses) - 1) * self.time(each_ms))
