"""A simulated person, as a kind of step sees one."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from webapp.timeline.responses import Response

Traits = TypeVar("Traits")


class Act(NamedTuple):
    """Responses that are sent together, after a pause."""

    pause_ms: int
    responses: Sequence[Response]


class Persona:
    """`seed` is the whole simulation's, and `name` is the participant's code in the export."""

    def __init__(self, seed: int, name: str, random: Random) -> None:
        self.seed = seed
        self.name = name
        self.random = random
        self._traits: dict[object, Any] = {}

    def traits(self, draw: Callable[["Persona"], Traits]) -> Traits:
        """Call `draw` the first time only, so that a person is the same in every step."""
        if draw not in self._traits:
            self._traits[draw] = draw(self)
        return self._traits[draw]
