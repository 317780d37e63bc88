"""How a simulated person is moved, so that a measure rises or falls. This is what plants an effect."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from webapp.judgments.answers.base import Answer, Key
from webapp.judgments.bonus import Given, Value
from webapp.judgments.content import Drawn
from webapp.judgments.part import Part
from webapp.studyfile.numbers import read_number
from webapp.timeline.screens import Field

OF_USE = ("requested", "delegated")
OF_LEVEL = ("says_yes", "answer", "probability")
OF_ERROR = ("brier", "absolute_error")
OF_AGREEMENT = (
    *("agrees_with_advice", "agrees_with_wrong_advice"),
    *("switched_to_advice", "over_reliance", "under_reliance"),
)
OF_ANSWER = ("correct", "weight_of_advice", *OF_LEVEL, *OF_ERROR, *OF_AGREEMENT)
SLOWEST = 3.0
FASTEST = 0.2
OPEN_RANGE = 100  # of a question that asks for a number with no bound

Fields = dict[str, Any]  # of an `Answer`


@dataclass(frozen=True)
class Push:
    """At a `strength` of 1 the measure goes as far as it can, and its mean moves in a straight line on the way.

    A response that has degrees moves that share of the way. Any other moves all the way, with that chance.
    """

    measure: str = ""
    is_up: bool = True
    strength: float = 0

    def use_of_advice(self, own: bool, random: Random) -> bool:
        return self.is_up if self.measure in OF_USE and random.random() < self.strength else own

    def time(self, own_ms: int) -> int:
        if self.measure != "seconds":
            return own_ms
        return round(self._between(own_ms, own_ms * (SLOWEST if self.is_up else FASTEST)))

    def reply(self, prefix: str, field: Field, own: list[str], random: Random) -> list[str]:
        """`prefix` is that of the reply's column in the export."""
        number = read_number(own[0], ".") if self.measure == prefix + field.name else None
        if number is None:
            return own
        if field.options:
            texts = {read_number(option.value, ".") or 0: option.value for option in field.options}
            points = sorted(texts)
            moved = self._between(number, points[-1] if self.is_up else points[0])
            return [texts[_rounded_at_random(moved, points, random)]]
        low = min(number, 0) if field.low is None else field.low
        high = max(number, low + OPEN_RANGE) if field.high is None else field.high
        return [f"{self._between(number, high if self.is_up else low):.15g}"]

    def answer(self, part: Part, drawn: Drawn, key: Key, given: Sequence[Fields], random: Random) -> Fields:
        """The final answer, moved. `given` has the person's own answer at each stage."""
        if self.measure not in OF_ANSWER:
            return given[-1]
        answer_type = part.answer_type(drawn)
        answers = [answer_type.parse(Answer(position=1, **fields)) for fields in given]
        own = answers[-1]
        goal = self._goal(part, drawn, key.outcome, answers)
        if own.probability is not None and self.measure in ("probability", "absolute_error", "weight_of_advice"):
            scale = part.rules.scale
            point = _rounded_at_random(self._between(own.probability, _degree(goal)), scale.fractions, random)
            moved = Given(scale.says_yes(point), point)
        elif answer_type.is_whole:
            moved = answer_type.nearest(Given(self._between(_degree(own), _degree(goal)) + random.random() - 0.5))
        elif part.rules.is_number:
            moved = Given(self._between(_degree(own), _degree(goal)))
        else:
            moved = goal if random.random() < self.strength else own
        return answer_type.for_script(moved)

    def _goal(self, part: Part, drawn: Drawn, outcome: Value | None, answers: Sequence[Given]) -> Given:
        """The answer at which the measure has gone as far as it can, or the person's own if it does not apply."""
        own = answers[-1]
        ends = _ends(part, drawn)
        if self.measure in OF_AGREEMENT and part.rules.advice != "none":
            agrees = self.is_up != (self.measure == "under_reliance")
            return _first([own, *ends], part.advised(drawn).answer, is_equal=agrees)
        if self.measure == "correct" and outcome is not None:
            return _first([own, *ends], outcome, is_equal=self.is_up)
        if part.rules.is_choice:
            return own
        if self.measure in OF_LEVEL:
            return ends[-1] if self.is_up else ends[0]
        if self.measure == "weight_of_advice" and len(answers) > 1:
            return _within(ends, part.answer_type().nearest(part.advised(drawn))) if self.is_up else answers[0]
        if self.measure not in OF_ERROR or outcome is None:
            return own
        if part.rules.is_yes_or_no:
            return _first(ends, outcome, is_equal=not self.is_up)
        if self.is_up:
            return ends[-1] if _degree(own) >= float(outcome) else ends[0]
        return _within(ends, part.answer_type().nearest(Given(outcome)))

    def _between(self, own: float, goal: float) -> float:
        return own + self.strength * (goal - own)


NO_PUSH = Push()


def _ends(part: Part, drawn: Drawn) -> list[Given]:
    """The lowest answer and the highest, or every option."""
    rules = part.rules
    if rules.is_choice:
        return [Given(option) for option in part.options(drawn)]
    if rules.is_yes_or_no:
        return [part.answer_type().nearest(Given(says_yes, float(says_yes))) for says_yes in (False, True)]
    return [Given(rules.low or 0), Given(rules.high or 0)]


def _first(answers: Sequence[Given], value: Value, *, is_equal: bool) -> Given:
    return next((given for given in answers if (given.answer == value) == is_equal), answers[0])


def _degree(given: Given) -> float:
    return float(given.answer) if given.probability is None else given.probability


def _within(ends: Sequence[Given], given: Given) -> Given:
    return sorted([*ends, given], key=_degree)[1]


def _rounded_at_random(value: float, points: Sequence[float], random: Random) -> float:
    """One of the two points beside `value`, chosen so that the mean is `value`."""
    place = min(max(bisect_left(points, value), 1), len(points) - 1)
    below = points[place - 1]
    above = points[place]
    return above if random.random() < (value - below) / (above - below) else below
