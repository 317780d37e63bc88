"""How a simulated person judges cases.

Each case has some evidence, which all bots share and which points the right way about two times in three. A bot sees
it through its own noise and bias. So individuals score near 62% and crowds near 66%, as people did in the paper.
Advice pulls a bot by its own degree of trust, and a little less once it has given an answer of its own.
"""

from functools import cache, cached_property
from random import Random

from webapp.timeline.personas import Persona

SIGNAL = 0.45
CERTAIN = 5.0
CARELESS_SHARE = 0.15  # they guess at catch trials, and so fail one of three 7 times in 8
PULL_ON_REVISION = 0.7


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
        return self._random.uniform(0, 1.5)

    def belief_in_case(self, case_id: str, outcome: bool) -> float:
        return _evidence(self._seed, case_id, outcome) + self._random.gauss(self._bias, self._noise)

    def belief_in_catch(self, outcome: bool) -> float:
        says_yes = self._random.random() < 0.5 if self._is_careless else outcome
        return CERTAIN if says_yes else -CERTAIN

    def advised(self, belief: float, *, advises_yes: bool, is_revision: bool) -> float:
        pull = self.trust * (PULL_ON_REVISION if is_revision else 1)
        return belief + pull if advises_yes else belief - pull

    def response_ms(self, stage: int) -> int:
        return round(self._pace_ms / stage * self._random.lognormvariate(0, 0.4))


@cache
def _evidence(seed: int, case_id: str, outcome: bool) -> float:
    return Random(f"{seed}:{case_id}").gauss(SIGNAL if outcome else -SIGNAL, 1)
