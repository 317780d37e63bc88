"""Yes or no, and a probability. The yes or no is what is graded."""

from collections.abc import Sequence
from typing import Any

from webapp.judgments.answers.base import Answer, AnswerKeys
from webapp.judgments.answers.probability import Probability
from webapp.judgments.answers.yes_no import Binary, YesNo
from webapp.judgments.bonus import Given, Value
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.screens import Field, Values


class Both(Binary):
    description = "yes or no, and a probability"
    exported_as = "both"
    template = "answers/both.html"
    how = "how_both"
    keys = ("scale",)

    def __init__(self, study: FrozenStudy, rules: AnswerKeys, options: Sequence[str] = ()) -> None:
        super().__init__(study, rules, options)
        self._yes_no = YesNo(study, rules)
        self._probability = Probability(study, rules)

    def fields(self, question: str) -> list[Field]:
        return self._probability.fields(question) + self._yes_no.fields(question)

    def filled_in(self, values: Values) -> dict[str, Any]:
        return self._yes_no.filled_in(values) | self._probability.filled_in(values)

    def parse(self, answer: Answer) -> Given:
        return Given(self._yes_no.parse(answer).answer, self._probability.parse(answer).probability)

    def nearest(self, advice: Given) -> Given:
        return Given(advice.answer, self._probability.nearest(advice).probability)

    def worded(self, given: Given) -> str:
        return f"{self._yes_no.worded(given)}, {self._probability.worded(given)}"

    def simulate(self, belief: float) -> dict[str, Any]:
        return self._yes_no.simulate(belief) | self._probability.simulate(belief)

    def details(self, given: Given, outcome: Value) -> list[str]:
        return [self.what_was_said(given)]


ANSWER_TYPE = Both
