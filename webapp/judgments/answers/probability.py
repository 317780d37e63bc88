"""A probability, on the condition's scale. From `yes_from` up, it counts as a yes."""

from math import tanh
from typing import Any

from webapp.judgments.answers.base import Answer
from webapp.judgments.answers.yes_no import Binary
from webapp.judgments.bonus import Given, Value
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Option, Values

TOLERANCE = 1e-9


class Probability(Binary):
    description = "a probability"
    exported_as = "probability"
    template = "answers/probability.html"
    how = "how_probability"
    keys = ("scale",)

    def fields(self, question: str) -> list[Field]:
        points = self.rules.scale.fractions
        options = [Option(str(point), self._label(index)) for index, point in enumerate(points)]
        return [Field("probability", "scale", question, options, required=True)]

    def filled_in(self, values: Values) -> dict[str, Any]:
        return {"probability": next(map(float, values.get("probability", [])), None)}

    def parse(self, answer: Answer) -> Given:
        scale = self.rules.scale
        if answer.probability is not None:
            point = scale.nearest(answer.probability)
            if abs(point - answer.probability) <= TOLERANCE:
                return Given(scale.says_yes(point), point)
        raise Unfit("probability: Give one of the scale's points, as a fraction from 0 to 1.", ["probability"])

    def nearest(self, advice: Given) -> Given:
        point = self.rules.scale.nearest(advice.probability or 0)
        return Given(self.rules.scale.says_yes(point), point)

    def worded(self, given: Given) -> str:
        return self._label(self.rules.scale.fractions.index(given.probability or 0))

    def simulate(self, belief: float) -> dict[str, Any]:
        return {"probability": self.rules.scale.nearest((1 + tanh(belief / 2)) / 2)}

    def verdict(self, given: Given, outcome: Value) -> str:
        """A probability is not right or wrong, so say what happened."""
        return self.what_happened(outcome)

    def details(self, given: Given, outcome: Value) -> list[str]:
        return [self.what_was_said(given)]

    def _label(self, index: int) -> str:
        scale = self.rules.scale
        if scale.labels:
            return scale.labels[index]
        return self.study.say("scale_percent", percent=self.study.number(scale.percents[index]))


ANSWER_TYPE = Probability
