"""How a simulated person judges cases.

Each case has some evidence, which all bots share and which points the right way about two times in three. A bot sees
it through its own noise and bias. So individuals score near 62% and crowds near 66%, as people did in the paper.
Advice pulls a bot by its own degree of trust, and a little less once it has given an answer of its own.
Each option of a choice has such evidence. A number is missed by an error that all bots share, and by one of their own.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from random import Random
from typing import TypeVar

from webapp.timeline.personas import Persona

SIGNAL = 0.45
CERTAIN = 5.0
CARELESS_SHARE = 0.15  # they guess at catch trials, and so fail one of three 7 times in 8
PULL_ON_REVISION = 0.7
MOST_TRUST = 1.5
TYPICAL_ERROR = 0.08  # of a number's range

Reply = TypeVar("Reply")


class SimulatedJudge:
    """A belief is the log odds of yes."""

    def __init__(self, persona: Persona) -> None:
        self._seed = persona.seed
        self._random = persona.random
        self._is_careless = self._random.random() < CARELESS_SHARE
        self._noise = self._random.uniform(0.5, 1.3) * (2 if self._is_careless else 1)
        self._bias = self._random.gauss(0, 0.3)
        self._pace_ms = self._random.lognormvariate(8.7, 0.3)

    @cached_property
    def trust(self) -> float:
        return self._random.uniform(0, MOST_TRUST)

    def belief_in_case(self, case_id: str, outcome: bool | None) -> float:
        return _evidence(self._seed, case_id, outcome) + self._random.gauss(self._bias, self._noise)

    def error_in_case(self, case_id: str) -> float:
        """As a share of the range of a number."""
        return TYPICAL_ERROR * self.belief_in_case(case_id, None)

    def at_catch(self, right: Reply, possible: Sequence[Reply]) -> Reply:
        if not self._is_careless:
            return right
        return possible[int(self._random.random() * len(possible))]

    def pull(self, *, is_revision: bool) -> float:
        """How far advice moves a belief."""
        return self.trust * (PULL_ON_REVISION if is_revision else 1)

    def uses_advice(self) -> bool:
        """Whether to ask for advice, or hand over, this time."""
        return self._random.random() < self.trust / MOST_TRUST

    def response_ms(self, stage: int, limit_ms: int = 0) -> int:
        """Under a time limit a bot hurries, and misses it about one time in 25."""
        pace_ms = min(self._pace_ms, limit_ms / 2) if limit_ms else self._pace_ms
        return round(pace_ms / stage * self._random.lognormvariate(0, 0.4))


@cache
def _evidence(seed: int, case_id: str, outcome: bool | None) -> float:
    """Without an outcome, it leans neither way."""
    signal = {True: SIGNAL, False: -SIGNAL, None: 0}[outcome]
    return Random(f"{seed}:{case_id}").gauss(signal, 1)
